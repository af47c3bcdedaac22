"""A dataset's folder: whose it is, what each file was made from, and setting old files aside."""

import fcntl
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clustory.errors import UserError, listed
from clustory.files import atomic_write, checksum, remove
from clustory.pipeline import format_1, index_file
from clustory.pipeline.plan import Plan
from clustory.reading.sources import Source, files_in

FORMAT = 2


@dataclass(frozen=True)
class Folder:
    """made_from/ holds folder.json, and for each job a fingerprint of what it made each file from.

    outdated/ holds the files whose settings, input or code have changed since.
    """

    path: Path

    def made(self) -> dict[str, str]:
        """Each output's fingerprint, by its path. An empty one matches no run of the workflow."""
        if self._about() is None:
            return dict.fromkeys(format_1.outputs(self.path), "")
        return {path: mark for file in self._lists() for path, mark in _read(file).items()}

    def note_made(self, job: str, fingerprints: Mapping[str, str]) -> None:
        """Record what a job's outputs were made from."""
        _write(self.path / "made_from" / f"{job}.json", fingerprints)

    def check_free_for(self, plan: Plan, only: Iterable[str] | None = None) -> None:
        """Refuse a folder that is another file's, or that no run made.

        If the caller chose the folder, `only` lists what will be written, and the rest may stay.
        """
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file, where the results need a folder. Move it.")
        about = self._about() or format_1.about(self.path)
        if about is None:
            self._refuse_other_files(plan, only)
        elif about["format"] > FORMAT:
            raise UserError(f"{self.path} was written by a later clustory. Upgrade, or move it.")
        elif only is None and (plan.named_after_file or about["named_after_file"]):
            self._refuse_other_source(plan, about)
        for source in plan.sources:
            for path in {*self.made(), *(only or [])} if source.data is None else []:
                if Path(source.path).resolve() == (self.path / path).resolve():
                    raise UserError(f"{source.path} is among the outputs. Copy it elsewhere.")

    def open(self, plan: Plan, current: Mapping[str, str]) -> None:
        """Set aside all that lacks its `current` fingerprint, and mark the folder as the plan's.

        Of several jobs with the same fingerprints, only the first does so.
        """
        opened_for = _digest(json.dumps(current, sort_keys=True))

        def is_open() -> bool:
            return bool(current) and (self._about() or {}).get("opened_for") == opened_for

        if not is_open():
            with _locked(self.path / "made_from"):
                if not is_open():
                    self._set_aside_stale(current)
                    self._write_about(plan, opened_for)

    def drop_replaced(self) -> None:
        """Once there is a report again, outdated/ keeps only what nothing has replaced."""
        outdated = self.path / "outdated"
        if not (self.path / "report.html").exists():
            return
        for path in self.made():
            if (self.path / path).is_file():
                (outdated / path).unlink(missing_ok=True)
        for folder in (outdated / "tables", outdated / "figures", outdated):
            with suppress(OSError):  # it is not empty, or not there
                folder.rmdir()

    def _set_aside_stale(self, current: Mapping[str, str]) -> None:
        stale = {
            path for path, mark in self.made().items() if not mark or current.get(path) != mark
        }
        if stale:
            index_file.drop_if_it_lists(self.path)
        # The report goes first, so that it is never left beside the tables of another run.
        for path in sorted(stale, key=lambda path: path != "report.html"):
            self._set_aside(path)
        for file in self._lists():
            kept = {path: mark for path, mark in _read(file).items() if path not in stale}
            _write(file, kept) if kept else file.unlink()

    def _write_about(self, plan: Plan, opened_for: str) -> None:
        about = {
            "format": FORMAT,
            "opened_for": opened_for,
            "file": Path(plan.source.path).name,
            "named_after_file": plan.named_after_file,
            "marks": [*_marks_of_place(plan.source), *_marks_of_content(plan.source)],
        }
        _write(self.path / "made_from" / "folder.json", about)

    def _about(self) -> dict[str, Any] | None:
        file = self.path / "made_from" / "folder.json"
        return _read(file) if file.exists() else None

    def _lists(self) -> list[Path]:
        return [file for file in self.path.glob("made_from/*.json") if file.stem != "folder"]

    def _set_aside(self, path: str) -> None:
        file, aside = self.path / path, self.path / "outdated" / path
        if Path(path).is_absolute() or ".." in Path(path).parts:
            raise UserError(f"{self.path / 'made_from'} is damaged. Delete it, and run again.")
        if path.startswith("work/"):
            remove(file)
        elif file.exists():
            aside.parent.mkdir(parents=True, exist_ok=True)
            file.replace(aside)

    def _refuse_other_files(self, plan: Plan, only: Iterable[str] | None) -> None:
        inputs = [Path(source.path).resolve() for source in plan.sources]
        present = self.path.glob("[!.]*") if only is None else (self.path / path for path in only)
        others = [
            file.relative_to(self.path)
            for file in sorted(present)
            if file.exists()
            and not any(each.is_relative_to(file.resolve()) for each in inputs)
            and not (file.is_dir() and not any(part.is_file() for part in file.rglob("*")))
        ]
        if others:
            instead = "set `results` to another folder" if only is None else "choose another"
            raise UserError(
                f"{self.path} holds files that no run of clustory made ({listed(others, 3)})."
                f" Move that folder, or {instead}."
            )

    def _refuse_other_source(self, plan: Plan, about: dict[str, Any]) -> None:
        """The same place is the same table, edited. The same content is the same table, moved."""
        known = set(about["marks"]) | {_digest(place) for place in about.get("places", [])}
        has_results = any(not path.startswith("work/") for path in self.made())
        if not known or not (has_results or (self.path / "outdated").exists()):
            return
        if known & set(_marks_of_place(plan.source)):
            return
        if not known & set(_marks_of_content(plan.source)):
            raise UserError(
                f"{self.path} holds the results of another file ({about['file']}), which those of"
                f" {plan.source.path} would replace. Choose another folder with the setting"
                " `results`, as in results=other, or move that one away."
            )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _marks_of_place(source: Source) -> list[str]:
    """Hashed, since the folder may be sent on. The relative path survives a copy of the project."""
    places = [os.path.relpath(source.path), str(Path(source.path).resolve())]
    return [_digest(place) for place in places]


def _marks_of_content(source: Source) -> list[str]:
    files = files_in(source.path) if source.data is None else []
    return ["".join(map(checksum, files))] if files else []


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def _read(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_text(encoding="utf-8")))
    except (TypeError, ValueError):
        raise UserError(f"{file.parent} is damaged. Delete it, and run again.") from None


def _write(file: Path, content: Mapping[str, Any]) -> None:
    with atomic_write(file) as partial:
        partial.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
