"""Tell people's mail from machines' by its headers."""

import re

from iqe.core.mail.message import Kind

_BOUNCE_SENDER = re.compile(r"(?:mailer-daemon|mail-daemon|postmaster)(?:@|$)")
_BOUNCE_SUBJECT = re.compile(
    r"undeliver(?:able|ed mail)\b|delivery status notification|returned mail:|failure notice$"
    r"|mail delivery fail|unzustellbar:|non remis ?:|no se puede entregar:|não é possível entregar:"
    r"|non recapitabile:|onbestelbaar:|не удается доставить:|未送达|系统退信|配信不能"
)
_AUTO_SUBJECT = re.compile(
    r"(?:\[[^\]]{1,40}\] ?)?(?:(?:automatic reply|auto(?:matic)?[- ]?(?:reply|response)|auto"
    r"|out of (?:the )?office(?: auto ?reply| reply)?|automatische antwort|abwesenheitsnotiz"
    r"|réponse automatique|respuesta automática|resposta automática|risposta automatica"
    r"|automatisch antwoord|автоматический ответ|автоответ|自动回复|自動回覆|自動応答"
    r"|自動返信) ?[:：]"
    r"|.{1,60} is out of the office\.?$)"
)
_ROBOT_SENDER = re.compile(
    r"(?:[^@]{0,40}[-_.+])?(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|newsletters?|notifications?"
    r"|alerts?|receipts?)"
    r"(?:[-_.+][^@]*+)?@"
)


def find_kind(fields: dict[str, str], sender: str, subject: str) -> Kind:
    """Judge by the headers as sent, and by the decoded sender and subject."""
    subject = subject.lower()
    content_type = fields.get("content-type", "").lower()
    submitted = fields.get("auto-submitted", "no").lower()
    precedence = fields.get("precedence", "").lower()
    if content_type.startswith("multipart/report"):
        return Kind.AUTO_REPLY if "disposition-notification" in content_type else Kind.BOUNCE
    if (
        "x-failed-recipients" in fields
        or _BOUNCE_SENDER.match(sender)
        or _BOUNCE_SUBJECT.match(subject)
    ):
        return Kind.BOUNCE
    if (
        submitted.startswith("auto-replied")
        or precedence == "auto_reply"
        or "x-autoreply" in fields
        or "x-autorespond" in fields
        or _AUTO_SUBJECT.match(subject)
    ):
        return Kind.AUTO_REPLY
    if not submitted.startswith("no") or _ROBOT_SENDER.match(sender):
        return Kind.NEWSLETTER
    if _is_discussion(fields):
        return Kind.CONVERSATION
    bulk = precedence in ("bulk", "junk", "list") or "list-unsubscribe" in fields
    return Kind.NEWSLETTER if bulk else Kind.CONVERSATION


def _is_discussion(fields: dict[str, str]) -> bool:
    """Readers may post to the list, or this message answers one."""
    if "list-post" in fields:
        address = fields["list-post"].lower()  # A publisher puts the post's web page here.
        return not address.startswith("no") and ("mailto:" in address or "://" not in address)
    signs = ("in-reply-to", "references", "mailing-list", "x-mailing-list", "x-beenthere")
    return any(name in fields for name in signs)
