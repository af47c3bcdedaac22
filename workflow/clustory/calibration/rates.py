"""How often simulated tables are said to hold groups, as Markdown."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from zlib import crc32

import numpy as np
from threadpoolctl import threadpool_limits

from clustory.analysis.arguments import check_whole
from clustory.analysis.kmeans import quick_kmeans
from clustory.analysis.numerics.parallel import in_threads
from clustory.analysis.pca import leading_scores
from clustory.analysis.prepare import prepare
from clustory.analysis.prepare.auto_settings import WIDE_VARIABLES
from clustory.analysis.verdict import judge
from clustory.analysis.verdict.borders import find_borders
from clustory.analysis.verdict.depth import allowing_for_depth
from clustory.analysis.verdict.tested_rows import TESTED_COMPONENTS
from clustory.calibration.populations import CATEGORICAL_SHARES, FAMILIES, RAW_COUNTS, two_groups
from clustory.records.base import Floats
from clustory.records.data import Annotation, Table
from clustory.records.verdict import Verdict

Simulation = Callable[[np.random.Generator], Floats]

NULL_SHAPES = ((30, 4), (200, 4), (2000, 4), (500, 30), (80, 300), (24, 2000))
MAX_CATEGORICAL = 300  # few questionnaires are longer
SLOW_ROWS = 500  # such tables take most of the time, and raise the fewest false alarms
SLICED_FAMILIES = ("Gaussian", "Uniform", "Log-normal", "Curved continuum", "Likert scores")
SLICED_SHAPES, SLICES = ((30, 4), (200, 4), (300, 30), (40, 300)), 4
# Rows, columns and the smaller group's share of the rows.
TALL_DESIGNS = ((30, 4, 0.5), (100, 4, 0.5), (500, 4, 0.5), (500, 4, 0.2), (500, 4, 0.05))
TALL_SEPARATIONS = (3, 4, 5, 6, 8)
SMALL_DESIGNS = ((100, 4, 0.07), (100, 300, 0.07), (1100, 4, 0.01), (12_000, 4, 0.001))
SMALL_SEPARATIONS = (6, 8, 10, 12, 15)
WIDE_DESIGNS = ((12, 2000, 0.5), (24, 2000, 0.5), (24, 2000, 0.25), (80, 300, 0.5))
WIDE_SEPARATIONS = (6, 9, 12, 15, 20)


def default_verdict(values: Floats, categorical: int = 0) -> Verdict:
    """The verdict of a run with no settings. The first `categorical` columns hold level numbers."""
    ids, names = ([str(number) for number in range(size)] for size in values.shape)
    categories = [
        Annotation(name, codes, [str(level) for level in range(codes.max() + 1)])
        for name, codes in zip(names, values[:, :categorical].T.astype(int), strict=False)
    ]
    measured = np.ascontiguousarray(values[:, categorical:], float)
    prepared = prepare(Table(ids, names[categorical:], measured, categories, [], {}, [], []))
    scores = leading_scores(prepared.matrix, TESTED_COMPONENTS)
    found = judge(prepared.matrix, scores, prepared.matrix, prepared.one_hot)
    return allowing_for_depth(found, prepared, scores, seed=0)


def _rates(name: str, simulate: Simulation, draws: int, threads: int, categorical: int = 0) -> str:
    """The percentages of `distinct groups` and of either claim."""

    def one(draw: int) -> str:
        values = simulate(np.random.default_rng([crc32(name.encode()), draw]))
        return default_verdict(values, categorical).verdict

    grades = in_threads(one, range(draws), threads, name)
    distinct, overlapping = grades.count("distinct groups"), grades.count("overlapping groups")
    return f"{100 * distinct / draws:.3g} / {100 * (distinct + overlapping) / draws:.3g}"


def _markdown(title: str, header: Sequence[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _false_alarm_rates(name: str, rows: int, columns: int, draws: int, threads: int) -> str:
    categorical = int(CATEGORICAL_SHARES.get(name, 0) * columns)
    # A narrow table is not scaled to its totals, so there they are measurements.
    if (name in RAW_COUNTS and columns < WIDE_VARIABLES) or categorical > MAX_CATEGORICAL:
        return ""
    label = f"{name}, {rows:,} x {columns:,}"
    draws = math.ceil(draws / 2) if rows >= SLOW_ROWS else draws
    return _rates(
        label, lambda rng: FAMILIES[name](rng, rows, columns), draws, threads, categorical
    )


def _false_alarms(draws: int, threads: int) -> str:
    lines = [
        [name, *(_false_alarm_rates(name, *shape, draws, threads) for shape in NULL_SHAPES)]
        for name in FAMILIES
    ]
    header = ["One population", *(f"{rows:,} x {columns:,}" for rows, columns in NULL_SHAPES)]
    title = f"False alarms, in {draws} draws each, or half as many from {SLOW_ROWS} rows"
    return _markdown(title, header, lines)


def false_borders(name: str, rows: int, columns: int, draw: int) -> list[bool]:
    """Whether each border between k-means slices of one population is claimed.

    A second, distant population makes the verdict `distinct groups`, or none would be tested.
    """
    rng = np.random.default_rng([crc32(name.encode()), rows, columns, draw])
    sliced = FAMILIES[name](rng, rows, columns)
    values = np.r_[sliced, rng.normal(sliced.mean(axis=0) + 15 * sliced.std(), size=sliced.shape)]
    labels = np.r_[quick_kmeans(sliced, SLICES, draw)[0], np.full(rows, SLICES + 1)]
    scores, one_hot = leading_scores(values, TESTED_COMPONENTS), np.zeros(columns, bool)
    verdict = judge(values, scores, values, one_hot)
    borders = find_borders(verdict, labels, scores, lambda: (values, scores, one_hot), seed=0)
    return [border.evidence != "none" for border in borders if border.b <= SLICES]


def _false_border_rates(draws: int, threads: int) -> str:
    lines = []
    for name in SLICED_FAMILIES:
        lines.append([name])
        for shape in SLICED_SHAPES:
            claims = in_threads(partial(false_borders, name, *shape), range(draws), threads, name)
            lines[-1].append(f"{100 * np.concatenate(claims).mean():.2g}")
    header = ["Slices of", *(f"{rows:,} x {columns:,}" for rows, columns in SLICED_SHAPES)]
    return _markdown(f"Borders that are falsely claimed, in {draws} draws each", header, lines)


def _power(
    kind: str,
    designs: Sequence[tuple[int, int, float]],
    separations: Sequence[int],
    draws: int,
    threads: int,
) -> str:
    lines = []
    for rows, columns, share in designs:
        label = f"{rows:,} x {columns:,}, {100 * share:g}% in one group"
        lines.append([label])
        for separation in separations:
            simulate = partial(
                two_groups, rows=rows, columns=columns, separation=separation, share=share
            )
            lines[-1].append(_rates(f"{label}, {separation} SD", simulate, draws, threads))
    header = ["Two groups", *(f"{separation} SD apart" for separation in separations)]
    return _markdown(f"Power {kind}, in {draws} draws each", header, lines)


def calibrate(draws: int, threads: int) -> str:
    """Tables of false claims and of power. They depend on `draws`, but not on `threads`."""
    check_whole("--draws", draws, 1)
    check_whole("--threads", threads, 1)
    power_draws = math.ceil(draws / 4)  # power need not be known as closely as a 5% limit
    with threadpool_limits(1):
        tables = [
            _false_alarms(draws, threads),
            _false_border_rates(power_draws, threads),
            _power("on tall tables", TALL_DESIGNS, TALL_SEPARATIONS, power_draws, threads),
            _power("on wide tables", WIDE_DESIGNS, WIDE_SEPARATIONS, power_draws, threads),
            _power("for a small group", SMALL_DESIGNS, SMALL_SEPARATIONS, power_draws, threads),
        ]
    return "\n".join(tables)
