"""Faults that time mends, as opposed to those that need the user."""

from iqe.core.errors import IqeError


class PassingError(IqeError):
    """Trying again may work. `retry_after` is the seconds that the server asked us to wait."""

    def __init__(self, text: str, retry_after: float = 0) -> None:
        super().__init__(text)
        self.retry_after = retry_after


class SetbackError(PassingError):
    """Work that was going well was cut off, so it is worth trying again at once."""


class LoginRefusedError(IqeError):
    """Trying again and again could get the account locked."""
