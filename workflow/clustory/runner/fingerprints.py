"""A short stand-in for all that an output is made from: settings, input files and code.

Snakemake's own triggers miss an edited module, rerun everything after a reinstall, and are lost
with its hidden folder.
"""

import ast
import dataclasses
import hashlib
import inspect
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from clustory.files import checksum
from clustory.pipeline.plan import MethodRun
from clustory.pipeline.recipes import Recipes
from clustory.reading.sources import Source, files_in

PACKAGE = Path(__file__).parents[1]
OWN_IMPORT = re.compile(r"^ *(from clustory\S* import (?:\([^)]*\)|.*)|import clustory.*)", re.M)


def fingerprints(recipes: Recipes) -> dict[str, str]:
    """By path. Each covers those of all that it needs, and none depends on where the project is."""
    parent = recipes.plan.parent
    inherited = fingerprints(Recipes(parent)) if parent else {}
    found = {recipes.parent_prefix + path: mark for path, mark in inherited.items()}
    for path, recipe in recipes.items():
        methods = [each for each in recipe.settings.values() if isinstance(each, MethodRun)]
        code = code_fingerprint(recipe.function, *(each.module for each in methods if each.module))
        parts = [recipe.settings, code, [found[needed] for needed in recipe.needs]]
        found[path] = _digest(json.dumps(parts, default=_plain, sort_keys=True))
    return found


@cache
def code_fingerprint(function: Callable[..., Any], *modules: str) -> str:
    """Covers the function's module, all that it and `modules` import, and their packages' assets.

    What the module's other public functions import inside themselves is left out.
    """
    own = Path(inspect.getfile(function))
    used = [
        node
        for node in _parsed(own).body
        if not isinstance(node, ast.FunctionDef)
        or node.name == function.__name__
        or node.name.startswith("_")
    ]
    reached = {own}
    waiting = [file for name in (*_imports(used), *modules) for file in _files_of(name)]
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += _imported_by(file)
    return _digest("".join(sorted(map(_code_checksum, reached))))


def _plain(value: Any) -> Any:
    if isinstance(value, Source):
        return [checksum(file) for file in files_in(value.path)]
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    return dataclasses.asdict(value)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


_code_checksum = cache(checksum)


@cache
def _parsed(file: Path) -> ast.Module:
    return ast.parse(file.read_bytes())


def _imports(statements: list[ast.stmt]) -> Iterator[str]:
    """The dotted names imported, at any depth. Expressions hold none, and are slow to walk."""
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _imports(getattr(node, block, []))


@cache
def _imported_by(file: Path) -> list[Path]:
    """Parsing only the import statements is many times quicker than parsing the package."""
    found = OWN_IMPORT.findall(file.read_text(encoding="utf-8")) if file.suffix == ".py" else []
    names = _imports(ast.parse("\n".join(found)).body)
    return [used for name in names for used in _files_of(name)]


@cache
def _files_of(dotted: str) -> list[Path]:
    """What importing a name within clustory runs: each subpackage on the way, then its module."""
    package, *names = dotted.split(".")
    found, place = [], PACKAGE
    for name in names if package == "clustory" else []:
        place /= name
        found += [
            each for each in (place / "__init__.py", place.with_suffix(".py")) if each.exists()
        ]
        found += _assets(place)
    return found


@cache
def _assets(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*") if "__pycache__" not in file.parts)
    return [file for file in files if file.is_file() and file.suffix != ".py"]
