"""Settings that name clusters by number stay with their members, though a rerun numbers afresh.

A folder remembers what each such setting last said, and of whom. If it says the same again, now of
others, the run stops with the setting that says what was meant.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from clustory.analysis.assessment.successors import Members, sample_members, successors
from clustory.errors import UserError
from clustory.files import write_file
from clustory.pipeline.folder import read_note
from clustory.pipeline.parameters import Selection
from clustory.records.answers import Clusterings
from clustory.records.base import Ints
from clustory.records.prepared import Prepared
from clustory.wording import joined

Claim = tuple[str, tuple[int, ...]]  # what is said, such as a name or "merge", of which clusters


def hold_settings(
    folder: Path,
    prepared: Prepared,
    found: Clusterings,
    split: list[int],
    merge: list[list[int]],
    names: dict[str, str],
) -> None:
    """Stop if `split`, `merge` or `names` would go to other members than in this folder before."""
    edits: list[Claim] = [("split", (each,)) for each in split]
    edits += [("merge", tuple(sorted(each))) for each in merge]

    def as_edits(claims: list[Claim]) -> dict[str, Any]:
        splits = [numbers[0] for what, numbers in claims if what == "split"]
        merges = [list(numbers) for what, numbers in claims if what == "merge"]
        return ({"split": splits} if split else {}) | ({"merge": merges} if merge else {})

    _hold(folder, "edits", edits, as_edits, prepared, found.unedited.labels)
    named: list[Claim] = [
        (name, (int(key),)) for key, name in names.items() if _is_number(key, found)
    ]
    others: dict[Any, str] = {k: name for k, name in names.items() if not _is_number(k, found)}

    def as_names(claims: list[Claim]) -> dict[str, Any]:
        return {"names": dict(sorted((numbers[0], name) for name, numbers in claims)) | others}

    _hold(folder, "names", named, as_names, prepared, found.selected.labels)


def hold_subset(
    folder: Path, prepared: Prepared, parent: Clusterings, selection: Selection
) -> None:
    """Stop if `subset` would keep other members of the parent's clusters than it did before."""
    for level in selection.levels:
        values = selection.wanted[level]
        claims: list[Claim] = [
            (level, (int(each),)) for each in values if _is_number(each, parent, level)
        ]
        others = [each for each in values if not _is_number(each, parent, level)]

        def as_subset(claims: list[Claim], level: str = level, rest: Any = others) -> Any:
            return {"subset": selection.wanted | {level: [n for _, (n,) in claims] + rest}}

        labels = parent.levels.get(level, parent.selected).labels
        _hold(folder, f"subset_{level}", claims, as_subset, prepared, labels)


def hold_contrasts(
    folder: Path, prepared: Prepared, found: Clusterings, pairs: list[list[str]]
) -> None:
    """Stop if `contrasts` would compare other members than in this folder before."""
    sides = {
        f"{n}{side}": key for n, x in enumerate(pairs) for side, key in zip("ab", x, strict=True)
    }
    claims: list[Claim] = [(s, (int(key),)) for s, key in sides.items() if _is_number(key, found)]

    def as_contrasts(claims: list[Claim]) -> dict[str, Any]:
        now: dict[str, Any] = {s: key for s, key in sides.items() if not _is_number(key, found)}
        now |= {side: number for side, (number,) in claims}
        kept = ([now.get(f"{n}a"), now.get(f"{n}b")] for n in range(len(pairs)))
        return {"contrasts": list(filter(all, kept))}

    _hold(folder, "contrasts", claims, as_contrasts, prepared, found.selected.labels)


def _is_number(key: str, found: Clusterings, level: str = "cluster") -> bool:
    """The user's own labels keep their members, even if they are digits."""
    return key.isdecimal() and not (level == "cluster" and key in found.annotation_levels)


def _hold(
    folder: Path,
    name: str,
    claims: list[Claim],
    as_settings: Callable[[list[Claim]], dict[str, Any]],
    prepared: Prepared,
    labels: Ints,
) -> None:
    file = folder / f"made_from/members/{name}.json"
    if not claims:
        file.unlink(missing_ok=True)
        return
    if file.exists():
        note = read_note(file)
        now = successors(Members(**note["members"]), prepared, labels)
        meant = {
            (what, tuple(numbers)): (what, tuple(sorted(now.get(each, 0) for each in numbers)))
            for what, numbers in note["claims"]
        }
        moved = [each for each in claims if each in meant and each not in meant.values()]
        # Once the user has rewritten the setting, only a claim that has a better place is doubted.
        if moved and (set(claims) == set(meant) or any(all(meant[each][1]) for each in moved)):
            corrected = [meant.get(each, each) for each in claims]
            settings = as_settings([each for each in corrected if all(each[1])])
            numbers = sorted({number for _, some in moved for number in some})
            raise UserError(_refusal({n: now.get(n) for n in numbers}, settings, file))
    members = vars(sample_members(prepared, labels))
    write_file(file, json.dumps({"claims": claims, "members": members}))


def _refusal(now: dict[int, int | None], settings: dict[str, Any], file: Path) -> str:
    changes = [
        f"the former {old} is now {new}" if new else f"the former {old} is no cluster any more"
        for old, new in now.items()
        if new != old
    ]
    flow = yaml.safe_dump(
        settings, default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**31
    )
    return (
        f"The clusters have changed since the last run ({joined(changes)}), so"
        f" {joined([f'`{each}`' for each in settings])} would go to other members. To keep to the"
        f" same ones, set `{flow.strip()[1:-1]}`. To keep the numbers instead, delete {file}."
    )
