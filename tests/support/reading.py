"""Invented messages for the reader's tests."""

from iqe.core.mail.reader import read_message


def mail(body, *headers, content_type="text/plain; charset=utf-8", subject="Boats"):
    """Return a message; a header given here wins over the stock one of its name."""
    stock = [
        "From: Ann Lee <ann@example.org>",
        f"Subject: {subject}",
        "Date: Tue, 3 Feb 2026 10:00:00 +0100",
        "Message-ID: <one@example.org>",
        f"Content-Type: {content_type}",
    ]
    head = "\n".join([*headers, *stock]).encode()
    return head + b"\n\n" + (body if isinstance(body, bytes) else body.encode())


def multipart(subtype, *parts, **options):
    """Return a message of parts, each given as its headers, a blank line and its body."""
    body = "".join(f"--cut\n{part}\n" for part in parts) + "--cut--\n"
    return mail(body, content_type=f"multipart/{subtype}; boundary=cut", **options)


def html(markup, *headers, **options):
    return mail(markup, *headers, content_type="text/html; charset=utf-8", **options)


def texts(sentences):
    return [sentence.text for sentence in sentences]


def prose(message):
    """Return the sentences of a message, or of a plain body."""
    return texts(read_message(message if isinstance(message, bytes) else mail(message)).sentences)
