"""A refusal that one setting resolves, in a form that `clustory init` can act on."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from clustory.errors import FULL_DISK, UserError, naming, why_not_written

naming_the_file = naming


class NeedsSetting(UserError):
    """Only the user knows what `setting` should be. `choices` are the likely values."""

    def __init__(self, message: str, setting: str, choices: tuple[str | int, ...] = ()) -> None:
        super().__init__(message)
        self.setting, self.choices = setting, choices


class AbsentColumn(UserError):
    """`setting` gives a `name` that the file lacks. Another file of the dataset may have it."""

    def __init__(self, message: str, setting: str = "", name: str = "") -> None:
        super().__init__(message)
        self.setting, self.name = setting, name


def quoted(value: object) -> str:
    """Text or a list as it can be pasted into config.yaml."""
    return json.dumps(value, ensure_ascii=False)


@contextmanager
def damaged_as(kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn a format library's errors into a UserError."""
    try:
        yield
    except errors as error:
        if why_not_written(error) == FULL_DISK:  # a large table is copied while it is read
            raise UserError(FULL_DISK) from error
        raise UserError(
            f"cannot be read as {kind} ({str(error)[:150]}). It may be damaged or incomplete:"
            " save or download it again."
        ) from error
