"""A short rule for each cluster, in the units and the words of the user's own table."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clustory.analysis.assessment.formulas import Column, Condition, formula, is_readable
from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.labels import sizes_of
from clustory.analysis.numerics.parallel import in_threads
from clustory.analysis.partitions.sample import stratified_rows
from clustory.errors import listed
from clustory.records.assessment import Rule, Rules
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.data import Spelling, Table

MAX_CONDITIONS = 3
MAX_CANDIDATES = 24  # of each cluster's markers
# Rules are searched for in a sample with some of each cluster, and then measured on all rows.
SEARCHED_ROWS, MIN_SEARCHED_MEMBERS, MAX_ADDED_ROWS = 8000, 500, 20_000
MAX_LEVELS = 5  # in one condition
MIN_GAIN = 0.02  # in F1, for a further condition
MAX_ROUNDING_LOSS = 0.003  # in F1, for a rounder bound
STARTS = 3
NO_RULE = Rule("", np.nan, np.nan)


def find_rules(
    table: Table,
    rows: Ints,
    labels: Ints,
    markers: Ints,
    codes: Callable[[str], list[float]],
    threads: int = 1,
) -> Rules:
    """For each cluster, the few conditions that together pick it out with the highest F1.

    Args:
        table: The values as read. A missing one meets no condition.
        rows: The table's rows that were clustered.
        labels: Their clusters, from 1.
        markers: For each cluster, the table's variables from the most telling. Larger numbers
            stand for levels.
        codes: Gives the numbers that stand for missing in a variable of the user's table.
        threads: The result does not depend on it.
    """
    measured = len(table.variables)
    categorical = range(measured, measured + len(table.categorical))
    wanted = [[*each[each < measured][:MAX_CANDIDATES].tolist(), *categorical] for each in markers]
    numbers = np.unique([n for each in wanted for n in each]).astype(int)
    columns = {n: _column(table, rows, n, codes) for n in numbers.tolist()}
    unreadable = [n for n, each in columns.items() if not is_readable([Condition(each, low=-0.5)])]
    # With no column to write a formula on, a rule that only people can read is better than none.
    strict = len(unreadable) < len(columns)
    clusters = [np.flatnonzero(labels == each + 1) for each in range(len(markers))]
    least = min(MIN_SEARCHED_MEMBERS, MAX_ADDED_ROWS // len(clusters))
    drawn = np.sort(np.concatenate(stratified_rows(clusters, SEARCHED_ROWS, least)))
    weights = (sizes_of(labels) / sizes_of(labels[drawn]))[labels[drawn] - 1]
    sample = _part(table, rows[drawn], numbers[numbers < measured])

    def find(cluster: int) -> list[Condition]:
        member = labels[drawn] == cluster + 1
        usable = [n for n in wanted[cluster] if not (strict and n in unreadable)]
        if member.all() or not usable:
            return []
        values = _values(sample, np.arange(len(drawn)), numbers.searchsorted(usable))
        own = [columns[n] for n in usable]
        return _Search.of(own, values, member * weights, ~member * weights, strict).best_rule()

    found = in_threads(find, range(len(markers)), threads, "rules")
    number_of = {column.name: n for n, column in columns.items()}
    rules = _measure(found, number_of, table, rows, labels)
    notes = _notes([columns[n].name for n in unreadable], strict)
    if len(drawn) < len(labels):
        text = (
            f"Rules were sought in {len(drawn):,} observations, with some of each cluster. Their"
            " precision and recall are from all."
        )
        notes.append(Note("approximated", text))
    return Rules(rules, notes)


def _measure(
    rules: list[list[Condition]], number_of: dict[str, int], table: Table, rows: Ints, labels: Ints
) -> list[Rule]:
    """Each cluster's rule with its precision and recall, from one pass over the table."""
    names = sorted({each.column.name for rule in rules for each in rule}, key=number_of.__getitem__)
    numbers = np.array([number_of[name] for name in names], int)
    picked, hits = np.zeros((2, len(rules)))
    for some in matrices.blocks(len(rows), len(numbers)):
        values = dict(zip(names, _values(table, rows[some], numbers), strict=True))
        for cluster, rule in enumerate(rules):
            if rule:
                holds = np.all([each.holds(values[each.column.name]) for each in rule], axis=0)
                picked[cluster] += holds.sum()
                hits[cluster] += (labels[some][holds] == cluster + 1).sum()
    return [
        Rule(formula(rule), float(hit / count), float(hit / size)) if hit else NO_RULE
        for rule, hit, count, size in zip(rules, hits, picked, sizes_of(labels), strict=True)
    ]


