"""Write and open model.clustory: a zip of model.json and the .npy files that it names."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from clustory import __version__
from clustory.errors import UserError, listed
from clustory.reading.problems import naming_the_file
from clustory.records.encoding import decode, encode
from clustory.records.model import Model
from clustory.settings import Reading

KIND, FORMAT = "clustory model", 2
DTYPES = {"f": "<f8", "i": "<i8", "u": "<i8", "b": "|b1"}  # by NumPy's kind
INDEX = "model.json"
UPGRADE = "Upgrade clustory, or make the model again with this version."
NOT_A_MODEL = "this is not a clustory model. Give the model.clustory from a folder of results."


def model_bytes(model: Model) -> bytes:
    """The content of model.clustory. The same model always gives the same bytes."""
    arrays: dict[bytes, str] = {}

    def keep(array: np.ndarray) -> str:
        npy = io.BytesIO()
        np.save(npy, np.asarray(array, DTYPES[array.dtype.kind]), allow_pickle=False)
        return arrays.setdefault(npy.getvalue(), f"arrays/{len(arrays)}.npy")

    index = {"kind": KIND, "format": FORMAT, "written_by": __version__, "model": model}
    text = encode(index, keep, indent=1) + "\n"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for content, name in {text.encode(): INDEX, **arrays}.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, not today
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, _compression(content), compresslevel=1)
    return file.getvalue()


def _compression(content: bytes) -> int:
    """Components' scores hardly shrink, and are most of a large model."""
    start = content[: 2**16]
    shrinks = len(zlib.compress(start, 1)) < 0.9 * len(start)
    return zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED


def open_model(file: str | Path) -> Model:
    """Read a model. Nothing in the file is run, and no name in it is imported."""
    path = Path(file)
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
        model: Model = _decode_model(json.dumps(index["model"]), archive)
    _check_consistent(model)
    return model


def _decode_model(text: str, archive: zipfile.ZipFile) -> Model:
    def fetch(name: str) -> np.ndarray:
        array: np.ndarray = np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
        if array.dtype.str not in DTYPES.values():
            raise ValueError(f"it holds {array.dtype}")
        return array

    try:
        model: Model = decode(text, Model, fetch, strict=True)
    except ValidationError as error:
        problems = error.errors()
        _refuse_unknown({str(p["loc"][-1]) for p in problems if "unexpected" in p["type"]})
        raise ValueError(f"its {problems[0]['loc'][-1]} does not fit the format") from None
    return model


def _refuse_unknown(keys: set[str]) -> None:
    """To ignore a step that a later version added would give wrong clusters."""
    if keys:
        raise UserError(
            f"this model holds {listed(sorted(keys))}, from a later version of clustory. {UPGRADE}"
        )


def _check_consistent(model: Model) -> None:
    """What the types cannot say."""
    _refuse_unknown(set(model.template.settings) - set(Reading.model_fields))
    Reading.model_validate(model.template.settings | {"path": INDEX})
    template, steps = model.template, model.preparation
    if not (steps.filling and steps.fitted_transform):
        raise ValueError("its preparation lacks a step")
    transform = steps.fitted_transform
    equally_long: list[list[Any]] = [
        [model.names, model.fences],
        [template.variables, template.low, template.high],
        [steps.inputs, steps.filling.constants, transform.applies, transform.cofactors],
        [steps.kept, steps.centre, steps.spread],
        [model.mean, model.loadings],
        *([each.levels, each.shares, each.centre] for each in steps.encodings),
        *([each.levels, each.centre] for each in steps.effects),
        *([each.values, each.labels] for each in (model.members, model.prototypes)),
    ]
    if old := model.baseline:
        by_variable = [old.separation, old.means, old.quantiles.T, old.slack, old.known]
        equally_long += [[old.variables, *by_variable], [old.sizes, model.names]]
    sound: list[Any] = [
        set(model.members.labels.tolist()) == set(range(1, len(model.names) + 1)),
        *(len({len(x) for x in parts if x is not None}) == 1 for parts in equally_long),
        model.neighbour >= 1,
        np.isin(steps.kept, np.arange(len(steps.inputs))).all(),
        np.isfinite(model.loadings).all(),
    ]
    for points in (model.members, model.prototypes):
        sound += [
            points.values.shape[1] == (points.components or len(model.mean)),
            (points.components or 0) <= model.loadings.shape[1],
            np.isfinite(points.values).all(),
            np.isin(points.labels, model.members.labels).all(),  # the unlabelled have no prototype
        ]
    sound += [x.axes.shape[0] == len(x.mean) == len(steps.kept) for x in steps.local]
    sound += [len(y.shifts) == len(x.offsets) for x in steps.local for y in x.rounds]
    if not all(sound):
        raise ValueError("its parts do not agree")
