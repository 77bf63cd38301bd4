"""Invented mail for the tests of the bridge and the panel."""

from email.message import EmailMessage
from email.policy import SMTP
from hashlib import sha256

OFFICE_MOVE = """\
Hi all,

The lease on the new office is signed, and we move on Friday 14 March. It
took longer than anyone hoped, so thank you for your patience.

The movers arrive at eight and will take anything that carries a green
label. Crates and labels are stacked by the kitchen. Last time a few
plants went missing, and I would rather not relive that.

The network will be down from Thursday evening until Monday morning,
while the servers travel. Mail keeps working, since it is hosted
elsewhere. The new building has a bicycle room and, I am told, a much
better coffee machine.

Could each team tell me by Wednesday how many desks it needs? I will draw
up the floor plan from those numbers and send it round.

Thanks,
Robin
"""


def letter(subject, text=OFFICE_MOVE, subtype="plain", **headers):
    """Return a message to add to; keywords such as `In_Reply_To` become headers."""
    message = EmailMessage(SMTP)
    usual = {
        "From": "Robin Example <robin@example.org>",
        "To": "you@example.org",
        "Subject": subject,
        "Date": "Mon, 03 Mar 2025 09:30:00 +0000",
        "Message_ID": f"<{message_id(subject)}>",
    }
    for name, value in (usual | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(text, subtype=subtype)
    return message


def message_id(subject):
    return f"{sha256(subject.encode()).hexdigest()[:16]}@example.org"


def about(topic):
    """Return a text that is long enough for a summary and names `topic` in every sentence."""
    return (
        f"We have to settle what happens to {topic} before the end of the month.\n"
        f"The last estimate for {topic} was a good deal higher than we had planned.\n"
        f"Nobody has looked closely at {topic} since the review that we held in spring.\n"
        f"Could you tell me by Friday whether {topic} can wait for another year?\n"
        f"I will write up the decision on {topic} once everyone has had their say.\n"
    )