def _notes(unreadable: list[str], strict: bool) -> list[Note]:
    cause = "pandas cannot compare them as they stand, because of their names or cells"
    text = (
        f"The rules do not use {listed(unreadable)}: {cause}."
        if strict
        else f"The rules use the cleaned values of {listed(unreadable)}, though {cause}."
    )
    return [Note("adjusted", text, unreadable)] if unreadable else []


def _part(table: Table, rows: Ints, variables: Ints) -> Table:
    """All that `_values` needs for these rows, with only these variables. Sparse stays sparse."""
    return replace(
        table,
        variables=[table.variables[each] for each in variables],
        values=matrices.take(table.values, rows, variables),
        categorical=[each.at(rows) for each in table.categorical],
    )


def _values(table: Table, rows: Ints, numbers: Ints) -> Floats:
    """Columns by rows. The numbers count the table's variables, then its categorical columns."""
    measured, block = len(table.variables), np.empty((len(numbers), len(rows)))
    block[numbers < measured] = matrices.part(table.values, rows, numbers[numbers < measured]).T
    for place in np.flatnonzero(numbers >= measured):
        codes = table.categorical[numbers[place] - measured].values[rows]
        block[place] = np.where(codes >= 0, codes, np.nan)
    return block


def _column(table: Table, rows: Ints, number: int, codes: Callable[[str], list[float]]) -> Column:
    if number < len(table.variables):
        name = table.variables[number]
        own, spelling = codes(name), table.spellings.get(name, Spelling(name))
        may_lack = own or spelling.cells
        has_missing = bool(may_lack and np.isnan(_values(table, rows, np.array([number]))).any())
        return Column(name, spelling, codes=own if has_missing else [], has_missing=has_missing)
    each = table.categorical[number - len(table.variables)]
    levels = each.levels or []
    written = table.spellings.get(each.name, Spelling(each.name, list(levels), list(levels)))
    code_of: dict[str | float, int] = {level: code for code, level in enumerate(levels)}
    coded = replace(written, values=[code_of.get(level, -1) for level in written.values])
    has_missing = bool((each.values[rows] < 0).any())
    return Column(each.name, coded, is_categorical=True, has_missing=has_missing)


