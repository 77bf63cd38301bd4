"""Post-reply pairs: what the model learns from."""

from collections.abc import Sequence
from hashlib import blake2b

from iqe.core.mail.alignment import quoted_sentences, words
from iqe.core.mail.message import Kind, Pair, Reading
from iqe.core.mail.reader import recover_post
from iqe.core.mail.threads import find_parents, is_reply


def mine_pairs(readings: Sequence[Reading]) -> list[Pair]:
    """Return the pairs of a whole corpus, in the order of the replies."""
    unique = list({reading.identity: reading for reading in readings}.values())
    pairs = map(make_pair, find_parents(unique), unique)
    return [pair for pair in pairs if pair]


def make_pair(post: Reading | None, reply: Reading) -> Pair | None:
    """Pair a reply with its parent or, lacking the parent's text, with its own copy of that."""
    kinds = {reading.message.kind for reading in (post, reply) if reading}
    if kinds != {Kind.CONVERSATION} or not reply.sentences:
        return None
    subject = reply.message.subject
    if post and post.sentences:
        return Pair(
            post.identity,
            post.message.subject,
            post.sentences,
            reply.identity,
            subject,
            reply.sentences,
            quoted=quoted_sentences(post.sentences, reply),
        )
    if not is_reply(reply) or not (copy := recover_post(reply)):
        return None
    text = " ".join(word for sentence in copy for word in words(sentence.text))
    copy_id = blake2b(text.encode(), digest_size=16).hexdigest()
    return Pair(copy_id, subject, copy, reply.identity, subject, reply.sentences, recovered=True)
