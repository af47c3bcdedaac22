"""The one exception that users see, and the wording that its messages share."""

import difflib
import errno
import importlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType

ERROR_PREFIX = "Error in dataset "
FULL_DISK = "the disk is full. Free some space, and run again."


class UserError(ValueError):
    """The input or the settings need a change. The message says what, where and what to do."""

    def __str__(self) -> str:
        return " ".join(super().__str__().splitlines())


class SettingsError(UserError):
    """Every mistake that can be seen before the analysis starts, a line for each."""

    def __init__(self, mistakes: list[str]) -> None:
        super().__init__(mistakes)
        self.mistakes = [" ".join(mistake.splitlines()) for mistake in mistakes]

    def __str__(self) -> str:
        if len(self.mistakes) == 1:
            return self.mistakes[0]
        return "\n  - ".join([f"{len(self.mistakes)} things need a change:", *self.mistakes])


def explain(error: Exception, task: str, log: object) -> str:
    """One line for the user, on any failure of `task`. `log` is the file with the traceback."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"{task} ran out of memory. Lower top_variables, or use a larger machine."
    if cause := why_not_written(error):
        return cause
    cause = " ".join(f"{type(error).__name__}: {error}".splitlines())
    return f"{task} failed unexpectedly ({cause}). The details are in {log}."


def why_not_written(error: BaseException) -> str | None:
    """One line for the user, if the error is that of a full disk or a read-only folder."""
    if not isinstance(error, OSError):
        return None
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return FULL_DISK
    if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
        return (
            f"cannot write to {error.filename} ({error.strerror}). Make that folder writable,"
            " or work in another."
        )
    return None


@contextmanager
def writing() -> Iterator[None]:
    """Within this, a full disk or a read-only folder raises `UserError`."""
    try:
        yield
    except OSError as error:
        if cause := why_not_written(error):
            raise UserError(cause) from error
        raise


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` most likely misspells."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    matches = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


@contextmanager
def naming(subject: str) -> Iterator[None]:
    """Put a file's path or a table's name in front of any UserError."""
    try:
        yield
    except UserError as error:
        error.args = (f"{subject}: {error}",)
        raise


def listed(names: Sequence[object], most: int = 5) -> str:
    """`a, b, c and 7 more`."""
    shown = ", ".join(str(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def import_extra(module: str, package: str, needed_for: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(f"{needed_for} needs {package}. Run: pip install {package}") from error
