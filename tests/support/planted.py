"""An invented mailbox with a planted habit: repliers answer the sentence about the harbour."""

import random
from dataclasses import replace
from functools import cache

from iqe.core.mail.message import Pair, Sentence
from iqe.core.models.label import SHIPPED
from iqe.core.models.model_file import ModelFile
from support.mailboxes import mail, quote, write_mbox

PLACES = ["garden", "office", "kitchen", "station", "library", "market", "school"]
FRAMES = [
    "The {} at the {place} was moved next to the {} last week.",
    "We found a {} in the {place} behind the old {} again.",
    "Someone left the {} near the {place} with a broken {} inside.",
    "A new {} for the {place} came together with the {} we ordered.",
]


@cache
def shipped():
    return ModelFile.read(SHIPPED)


def planted_pairs(count=500, *, quoting=True, seed=0):
    draw = random.Random(seed)

    def coin():
        return "".join(draw.choice("bdgklmnprst") + draw.choice("aeiou") for _ in range(4))

    pairs = []
    for number in range(count):
        places = [*draw.sample(PLACES, 5), "harbour"]
        draw.shuffle(places)
        things = [(coin(), coin()) for _ in places]
        post = tuple(
            Sentence(draw.choice(FRAMES).format(*both, place=place), paragraph)
            for paragraph, (place, both) in enumerate(zip(places, things, strict=True))
        )
        target = places.index("harbour")
        answer = "I will have a look at that {} and its {} tomorrow.".format(*things[target])
        subject = f"Notes {coin()}"
        reply = (f"reply{number}", f"Re: {subject}", (Sentence(answer),))
        pairs.append(Pair(f"post{number}", subject, post, *reply, (target,) if quoting else ()))
    return pairs


def with_shuffled_labels(pairs):
    """Give each post another's reply and quote."""
    donors = random.Random(1).sample(pairs, len(pairs))
    return [
        replace(pair, reply=donor.reply, quoted=donor.quoted)
        for pair, donor in zip(pairs, donors, strict=True)
    ]


def planted_mbox(path, count=500):
    messages = []
    for pair in planted_pairs(count):
        text = "\n\n".join(sentence.text for sentence in pair.post)
        messages.append(mail(pair.post_id, text, subject=pair.post_subject))
        answer = f"{quote(pair.post[pair.quoted[0]].text)}\n{pair.reply[0].text}"
        messages.append(
            mail(pair.reply_id, answer, parent=pair.post_id, subject=pair.reply_subject, minute=5)
        )
    return write_mbox(path, messages)
