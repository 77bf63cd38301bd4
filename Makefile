PYTHON ?= python3
VENV ?= .venv
# What pip is asked for; only training needs it. On Linux, PyPI's build brings gigabytes of CUDA:
# add the --index-url of PyTorch's CPU builds here to go without.
TORCH ?= torch==2.13.0

BIN := $(VENV)/bin
MYPY := MYPYPATH=build/types $(BIN)/mypy --strict

.PHONY: demo install test test-core-and-e2e test-others lint xpi

demo: $(VENV)/.serving
	@$(BIN)/iqe-daemon demo

install: $(VENV)/.complete

xpi: $(VENV)/.serving
	$(BIN)/python -m iqe.daemon.thunderbird.xpi build/iqe-daemon.xpi

# Halves of about the same length, which `make -j2 test` runs side by side.
test: test-core-and-e2e test-others

test-core-and-e2e: install
	$(BIN)/pytest tests/core tests/e2e

test-others: install
	$(BIN)/pytest --ignore tests/core --ignore tests/e2e

lint: install node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# mypy finds a package by its folder's name, and ours is the checkout itself.
	mkdir -p build/types && ln -sfn ../.. build/types/iqe
	$(MYPY) -p iqe.core -p iqe.daemon -m iqe.api -m iqe.cli
	$(MYPY) $(wildcard benchmarks/*.py recipes/*.py)
	npx eslint --max-warnings 0 .

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.serving: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.complete: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check $(TORCH)
	$(BIN)/pip install --disable-pip-version-check --editable '.[train,dev]'
	@touch $@ $(VENV)/.serving

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund
