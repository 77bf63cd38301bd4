"""Train the reader's line classifier on labels that mailing lists give away.

    python recipes/train_lines.py LIST.mbox.xz ... --out core/mail/line_weights.json

Only the older 85% of each list is read. A sender's recurring last lines are a signature; the
lines of patches, tracebacks, sessions and of paragraphs full of syntax are technical; the lines
of paragraphs full of small words, and one-line paragraphs between those, are prose.
"""

import argparse
import json
import lzma
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import torch

from iqe.core.mail import mime
from iqe.core.mail.body import Texts, read_body
from iqe.core.mail.classifier import line_features
from iqe.core.mail.draft import Draft, reads_as_sentence
from iqe.core.mail.headers import read_headers
from iqe.core.mail.history import find_history
from iqe.core.mail.limits import RefusedError
from iqe.core.mail.message import Message, Zone
from iqe.core.mail.sentences import BULLET
from iqe.core.mail.zones import mark_by_structure

PROSE, TECHNICAL, SIGNATURE = range(3)
NAMES = ("prose", "technical", "signature")
TRAINING_SHARE = 0.85
LAST_LINES = 10
RECURRENCES = 3
LINES_PER_CLASS = 60_000
LINES_PER_SENDER = 400
FEWEST_SENDERS = 12  # A feature that fewer people use would be somebody's name or number.
SYNTAX = re.compile(
    r"[;{}]$|\w\(.*\)$|<-|\w ?[-+=!]?= ?[\w\"'\[({]|^\s*(?:def|class|import|#include|#define) "
    r"|</\w|^\s*\[[\w ,]+\]|\d\d:\d\d:\d\d"
    r"|^\s*at [\w.]+ ?\(|0x[0-9a-f]{4}|\.\w{1,3}:\d+|\S {3,}\S+ {3,}\S"
    r"|^\w*(?:Error|Warning|Exception|error|warning)(?: in|:)|^(?:checking|gcc|make\[|sudo) ?"
    r"|(?:^|\s)/\w+/\w+/|^\w+_\w+ ?:|^\S+ --?[a-z]\S* \S+$|\d, ?\S*\d, ?\S*\d,|^[-\d\s.]+$|\w:\\\w"
)

Example = tuple[str, int, str]  # A line, its label and its sender.


