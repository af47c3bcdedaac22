"""From the table as read to the one matrix that is analysed, a step at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from clustory.analysis.arguments import as_settings, check, check_kind
from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.numerics.moments import Summary
from clustory.analysis.prepare import (
    audit,
    auto_settings,
    batch_effects,
    filling,
    metric_defaults,
    pcoa,
    scaling,
    transforms,
)
from clustory.analysis.prepare.local_correction import correct_locally
from clustory.analysis.prepare.top_variables import choose_variables
from clustory.analysis.space import SEARCH_COLUMNS
from clustory.errors import UserError, listed
from clustory.limits import most_variables
from clustory.records.base import Choice, Flags, Floats, Ints, Note
from clustory.records.data import Annotation, Table
from clustory.records.prepared import Filling, OneHot, Preparation, Prepared, Transform
from clustory.settings.base import Count
from clustory.settings.distance_table import check_distance_rows, takes_values_as_measured
from clustory.settings.preparing import Preparing
from clustory.settings.transform_table import TRANSFORMS
from clustory.wording import counted, told_apart

BY_SPREAD = ("zscore", "robust")  # a constant variable has none to be divided by


@dataclass
class Draft:
    """The matrix on its way. From the transform on `values` is lazy, until it has been scaled."""

    table: Table
    settings: Preparing  # in which each `auto` gives way to its choice
    values: Matrix
    rows: Ints  # positions in the table
    columns: Ints  # likewise, of all usable variables
    categorical: list[Annotation]
    notes: list[Note]
    choices: list[Choice] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        """Of the rows that are left."""
        return [self.table.ids[row] for row in self.rows]

    @property
    def names(self) -> list[str]:
        """Of all usable variables."""
        return [self.table.variables[column] for column in self.columns]

    @property
    def min_total(self) -> float | None:
        """That setting, in which an `auto` that was never needed is None."""
        return None if self.settings.min_total == "auto" else self.settings.min_total

    def adopt(self, choice: Choice) -> None:
        """Record what an `auto` came to, and go on with it."""
        self.choices.append(choice)
        self.settings = self.settings.model_copy(update={choice.setting: choice.value})


def prepare(
    table: Table,
    *,
    missing: str = "auto",
    min_total: float | str | None = "auto",
    transform: str = "auto",
    transform_only: Sequence[str] = (),
    top_variables: int | str | None = "auto",
    scale: str = "auto",
    category_weight: float | None = None,
    remove: Sequence[str] = (),
    distance: str = "euclidean",
    annotations: Sequence[Annotation] | None = None,
    threads: int = 1,
) -> Prepared:
    """Deal with missing values, transform, choose variables, scale, and encode categories.

    Whatever is left at "auto" is chosen from the values, and recorded in the result's `choices`.

    Args:
        table: What `read_table` returns. It is never changed.
        missing: "median", "neighbours" or "low" to fill missing values; "drop" or "error";
            or with Gower's distance "pairwise", which skips them.
        min_total: Observations whose values sum to less are set aside. None keeps all.
        transform: Any value of that setting, such as "none", "log1p" or "lognorm".
        transform_only: The names of the variables to transform. By default, all.
        top_variables: How many of the most variable to keep. None keeps all.
        scale: "zscore", "center", "robust", "rows" or "none".
        category_weight: What the 0 and 1 of a categorical column are multiplied by. By default it
            follows `scale`.
        remove: The names of the annotations whose effect is taken out.
        distance: Any value of that setting. Unless it is "euclidean", the result's `points`
            stand for the distances.
        annotations: Where to look up `remove`, for all rows of the table. By default, its own.
        threads: How many processors to use.
    """
    settings = as_settings(
        Preparing,
        missing=missing,
        min_total=min_total,
        transform=transform,
        transform_only=transform_only,
        top_variables=top_variables,
        scale=scale,
        category_weight=category_weight,
        remove=remove,
        distance=distance,
    )
    check(Count, threads=threads)
    check_kind("table", table, Table, "read_table")
    check_distance_rows(distance, len(table.ids))
    known = table.annotations if annotations is None else annotations
    removed = batch_effects.find_annotations(settings.remove, known)
    if distance == "precomputed":
        return pcoa.of_given_distances(table, removed, missing)
    audit.refuse_unusable(table, table.values, table.variables)
    audit.refuse_distances(table)
    return _run_steps(_usable_draft(table, settings, removed), removed, threads)


def _run_steps(draft: Draft, removed: list[Annotation], threads: int) -> Prepared:
    table, distance, names = draft.table, draft.settings.distance, draft.names
    applies = _choose_transform(draft)
    totals, set_aside = _drop_low_totals(draft)
    fills, filled = _fit_filling(draft, applies)
    as_read = draft.values
    fitted = _fill_and_transform(draft, fills, applies)
    summary = moments.summary(draft.values, threads)
    categorical = [each.name for each in draft.categorical]
    metric_defaults.refuse_unsuitable(distance, summary.low, names, categorical)

    removed = [column.at(draft.rows) for column in removed]
    effects, design, doubts = batch_effects.fit_design(removed, draft.ids)
    draft.notes += doubts
    # Where a distance needs the values as they were measured, the removal follows it.
    before, after = (None, design) if takes_values_as_measured(distance) else (design, None)
    kept, is_cut = _keep_variables(draft, summary, before)
    kept_names, summary = [names[column] for column in kept], summary.at(kept)
    any_varies = bool(scaling.varies(summary.low, summary.high).any())
    slopes = None if before is None else _take_out(draft, before)
    summary = summary if slopes is None else moments.summary(draft.values, threads)
    centre, spread = _scale(draft, summary, kept_names, applies[kept], threads)
    encodings = _encode(draft, any_varies)

    ran = draft.settings
    needs_all = len(totals) or draft.min_total or fills.donors is not None
    inputs = np.arange(len(names)) if needs_all else kept
    preparation = Preparation(
        ran.missing,
        ran.transform,
        ran.scale,
        top_variables=len(kept) if is_cut else None,
        min_total=draft.min_total,
        category_weight=ran.category_weight,
        inputs=[names[column] for column in inputs],
        filling=replace(fills, constants=fills.constants[inputs]),
        fitted_transform=replace(
            fitted, applies=applies[inputs], cofactors=fitted.cofactors[inputs]
        ),
        kept=np.searchsorted(inputs, kept),
        centre=centre,
        spread=spread,
        encodings=encodings,
        effects=effects,
        slopes=slopes,
        distance=distance,
    )
    levels = [f"{each.name}={level}" for each in encodings for level in each.levels]
    prepared = Prepared(
        ids=draft.ids,
        variables=told_apart(kept_names + levels),
        matrix=scaling.with_categories(draft.values, table, draft.rows, encodings),
        rows=draft.rows,
        one_hot=np.arange(len(kept) + len(levels)) >= len(kept),
        preparation=preparation,
        notes=audit.warnings(table, kept_names, ran.transform, distance) + draft.notes,
        columns=draft.columns[kept],
        choices=draft.choices,
        filled=filled,
        set_aside=set_aside,
        totals=totals,
        removed=removed,
        removed_slopes=np.empty(0) if slopes is None else slopes / spread,
    )
    if slopes is not None:
        prepared = correct_locally(prepared, threads)
    if distance == "euclidean":
        return prepared
    skipped = pcoa.skipped_values(as_read, kept, ran.missing)
    return pcoa.add_coordinates(prepared, skipped, table, after, threads)


def _usable_draft(table: Table, settings: Preparing, removed: list[Annotation]) -> Draft:
    """The observations and variables that have enough values."""
    usable = filling.usable_part(table, settings.missing)
    rows, notes = batch_effects.rows_with_values(removed, usable.rows, table.ids, settings.missing)
    values, notes = matrices.take(table.values, rows, usable.columns), usable.notes + notes
    return Draft(table, settings, values, rows, usable.columns, usable.categorical, notes)


def _choose_transform(draft: Draft) -> Flags:
    """Settle on a transform that the values allow. Returns the variables that it applies to."""
    if draft.settings.transform == "auto":
        suited = metric_defaults.choose_transform(draft.settings.distance, draft.values)
        for choice in (
            [suited] if suited else auto_settings.choose_transform(draft.values, draft.names)
        ):
            draft.adopt(choice)
    flags = transforms.flag_variables(draft.settings.transform_only, draft.table.variables)
    applies = flags[draft.columns]
    audit.refuse_unloggable(draft.ids, draft.values, draft.names, draft.settings.transform, applies)
    return applies


def _drop_low_totals(draft: Draft) -> tuple[Floats, list[str]]:
    """Returns the other rows' totals if the transform uses them, and the ids under `min_total`."""
    uses_totals = TRANSFORMS[draft.settings.transform].uses_totals and len(draft.columns) > 0
    used_totals: Floats = np.empty(0)
    set_aside: list[str] = []
    if uses_totals or draft.min_total:
        totals, ids = transforms.totals_of(draft.values), draft.ids
        if draft.settings.min_total == "auto":
            draft.adopt(auto_settings.choose_min_total(totals))
        empty = (totals == 0) & uses_totals
        failed = (totals < (draft.min_total or 0)) & ~empty
        without, set_aside = ([ids[r] for r in np.flatnonzero(flags)] for flags in (empty, failed))
        draft.notes += filling.drop_notes(without, "observation", "with no counts")
        draft.notes += _set_aside_notes(set_aside, draft.min_total, totals)
        stay = np.flatnonzero(~empty & ~failed)
        draft.rows, draft.values = draft.rows[stay], matrices.take(draft.values, stay)
        used_totals = totals[stay] if uses_totals else used_totals
    _refuse_too_few(len(draft.rows), set_aside)
    return used_totals, set_aside


