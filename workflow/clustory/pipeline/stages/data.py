"""From the user's inputs to the prepared matrix and its annotations."""

import platform
from collections.abc import Callable
from dataclasses import replace
from importlib import metadata
from typing import Any

import numpy as np

from clustory import __version__
from clustory.analysis.prepare.blocks import prepare_tables
from clustory.analysis.row_filter import by_id, keep_subset
from clustory.errors import UserError, listed
from clustory.files import checksum
from clustory.pipeline.parameters import Purpose, Selection
from clustory.reading import read_table
from clustory.reading.columns.annotations import lookalike_levels
from clustory.reading.distances import read_distances
from clustory.reading.embedding import read_embedding
from clustory.reading.formats.grid import arrow_threads
from clustory.reading.inputs import read_inputs
from clustory.reading.joining import refuse_disjoint
from clustory.reading.metadata import gather_annotations
from clustory.reading.outcomes import read_outcomes
from clustory.reading.purpose import read_for
from clustory.reading.sources import Input, Source, files_in
from clustory.records.answers import Clusterings
from clustory.records.data import Annotation, Annotations, Table
from clustory.records.prepared import Prepared
from clustory.records.provenance import Provenance
from clustory.settings import Reading
from clustory.settings.describing import SurvivalColumns
from clustory.settings.preparing import Preparing
from clustory.wording import told_apart

PACKAGES = [
    "anndata",
    "fastcluster",
    "flowio",
    "h5py",
    "matplotlib",
    "numba",
    "numpy",
    "pandas",
    "pyarrow",
    "pypdfium2",
    "pyreadstat",
    "python-calamine",
    "scikit-learn",
    "scipy",
    "seaborn",
    "snakemake",
    "umap-learn",
]


def read(
    inputs: list[Input],
    purpose: Purpose,
    selection: Selection | None,
    sample_sheet: Source | None,
    of_parent: Callable[[str], Any],
    threads: int,
) -> Table:
    """The user's table or tables as one, with only the selected observations.

    Args:
        inputs: The files, and how to read them.
        purpose: What the analysis asks of the reader.
        selection: The `subset`, and what it takes from the parent.
        sample_sheet: Its ids may show where the observations are, and `subset` may name a column.
        of_parent: Gives a record of the parent dataset by its name, or None without a parent.
        threads: How many processors to use.
    """

    def read_file(settings: Reading, source: Source) -> Table:
        def read_with(settings: Reading) -> Table:
            if purpose.holds_distances:
                return read_distances(settings, source.data)
            return read_table(settings, source.data, sample_sheet)

        return read_for(read_with, settings, purpose.remove, purpose.takes_text, purpose.outcomes)

    with arrow_threads(threads):
        is_read = selection and selection.reads_as_parent
        table: Table = of_parent("table") if is_read else read_inputs(inputs, read_file)
    if purpose.embedding and not is_read:
        advice = "Set `space` to auto, full, a number of components or an entry of `obsm`."
        table = replace(table, embedding=read_embedding(table, inputs, purpose.embedding, advice))
    table = _subset(table, selection, sample_sheet, of_parent) if selection else table
    refuse_disjoint(table)
    return table


def _subset(
    table: Table, selection: Selection, sample_sheet: Source | None, of_parent: Callable[[str], Any]
) -> Table:
    """The selected observations, among the parent's if there is one."""
    columns: list[Annotation] = []
    wanted = dict(selection.wanted)
    if selection.levels:
        parent: Clusterings = of_parent("selected")
        clustered = of_parent("prepared").ids
        partitions = {"cluster": parent.selected, **parent.levels}
        for level in selection.levels:
            if level not in partitions:
                raise UserError(
                    f"`subset` names {level}, but the parent has only {listed([*parent.nested])}."
                )
            values = [str(number + 1) for number in range(partitions[level].k)]
            if level == "cluster":
                values, keys = parent.names, parent.keys
                wanted[level] = [values[keys[v]] if v in keys else v for v in wanted[level]]
                values = values + selection.unused_names
            codes = partitions[level].labels - 1
            columns.append(by_id(level, codes, values, clustered, table.ids))
    if len(selection.levels) < len(selection.wanted):
        columns += _all_annotations(table, sample_sheet, list(wanted)) + table.categorical
    in_parent = set((of_parent("table") or table).ids)
    allowed = np.array([each in in_parent for each in table.ids])
    return keep_subset(table, wanted, columns, allowed)


def scale(
    table: Table, preparing: dict[str, Preparing], sample_sheet: Source | None, threads: int
) -> Prepared:
    """The filled, transformed and scaled matrix. `remove` may name the sample sheet's columns."""
    known = _all_annotations(table, sample_sheet, []) if sample_sheet else None
    return prepare_tables(table, preparing, known, threads)


def annotations(
    table: Table,
    prepared: Prepared,
    sample_sheet: Source | None,
    labels: list[str],
    outcomes: list[str],
    survival: SurvivalColumns | None,
) -> Annotations:
    """The prepared rows' annotations, with the outcomes among them."""
    found = gather_annotations(table, prepared.rows, sample_sheet, labels)
    found = read_outcomes(found, outcomes, survival, labels)
    return replace(found, notes=found.notes + lookalike_levels(table.categorical + found.columns))


def _all_annotations(
    table: Table, sample_sheet: Source | None, named: list[str]
) -> list[Annotation]:
    return gather_annotations(table, np.arange(len(table.ids)), sample_sheet, named).columns


def checksums(sources: list[Source]) -> dict[str, str]:
    """Each input file's SHA-256, by its name."""
    files = [file for source in sources if source.data is None for file in files_in(source.path)]
    return dict(zip(told_apart(file.name for file in files), map(checksum, files), strict=True))


def provenance(
    table: Table, prepared: Prepared, inputs: dict[str, str], settings: dict[str, Any], seed: int
) -> Provenance:
    """What the run used. `inputs` are the `checksums`."""
    installed = {
        name: found.version
        for name in PACKAGES
        for found in list(metadata.distributions(name=name))[:1]
    }
    return Provenance(
        settings=settings,
        chosen=[*table.choices, *prepared.choices],
        seed=seed,
        inputs=inputs,
        packages={"clustory": __version__, "python": platform.python_version(), **installed},
        machine=f"{platform.system()} {platform.machine()}",
        numbered=table.numbered,
    )
