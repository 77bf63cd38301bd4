"""Invented corpora with a planted signal: only the sentence about the harbour matters."""

import json
import random

PLACES = ["garden", "office", "kitchen", "station", "library", "market", "school"]
THINGS = ["crane", "barge", "anchor", "beacon"]

# Small enough to train in a second or two.
TINY = {"embedding": 12, "width": 16, "skipgram_epochs": 1, "tune_embeddings": True}


def _sentences(draw, thing):
    places = [*draw.sample(PLACES, 4), "harbour"]
    draw.shuffle(places)
    things = [thing if place == "harbour" else draw.choice(THINGS) for place in places]
    texts = [f"The {place} has a {t}." for place, t in zip(places, things, strict=True)]
    return texts, places.index("harbour")


def replied(count, seed=0):
    """Post-reply lines. Every sentence names a thing, and the reply names the harbour's."""
    draw = random.Random(seed)
    for number in range(count):
        post, target = _sentences(draw, thing := draw.choice(THINGS))
        reply = [f"Mind that {thing}."]
        yield {"id": f"post{number}", "post": post, "reply": reply, "quoted": [target]}


def summarized(count, seed=0):
    """Summary lines, whose reference repeats the harbour's sentence."""
    draw = random.Random(seed)
    for number in range(count):
        sentences, target = _sentences(draw, draw.choice(THINGS))
        yield {
            "id": f"document{number}",
            "sentences": sentences,
            "references": [sentences[target]],
            "extracts": [[target]],
        }


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