def _fit_filling(draft: Draft, applies: Flags) -> tuple[Filling, int]:
    """What stands in for the missing values, and their number."""
    _, unknown = matrices.count_missing(draft.values)
    if draft.settings.missing == "auto":
        draft.adopt(
            metric_defaults.choose_missing(draft.settings.distance, int(unknown.sum()))
            or auto_settings.choose_missing(draft.values, unknown)
        )
    missing, logged = draft.settings.missing, applies & TRANSFORMS[draft.settings.transform].logs
    if unknown.any():
        draft.notes += filling.fill_notes(draft.names, unknown, filling.FILLED_WITH[missing])
    return filling.fit_filling(draft.values, missing, unknown, logged), int(unknown.sum())


def _fill_and_transform(draft: Draft, fills: Filling, applies: Flags) -> Transform:
    complete = filling.filled(draft.values, fills, draft.settings.transform)
    fitted = transforms.fit_transform(complete, draft.settings.transform, applies)
    draft.values = transforms.transformed(complete, fitted)
    return fitted


def _keep_variables(draft: Draft, summary: Summary, design: Floats | None) -> tuple[Ints, bool]:
    """Leave the variables to analyse. Returns their positions, and if `top_variables` cut any."""
    distance, varies = draft.settings.distance, scaling.varies(summary.low, summary.high)
    if draft.settings.top_variables == "auto":
        draft.adopt(
            metric_defaults.choose_top_variables(distance)
            or auto_settings.choose_top_variables(int(varies.sum()))
        )
    constants = metric_defaults.constants_that_count(distance, summary.low) & (
        draft.settings.scale not in BY_SPREAD
    )
    most = most_variables(len(varies), draft.settings.top_variables)
    kept, is_cut, notes = choose_variables(
        draft.values, summary, draft.names, varies | constants, most, design
    )
    draft.notes += notes
    # A narrow matrix is clustered as it is, and one with categories is joined to them.
    dtype = draft.values.dtype if len(kept) > SEARCH_COLUMNS and not draft.categorical else float
    draft.values = matrices.lazy_columns(draft.values, kept, dtype)
    return kept, is_cut


