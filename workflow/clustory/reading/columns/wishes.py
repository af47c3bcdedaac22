"""The roles that the settings give to columns."""

from dataclasses import dataclass

from clustory.errors import UserError, listed
from clustory.reading.columns.names import Names
from clustory.records.data import ColumnRole
from clustory.settings import Reading

ROLE_OF_SETTING = {"exclude": "left out", "categorical": "categorical", "annotations": "annotation"}


@dataclass(frozen=True)
class Wishes:
    """The settings that give roles, as the names that the file has."""

    id: str | None
    columns: set[str] | None
    insisted: set[str]  # under `columns` by their full name, not by a glob
    exclude: set[str]
    categorical: set[str]
    annotations: set[str]

    def role(self, name: str) -> ColumnRole | None:
        """The role that the settings give outright."""
        if name == self.id:
            return ColumnRole(name, "id", "named by `id`", "id")
        for setting, role in ROLE_OF_SETTING.items():
            if name in getattr(self, setting):
                return ColumnRole(name, role, f"under `{setting}`", setting)
        return None


def wishes_of(settings: Reading, known: list[str]) -> Wishes:
    """Look up the names and globs of the settings among the `known` names."""
    names = Names(known)
    columns = settings.columns
    wishes = Wishes(
        id=names.select("id", [settings.id])[0] if settings.id else None,
        columns=set(names.select("columns", columns)) if columns else None,
        insisted={name for typed in columns or [] for name in names.spelled_out(typed)},
        exclude=set(names.select("exclude", settings.exclude)),
        categorical=set(names.select("categorical", settings.categorical)),
        annotations=set(names.select("annotations", settings.annotations)),
    )
    if both := sorted(wishes.categorical & wishes.annotations):
        raise UserError(
            f"{listed(both)} is under both `categorical` (analysed) and `annotations` (never"
            " analysed). Remove it from one of them."
        )
    return wishes
