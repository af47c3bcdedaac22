"""Read a table for its purpose: `remove`, `outcomes` and `distance` change columns' roles."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from clustory.reading.cells.answers import further_categories
from clustory.reading.columns.names import Names
from clustory.records.base import Choice
from clustory.records.data import Table
from clustory.settings import Reading


def read_for(
    read: Callable[[Reading], Table],
    settings: Reading,
    remove: Sequence[str],
    takes_text: bool,
    outcomes: Sequence[str] = (),
) -> Table:
    """The table that `read` gives, read a second time if the settings have to say more.

    A column under `remove` or `outcomes` is never analysed. With `takes_text`, as for Gower's
    distance, columns of categories are, unless the settings say which.
    """
    table = read(settings)
    held, freed = _setting_aside(table, settings, outcomes)
    if freed is not settings:
        table, settings = read(freed), freed
    present = Names([role.name for role in table.roles if role.role != "observation"])
    removed = [name for typed in remove for name in present.spelled_out(typed)]
    analysed = {role.name for role in table.roles if role.role in ("measurement", "categorical")}
    choices = []
    if moved := [name for name in removed if name in analysed - set(settings.categorical)]:
        reason = "what is under `remove` is not analysed"
        choices.append(Choice("annotations", [*settings.annotations, *moved], reason))
    if (
        takes_text
        and not settings.categorical
        and (texts := _categories(table, settings, removed + held))
    ):
        choices.append(Choice("categorical", texts, "Gower's distance takes categories too"))
    if choices:
        table = read(settings.model_copy(update={each.setting: each.value for each in choices}))
        again = {each.setting for each in table.choices}
        own = [each for each in choices if each.setting not in again]
        table = replace(table, choices=[*table.choices, *own])
    return replace(table, named=list(dict.fromkeys([*table.named, *remove, *outcomes])))


def _setting_aside(
    table: Table, settings: Reading, outcomes: Sequence[str]
) -> tuple[list[str], Reading]:
    """The table's outcomes, and settings that make them annotations whatever else names them."""
    if not outcomes:
        return [], settings
    shown = [each.name for each in table.annotations]
    others = [role.name for role in table.roles if role.role != "observation"]
    others += table.variables + [each.name for each in table.categorical]
    names = Names(list(dict.fromkeys(shown + others)))
    held = [name for typed in outcomes for name in names.matching(typed)]
    if set(held) <= set(shown):
        return held, settings
    changed = {"annotations": settings.annotations + held}
    for setting in ("exclude", "categorical"):
        meant = (names.matching(typed) or [typed] for typed in getattr(settings, setting))
        changed[setting] = [name for some in meant for name in some if name not in held]
    return held, settings.model_copy(update=changed)


def _categories(table: Table, settings: Reading, removed: list[str]) -> list[str]:
    found = [name for name in further_categories(table) if name not in removed]
    if settings.columns is not None:
        wanted = {name for typed in settings.columns for name in Names(found).matching(typed)}
        found = [name for name in found if name in wanted]
    already = [column.name for column in table.categorical if column.name not in removed]
    return [*already, *found] if found else []