def _take_out(draft: Draft, design: Floats) -> Floats:
    """Returns the slopes of the effects."""
    slopes = batch_effects.fit_slopes(draft.values, design)
    draft.values = draft.values.then(
        lambda block, rows: batch_effects.subtract(block, design[rows], slopes)
    )
    return slopes


def _scale(
    draft: Draft, summary: Summary, names: list[str], applies: Flags, threads: int
) -> tuple[Floats, Floats]:
    """Scale the kept variables, and store them. Returns their centres and spreads."""
    values, given = draft.values, draft.settings
    if given.scale == "auto":
        transformed, spreads = applies & (given.transform != "none"), np.sqrt(summary.variance)
        usual = auto_settings.choose_scale(values, spreads, transformed, bool(draft.categorical))
        draft.adopt(metric_defaults.choose_scale(given.distance, values, summary.low, usual))
        if given.category_weight is None and draft.categorical and draft.settings.scale == "zscore":
            draft.adopt(auto_settings.choose_category_weight())
    scale = draft.settings.scale
    centre, spread, notes = scaling.fit_scale(values, summary, scale, names)
    scaled = values.then(lambda block, _: scaling.apply_scale(block, scale, centre, spread))
    draft.values, draft.notes = matrices.computed(scaled, threads), draft.notes + notes
    return centre, spread


def _encode(draft: Draft, any_varies: bool) -> list[OneHot]:
    """The one-hot encodings, once it is clear that something tells the observations apart."""
    given = draft.settings
    encodings, notes = scaling.fit_categories(
        draft.categorical, draft.rows, given.scale, given.category_weight, given.distance
    )
    if not any_varies and not encodings:
        raise UserError(
            f"no variable varies: every observation has the same values in {listed(draft.names)}."
            " Choose other `columns`."
        )
    if given.scale == "rows" and draft.values.size:
        draft.notes += scaling.check_row_scaling(draft.values, draft.ids)
    draft.notes += notes
    return encodings


def _set_aside_notes(ids: list[str], least: float | None, totals: Floats) -> list[Note]:
    if not ids:
        return []
    which = f"{counted(len(ids), 'observation')} with a total under {least:,.6g}"
    text = (
        f"Set aside {which}, where the"
        f" median is {np.median(totals):,.6g}: {listed(ids)}. The clusters were found without"
        f" {'it' if len(ids) == 1 else 'them'}. To keep all, set `min_total: null`."
    )
    return [Note("warning", text, ids, which)]


def _refuse_too_few(count: int, set_aside: list[str]) -> None:
    if count < 2 and set_aside:
        raise UserError(f"`min_total` leaves {counted(count, 'observation')}. Lower it.")
    if count < 2:
        raise UserError(
            f"the table has {counted(count, 'observation')} with values, and clustering needs"
            " at least 2. If the observations are in its columns, set `observations: columns`."
        )
