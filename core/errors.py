"""The base of every error that a user can mend."""


class IqeError(Exception):
    """Its text is one line with cause and remedy, and holds no secret or mail text."""
