"""Files on disk: writing one whole or not at all, and its checksum."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

REMEMBERED_BYTES = 2**24
KNOWN_CHECKSUMS: dict[str, str] = {}  # by a version of a large file; a run hands them to its jobs


def remove(path: Path) -> None:
    """Delete a file or folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


@contextmanager
def atomic_write(path: str | Path) -> Iterator[Path]:
    """A place to write that takes the name `path` only once the writing has succeeded."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    remove(partial)
    try:
        yield partial
        remove(path)
        partial.replace(path)
    finally:
        remove(partial)


def write_file(path: str | Path, content: str | bytes) -> None:
    """Write text or bytes, whole or not at all."""
    with atomic_write(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def write_json(path: str | Path, content: object) -> None:
    """Write strict JSON, whole or not at all."""
    write_file(path, json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def digest(content: str | bytes) -> str:
    """The SHA-256 of text or bytes."""
    return hashlib.sha256(os.fsencode(content)).hexdigest()


def checksum(file: Path) -> str:
    """The SHA-256 of a file's content. An unchanged large file is read only once."""
    about = file.stat()
    # Unlike the time of modification, st_ctime cannot be set back.
    version = f"{file}:{about.st_ino}:{about.st_size}:{about.st_mtime_ns}:{about.st_ctime_ns}"
    if version in KNOWN_CHECKSUMS:
        return KNOWN_CHECKSUMS[version]
    with file.open("rb") as content:
        found = hashlib.file_digest(content, "sha256").hexdigest()
    if about.st_size >= REMEMBERED_BYTES:
        KNOWN_CHECKSUMS[version] = found
    return found
