"""A dataset's folder: whose it is, which jobs made its files, and setting old files aside."""

import errno
import fcntl
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from clustory.errors import UserError, listed, writing
from clustory.files import checksum, digest, remove, write_json
from clustory.pipeline import format_1, index_file
from clustory.pipeline.plan import Plan
from clustory.reading.sources import Source, files_in

FORMAT = 3

# What a job noted of itself: its `output` and `input`, as paths from the folder, its `wildcards`,
# and a `digest` of its settings and code. Only `output` is sure to be there.
Trace = dict[str, Any]


@dataclass(frozen=True)
class Folder:
    """made_from/ holds folder.json and each job's trace, and outdated/ the stale files."""

    path: Path

    def traces(self) -> dict[str, Trace]:
        """By job. Earlier formats give only the outputs."""
        if self._about() is None:
            return {"format_1": {"output": made}} if (made := format_1.outputs(self.path)) else {}
        files = (file for file in self.path.glob("made_from/*.json") if file.stem != "folder")
        found = {file.stem: read_note(file) for file in files}
        return {job: t if "output" in t else {"output": list(t)} for job, t in found.items()}

    def note(self, job: str, trace: Trace) -> None:
        """Keep a job's trace."""
        write_json(self.path / "made_from" / f"{job}.json", trace)

    def lock(self, wait: bool = False) -> IO[str]:
        """Keep other runs out until the file that this returns is closed, or the process ends."""
        (self.path / "made_from").mkdir(parents=True, exist_ok=True)
        file = (self.path / "made_from/.lock").open("w")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            file.close()
            raise UserError(
                f"another run is writing to {self.path}. Wait for it to end, or choose another"
                " folder with the setting `results`."
            ) from None
        except OSError:  # some network file systems have no locks
            pass
        return file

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
        elif only is None:
            self._refuse_other_source(plan, about)
        outputs = {(self.path / path).resolve() for path in (*self._outputs(), *(only or []))}
        for source in plan.sources:
            if source.data is None and Path(source.path).resolve() in outputs:
                raise UserError(f"{source.path} is among the outputs. Copy it elsewhere.")

    def open(self, plan: Plan, stale: Mapping[str, Trace]) -> None:
        """Set aside the outputs of the `stale` jobs that have not run since, and claim the folder.

        The caller holds the lock.
        """
        for folder in (self.path / part for part in ("", "tables", "figures", "work", "logs")):
            if folder.exists() and not os.access(folder, os.W_OK):
                raise OSError(errno.EACCES, "it is read-only", str(folder))
        jobs = {job: trace for job, trace in self.traces().items() if stale.get(job) == trace}
        if jobs:
            index_file.drop_if_it_lists(self.path)
        paths = [path for trace in jobs.values() for path in trace["output"]]
        # The report goes first, so that it is never left beside the tables of another run.
        for path in sorted(paths, key=lambda path: path != "report.html"):
            self._set_aside(path)
        for job in jobs:
            (self.path / "made_from" / f"{job}.json").unlink(missing_ok=True)
        about = {
            "format": FORMAT,
            "file": Path(plan.source.path).name,
            "named_after_file": plan.named_after_file,
            "marks": [*self._places(plan.source), *_contents(plan.source)],
            "project": self._project(),
        }
        write_json(self.path / "made_from/folder.json", about)

    @contextmanager
    def claim(self, plan: Plan, outputs: list[str]) -> Iterator[None]:
        """While one process writes these, keep other runs out and earlier results aside."""
        with writing(), self.lock():
            self.open(plan, stale=self.traces())
            self.note("analyse", {"output": outputs})
            yield
            self.drop_replaced()

    def drop_replaced(self) -> None:
        """Once there is a report again, outdated/ keeps only what nothing has replaced."""
        outdated = self.path / "outdated"
        if not (outdated.exists() and (self.path / "report.html").exists()):
            return
        for path in self._outputs():
            if (self.path / path).is_file():
                (outdated / path).unlink(missing_ok=True)
        for folder in (outdated / "tables", outdated / "figures", outdated):
            with suppress(OSError):  # it is not empty, or not there
                folder.rmdir()

    def _outputs(self) -> list[str]:
        return [path for trace in self.traces().values() for path in trace["output"]]

    def _about(self) -> dict[str, Any] | None:
        file = self.path / "made_from/folder.json"
        return read_note(file) if file.exists() else None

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
            and not (file.is_dir() and not any(part.is_file() for part in file.rglob("[!.]*")))
        ]
        if others:
            instead = "set `results` to another folder" if only is None else "choose another"
            raise UserError(
                f"{self.path} holds files that no run of clustory made ({listed(others, 3)})."
                f" Move that folder, or {instead}."
            )

    def _refuse_other_source(self, plan: Plan, about: dict[str, Any]) -> None:
        """The same place is the same table, edited. The same content is the same table, moved.

        A project may also give a dataset of its config another file.
        """
        is_configured = not (plan.named_after_file or about["named_after_file"])
        if is_configured and about.get("project") in (None, self._project()):
            return
        has_results = any(not path.startswith("work/") for path in self._outputs())
        if not about["marks"] or not (has_results or (self.path / "outdated").exists()):
            return
        if not set(about["marks"]) & {*self._places(plan.source), *_contents(plan.source)}:
            raise UserError(
                f"{self.path} holds the results of another file ({about['file']}), which those of"
                f" {plan.source.path} would replace. Choose another folder with the setting"
                " `results`, as in results=other, or move that one away."
            )

    def _places(self, source: Source) -> list[str]:
        """Hashed, since the folder may be sent on. The relative one survives a copy."""
        return [self._from_here(source.path), digest(str(Path(source.path).resolve()))]

    def _project(self) -> str:
        return self._from_here(".")

    def _from_here(self, path: str) -> str:
        """A place as seen from the folder that holds `results`, wherever the run was started."""
        return digest(os.path.relpath(path, self.path.resolve().parent.parent))


def _contents(source: Source) -> list[str]:
    files = files_in(source.path) if source.data is None else []
    return ["".join(map(checksum, files))] if files else []


def read_note(file: Path) -> dict[str, Any]:
    """One of the files in made_from/."""
    try:
        return dict(json.loads(file.read_text(encoding="utf-8")))
    except (TypeError, ValueError):
        raise UserError(f"{file.parent} is damaged. Delete it, and run again.") from None
