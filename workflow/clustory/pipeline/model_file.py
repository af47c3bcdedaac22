"""Write and open model.clustory: a zip of model.json and the .npy files that it names."""

import io
import json
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from clustory import __version__
from clustory.errors import UserError, listed
from clustory.pipeline.model_layout import FORMAT, MODEL, Array, ListOf, Object, OrNull
from clustory.reading.problems import naming_the_file
from clustory.records.model import Model
from clustory.settings import Reading

KIND = "clustory model"
INDEX = "model.json"
UPGRADE = "Upgrade clustory, or make the model again with this version."
NOT_A_MODEL = "this is not a clustory model. Give the model.clustory from a folder of results."


def model_bytes(model: Model) -> bytes:
    """The content of model.clustory. The same model always gives the same bytes."""
    arrays: dict[bytes, str] = {}
    about = {"kind": KIND, "format": FORMAT, "written_by": __version__}
    index = about | {"model": _encoded(model, MODEL, "", arrays)}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        text = json.dumps(index, indent=1, allow_nan=False) + "\n"
        for content, name in {text.encode(): INDEX, **arrays}.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, not today
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, _packing(content), compresslevel=1)
    return file.getvalue()


def _packing(content: bytes) -> int:
    """Components' scores hardly shrink, and are most of a large model."""
    start = content[: 2**16]
    shrinks = len(zlib.compress(start, 1)) < 0.9 * len(start)
    return zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED


def open_model(path: Path) -> Model:
    """Read a model. Nothing in the file is run, and no name in it is imported."""
    with naming_the_file(str(path)):
        if not path.is_file():
            raise UserError(NOT_A_MODEL if path.exists() else "there is no such file.")
        try:
            content = path.read_bytes()
        except OSError as error:
            raise UserError(
                f"cannot be opened ({error.strerror}). Check its permissions."
            ) from None
        try:
            return _model_in(content)
        except UserError:
            raise
        except Exception as error:  # zipfile, zlib, json and NumPy each have their own
            raise UserError(
                f"this model is damaged or incomplete ({' '.join(str(error).split())[:150]})."
                " Copy it again, or make it again."
            ) from error


def _model_in(content: bytes) -> Model:
    # The index comes first, so even a file that was cut short shows its name.
    starts_as_ours = INDEX.encode() in content[:64] or len(content) < 4
    if not (starts_as_ours or zipfile.is_zipfile(io.BytesIO(content))):
        raise UserError(NOT_A_MODEL)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not (starts_as_ours or INDEX in archive.namelist()):
            raise UserError(NOT_A_MODEL)
        index = json.loads(archive.read(INDEX))
        if not isinstance(index, dict) or index.get("kind") != KIND:
            raise UserError(NOT_A_MODEL)
        if index["format"] > FORMAT:
            raise UserError(
                f"this model has format {index['format']}, from a later version of clustory."
                f" Version {__version__} opens formats up to {FORMAT}. {UPGRADE}"
            )
        model: Model = _decoded(index["model"], MODEL, "model", archive, {})
    _check_consistent(model)
    return model


def _encoded(value: Any, kind: Any, place: str, arrays: dict[bytes, str]) -> Any:
    """`arrays` gathers each distinct .npy file, with its name in the archive."""
    match kind:
        case OrNull():
            return None if value is None else _encoded(value, kind.value, place, arrays)
        case ListOf():
            items = enumerate(value)
            return [_encoded(item, kind.item, f"{place}/{n}", arrays) for n, item in items]
        case Array():
            file = io.BytesIO()
            np.save(file, np.asarray(value, kind.dtype), allow_pickle=False)
            return arrays.setdefault(file.getvalue(), f"arrays{place}.npy")
        case Object():
            stored = {attribute for attribute, _ in kind.keys.values()}
            forgotten = {each.name for each in fields(value)} - stored
            assert not forgotten, f"model_layout.py has no key for {forgotten}"
            return {
                key: _encoded(getattr(value, attribute), inner, f"{place}/{key}", arrays)
                for key, (attribute, inner) in kind.keys.items()
            }
    return kind(value)


def _decoded(
    value: Any, kind: Any, key: str, archive: zipfile.ZipFile, lengths: dict[str, int]
) -> Any:
    """`lengths` gathers the length of each named axis."""

    def require(condition: object) -> None:
        if not condition:
            raise ValueError(f"its {key} does not fit the format")

    match kind:
        case OrNull():
            return None if value is None else _decoded(value, kind.value, key, archive, lengths)
        case ListOf():
            require(isinstance(value, list))
            require(not kind.axis or lengths.setdefault(kind.axis, len(value)) == len(value))
            return [_decoded(item, kind.item, key, archive, lengths) for item in value]
        case Array():
            array = np.load(io.BytesIO(archive.read(value)), allow_pickle=False)
            require(array.dtype == kind.dtype and array.ndim == len(kind.axes))
            for axis, length in zip(kind.axes, array.shape, strict=True):
                require(lengths.setdefault(axis, length) == length)
            return array
        case Object():
            require(isinstance(value, dict))
            _refuse_unknown(set(value) - set(kind.keys))
            attributes = {
                attribute: _decoded(value[name], inner, name, archive, lengths)
                for name, (attribute, inner) in kind.keys.items()
                if name in value
            }
            for axis in kind.own:
                lengths.pop(axis, None)
            return kind.record(**attributes)
    require(type(value) is kind or (kind is float and type(value) is int))
    return value


def _refuse_unknown(keys: set[str]) -> None:
    """To ignore a step that a later version added would give wrong clusters."""
    if keys:
        raise UserError(
            f"this model holds {listed(sorted(keys))}, from a later version of clustory. {UPGRADE}"
        )


def _check_consistent(model: Model) -> None:
    """What the layout's types and axes cannot say."""
    _refuse_unknown(set(model.template.settings) - set(Reading.model_fields))
    Reading.model_validate(model.template.settings | {"path": INDEX})
    steps = model.preparation
    sound = [
        model.neighbour >= 1,
        steps.filling and steps.fitted_transform,
        np.isin(steps.kept, np.arange(len(steps.inputs))).all(),
        np.isfinite(model.loadings).all(),
    ]
    for points in (model.members, model.prototypes):
        sound += [
            points.values.shape[1] == (points.components or len(model.mean)),
            (points.components or 0) <= model.loadings.shape[1],
            np.isfinite(points.values).all(),
            set(points.labels.tolist()) == set(range(1, len(model.names) + 1)),
        ]
    if not all(sound):
        raise ValueError("its parts do not agree")
