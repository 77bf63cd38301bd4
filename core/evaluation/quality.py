"""The bundled check of summary quality: invented, model-labelled mail that nothing trains on."""

from dataclasses import dataclass
from importlib.resources import files

from iqe.core.mail.message import Sentence
from iqe.core.models.ranker import Post, Ranker

PICKS = 3


@dataclass(frozen=True)
class CheckedPost:
    post: Post
    wanted: frozenset[int]


def checked_posts() -> list[CheckedPost]:
    text = files(__package__).joinpath("quality_check.txt").read_text(encoding="utf-8")
    posts = []
    for message in text.split("\n=== ")[1:]:
        subject, _, body = message.partition("\n")
        paragraphs = enumerate(body.strip().split("\n\n"))
        lines = [(line, number) for number, part in paragraphs for line in part.splitlines()]
        post = Post(subject, [Sentence(line[2:], number) for line, number in lines])
        wanted = frozenset(i for i, (line, _) in enumerate(lines) if line.startswith("+"))
        posts.append(CheckedPost(post, wanted))
    return posts


def summary_quality(model: Ranker) -> list[float]:
    """Return, for each message, the share of the model's three picks that belong in a summary."""
    return [
        sum(pick.index in checked.wanted for pick in model.rank(checked.post)[:PICKS]) / PICKS
        for checked in checked_posts()
    ]