def drafts(path: Path, most: int) -> Iterator[tuple[Message, Draft]]:
    """Yield an even sample of a list's older messages, zoned as far as structure goes."""
    data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    messages = re.split(rb"(?m)^From .*\d{4}\n", data)[1:]
    older = messages[: int(len(messages) * TRAINING_SHARE)]
    for raw in map(mime.normalize, older[:: len(older) // most + 1]):
        try:
            root = mime.parse_body(raw, mime.parse_head(raw))
            rows = read_body(root, Texts()).rows
        except RefusedError:
            continue
        message = read_headers(root)
        zones, _ = find_history(rows, message.subject)
        yield message, mark_by_structure([text for _, text in rows], zones, message.kind)


def labelled(draft: Draft) -> Iterator[tuple[str, int]]:
    """Yield the prose and technical lines of which the context leaves little doubt."""
    for index in draft.own:
        if draft.zones[index] in (Zone.CODE, Zone.LOG):
            yield draft.raw[index].removeprefix(">>> "), TECHNICAL
    paragraphs = draft.paragraphs()
    labels = [paragraph_label(draft, lines) for lines in paragraphs]
    for position, (lines, label) in enumerate(zip(paragraphs, labels, strict=True)):
        if label is None and 0 < position < len(labels) - 1:
            around = {labels[position - 1], labels[position + 1]}
            introduced = draft.texts[paragraphs[position - 1][-1]].endswith(":")
            text = draft.joined(lines)
            if (
                around == {TECHNICAL} and not reads_as_sentence(text) and text[-1] not in ":.?"
            ) or (introduced and is_displayed(draft, lines, paragraphs[position - 1])):
                label = TECHNICAL
            elif SYNTAX.search(text[:300]):
                continue
            elif (
                BULLET.match(text)
                or (around == {PROSE} and len(lines) == 1 and not introduced)
                or (len(lines) == 1 and text.endswith((":", "?")))
            ):
                label = PROSE
        if label is not None:
            yield from ((draft.raw[index], label) for index in lines)


def is_displayed(draft: Draft, lines: range, above: range) -> bool:
    """The paragraph is set in from its introduction, and is neither a list nor a quotation."""
    text = draft.joined(lines)
    indented = draft.raw[lines.start].startswith("  ") and draft.raw[above[-1]][0] != " "
    return indented and not (BULLET.match(text) or text.endswith((".", '"', "?")) or "://" in text)


def paragraph_label(draft: Draft, lines: range) -> int | None:
    syntax = sum(bool(SYNTAX.search(draft.texts[index][:200])) for index in lines)
    text = draft.joined(lines)
    words = text.split()
    small = sum(word.islower() and word.rstrip(".,:?!").isalpha() for word in words)
    if 2 * small > len(words) and 3 * syntax <= len(lines) and not text.startswith(("#", "//")):
        varied = len({draft.texts[index][:6] for index in lines}) == len(lines)
        return PROSE if varied and (text.endswith((".", "?", "!", ":")) or small > 15) else None
    if 2 * syntax >= len(lines) and (len(lines) > 1 or small < 3):
        return TECHNICAL
    return None


def collect(paths: list[Path], most: int) -> list[Example]:
    examples: set[Example] = set()
    endings: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for path in paths:
        for message, draft in drafts(path, most):
            examples.update((line, label, message.sender) for line, label in labelled(draft))
            thread = message.subject.lower().rpartition(":")[2].strip()
            for index in draft.open_lines()[1:][-LAST_LINES:]:
                endings[draft.raw[index], message.sender].add(thread)
    signatures = {key for key, threads in endings.items() if len(threads) >= RECURRENCES}
    kept = [example for example in examples if (example[0], example[2]) not in signatures]
    # Mottos and notices recur too, but one line of them cannot be told from prose.
    kept += [
        (line, SIGNATURE, who) for line, who in signatures if not reads_as_sentence(line.strip())
    ]
    return balanced(sorted(kept))


def balanced(examples: list[Example]) -> list[Example]:
    """Let no class and no sender drown the others; keep every short line of prose."""
    random.Random(0).shuffle(examples)
    counts: Counter[object] = Counter()
    kept = []
    for line, label, sender in examples:
        group = (label, label == PROSE and len(line) < 45)
        if counts[group] < LINES_PER_CLASS and counts[group, sender] < LINES_PER_SENDER:
            counts.update((group, (group, sender)))
            kept.append((line, label, sender))
    return kept


def is_word(feature: str) -> bool:
    return feature.isalpha()


def fit(examples: list[Example]) -> dict[str, tuple[float, float]]:
    """Logistic regression with prose as the reference class."""
    rows = [line_features(line) for line, _, _ in examples]
    users: defaultdict[str, set[str]] = defaultdict(set)
    for row, (_, _, sender) in zip(rows, examples, strict=True):
        for feature in row:
            users[feature].add(sender)
    vocabulary = sorted(name for name, senders in users.items() if len(senders) >= FEWEST_SENDERS)
    numbers = {feature: number for number, feature in enumerate(vocabulary)}
    # A third of the lines lose their words, as a line in another language would.
    bags = [
        [numbers[name] for name in row if name in numbers and (place % 3 or not is_word(name))]
        for place, row in enumerate(rows)
    ]
    features = torch.tensor([number for bag in bags for number in bag])
    offsets = torch.tensor([0, *accumulate(map(len, bags))][:-1])
    labels = torch.tensor([label for _, label, _ in examples])
    weights = torch.zeros(len(vocabulary), 2, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=120, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        odds = torch.nn.functional.embedding_bag(features, weights, offsets, mode="sum")
        logits = torch.nn.functional.pad(odds, (1, 0))
        value = torch.nn.functional.cross_entropy(logits, labels, torch.tensor([1.0, 1.0, 6.0]))
        value = value + 1e-5 * weights.square().sum()
        value.backward()  # type: ignore[no-untyped-call]
        return value

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    rounded = ((round(first, 2), round(second, 2)) for first, second in weights.tolist())
    return {
        name: pair
        for name, pair in zip(vocabulary, rounded, strict=True)
        if max(map(abs, pair)) >= 0.05
    }


def report(weights: dict[str, tuple[float, float]], examples: list[Example]) -> None:
    outcomes: Counter[tuple[int, int]] = Counter()
    for line, label, _ in examples:
        pairs = [weights.get(feature, (0, 0)) for feature in line_features(line)]
        scores = [0, *map(sum, zip(*pairs, strict=True))]
        outcomes[label, scores.index(max(scores))] += 1
    for label, name in enumerate(NAMES):
        true = sum(outcomes[label, other] for other in range(3))
        found = sum(outcomes[other, label] for other in range(3))
        right = outcomes[label, label]
        print(
            f"{name:10} {true:6} lines  P {right / max(found, 1):.3f}  R {right / max(true, 1):.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--messages", type=int, default=8000, help="at most this many of a list")
    options = parser.parse_args()
    torch.set_num_threads(1)
    examples = collect(options.lists, options.messages)
    held_out = [example for example in examples if zlib.crc32(example[2].encode()) % 10 == 0]
    weights = fit([example for example in examples if zlib.crc32(example[2].encode()) % 10])
    print(f"{len(examples)} lines, {len(weights)} features; on the tenth of senders held out:")
    report(weights, held_out)
    options.out.write_text(json.dumps(weights, ensure_ascii=False, separators=(",", ":")), "utf-8")


if __name__ == "__main__":
    main()