@dataclass(frozen=True)
class _Search:
    """A weighted sample of the rows. Arrays are columns by rows, unless they say otherwise."""

    columns: list[Column]
    values: Floats
    levels: dict[int, Ints]  # for a categorical column, its levels from the most to the least apt
    order: Ints  # of the rows, by increasing value; levels count as minus their rank
    ordered: Floats
    inside: Floats  # each row's weight if it is a member, else 0
    outside: Floats
    strict: bool

    @classmethod
    def of(
        cls, columns: list[Column], values: Floats, inside: Floats, outside: Floats, strict: bool
    ) -> "_Search":
        sortable = values.copy()
        levels: dict[int, Ints] = {}
        for place in (p for p, column in enumerate(columns) if column.is_categorical):
            known = ~np.isnan(values[place])
            codes = values[place, known].astype(int)
            hits, total = (np.bincount(codes, w[known]) for w in (inside, inside + outside))
            common = np.argsort(-hits, kind="stable")[: min(MAX_LEVELS, np.count_nonzero(hits))]
            levels[place] = common[np.argsort(-hits[common] / total[common], kind="stable")]
            ranks = np.full(len(hits), -float(len(common)))
            ranks[levels[place]] = -np.arange(len(common))
            sortable[place, known] = ranks[codes]
        order = np.argsort(sortable, axis=1)  # no cut parts tied rows, so their order is free
        ordered = np.take_along_axis(sortable, order, 1)
        return cls(columns, values, levels, order, ordered, inside, outside, strict)

    def best_rule(self) -> list[Condition]:
        """Grow a rule from each of the best single conditions, and keep the best for its length."""
        starts = self._extensions([], STARTS)
        rules = [self._grow([start]) for start in starts]
        return max([*rules, []], key=lambda rule: self._f1(rule) - MIN_GAIN * max(len(rule), 0.5))

    def _grow(self, rule: list[Condition]) -> list[Condition]:
        while len(rule) < MAX_CONDITIONS and self._f1(rule) < 1 - MIN_GAIN:
            longer = rule + self._extensions(rule, 1)
            for _ in rule:  # A new condition may let the earlier ones be looser.
                others = longer[1:]
                longer = max(
                    others + self._extensions(others, 1), others + longer[:1], key=self._f1
                )
            if self._f1(longer) < self._f1(rule) + MIN_GAIN:
                break
            rule = longer
        return rule

    def _matches(self, rule: list[Condition]) -> Flags:
        picked = np.ones(len(self.inside), bool)
        for each in rule:
            picked &= each.holds(self.values[self.columns.index(each.column)])
        return picked

    def _f1(self, rule: list[Condition]) -> float:
        picked = self._matches(rule)
        hits = self.inside[picked].sum()
        return float(2 * hits / (hits + self.outside[picked].sum() + self.inside.sum()))

    def _extensions(self, rule: list[Condition], count: int) -> list[Condition]:
        """The best further conditions, each on another column or side."""
        picked = self._matches(rule)
        if picked.sum() < 2:
            return []
        scores, ordered = _f1_of_cuts(self.order, self.ordered, picked, self.inside, self.outside)
        scores[1, list(self.levels)] = 0
        best = scores.max(axis=2).T.round(9)
        found: list[Condition] = []
        for place, side in zip(
            *np.divmod(np.argsort(-best.ravel(), kind="stable"), 2), strict=True
        ):
            if len(found) == count or not best[place, side]:
                break
            condition = self._condition(place, not side, ordered[place], scores[side, place])
            if not self.strict or is_readable([*rule, condition]):
                found.append(condition)
        return found

    def _condition(self, place: int, is_above: bool, ordered: Floats, scores: Floats) -> Condition:
        column, best = self.columns[place], int(scores.argmax())
        if place in self.levels:
            count = 1 - int(ordered[best + 1])
            return Condition(column, levels=tuple(self.levels[place][:count].tolist()))
        cuts = np.flatnonzero(ordered[1:] > ordered[:-1])
        worse = scores[cuts] < scores[best] - MAX_ROUNDING_LOSS
        run = np.cumsum(worse)
        as_good = cuts[~worse & (run == run[np.searchsorted(cuts, best)])]
        bound = roundest(float(ordered[as_good[0]]), float(ordered[as_good[-1] + 1]))
        return Condition(column, low=bound) if is_above else Condition(column, high=bound)


@kernel
def _f1_of_cuts(
    order: Ints, ordered: Floats, picked: Flags, inside: Floats, outside: Floats
) -> tuple[Floats, Floats]:
    """The F1 of the picked rows above each cut, then below it, and those rows' ordered values.

    A cut lies between two adjacent values of a column, and scores 0 unless they differ.
    """
    count, size = picked.sum(), inside.sum()
    scores, values = np.zeros((2, len(order), count - 1)), np.empty((len(order), count))
    hits, total = np.empty(count), np.empty(count)
    places = np.empty(count + 1, np.uint32)
    for column in range(len(order)):
        found, hit, weight = 0, 0.0, 0.0
        for i, row in enumerate(order[column]):
            places[found] = i
            found += picked[row]  # a branch here would be mispredicted too often
        for at in range(count):
            row, value = order[column, places[at]], ordered[column, places[at]]
            if not np.isnan(value):
                hit += inside[row]
                weight += inside[row] + outside[row]
            values[column, at], hits[at], total[at] = value, hit, weight
        for at in range(count - 1):
            if values[column, at + 1] > values[column, at]:
                scores[0, column, at] = 2 * (hit - hits[at]) / (weight - total[at] + size)
                scores[1, column, at] = 2 * hits[at] / (total[at] + size)
    return scores, values


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits between two, or `low` between neighbouring whole ones."""
    if low % 1 == 0 and high - low == 1:
        return low
    middle, coarsest = low / 2 + high / 2, -math.ceil(math.log10(high - low)) - 1
    for digits in range(coarsest, coarsest + 5):
        if low < (bound := round(middle, digits) + 0.0) < high:
            return bound
    return low
