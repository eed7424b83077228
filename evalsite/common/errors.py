from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """Something that the user gave cannot be used. The message is shown to them as it is.

    `field` names the form field or JSON key at fault, where there is one.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def file_errors(name: object) -> Iterator[None]:
    """Tell the user why the system cannot read or write the file that they named."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}.") from error
