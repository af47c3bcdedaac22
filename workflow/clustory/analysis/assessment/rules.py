"""A short rule for each cluster, in the units and the words of the user's own table."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clustory.analysis.assessment.formulas import Column, Condition, formula, is_readable
from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.compiled import kernel
from clustory.analysis.numerics.parallel import in_threads, sample_rows
from clustory.errors import listed
from clustory.records.assessment import Rule, Rules
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.data import Spelling, Table

MAX_CONDITIONS = 3
MAX_CANDIDATES = 24  # of each cluster's markers
MAX_MEMBERS, MAX_OTHERS = 2000, 8000  # searched; a rule is then measured on all
MAX_LEVELS = 5  # in one condition
MIN_GAIN = 0.02  # in F1, for a further condition
MAX_ROUNDING_LOSS = 0.003  # in F1, for a rounder bound
STARTS = 3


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
    source = _Source(table, rows, np.unique([n for each in wanted for n in each]).astype(int))
    columns = {n: source.column(n, codes) for n in source.numbers.tolist()}
    unreadable = [n for n, each in columns.items() if not is_readable([Condition(each, low=-0.5)])]
    # With no column to write a formula on, a rule that only people can read is better than none.
    strict = len(unreadable) < len(columns)

    def find(cluster: int) -> Rule:
        member = labels == cluster + 1
        usable = [n for n in wanted[cluster] if not (strict and n in unreadable)]
        if member.all() or not usable:
            return Rule("", np.nan, np.nan)
        search = _Search.of(source, [(n, columns[n]) for n in usable], member, strict)
        conditions = search.best_rule()
        number_of = {columns[n].name: n for n in usable}
        picked = np.ones(len(rows), bool)
        for each in conditions:
            picked &= each.holds(source.values(number_of[each.column.name]))
        if not (conditions and (hits := int((picked & member).sum()))):
            return Rule("", np.nan, np.nan)
        return Rule(formula(conditions), hits / int(picked.sum()), hits / int(member.sum()))

    found = in_threads(find, range(len(markers)), threads, "rules")
    return Rules(found, _notes([columns[n].name for n in unreadable], strict))


def _notes(unreadable: list[str], strict: bool) -> list[Note]:
    cause = "pandas cannot compare them as they stand, because of their names or cells"
    text = (
        f"The rules do not use {listed(unreadable)}: {cause}."
        if strict
        else f"The rules use the cleaned values of {listed(unreadable)}, though {cause}."
    )
    return [Note("adjusted", text, unreadable)] if unreadable else []


class _Source:
    """Columns by number: the table's variables, then its categorical columns."""

    def __init__(self, table: Table, rows: Ints, numbers: Ints) -> None:
        self.table, self.rows, self.numbers = table, rows, numbers
        values: matrices.Matrix = table.values
        measured = numbers[numbers < len(table.variables)]
        self._by_column = None
        if matrices.is_sparse(values):
            self._by_column = matrices.take(values, columns=measured).tocsc()

    def values(self, number: int, some: Ints | slice = slice(None)) -> Floats:
        rows, measured = self.rows[some], len(self.table.variables)
        if number >= measured:
            codes = self.table.categorical[number - measured].values[rows]
            return np.where(codes >= 0, codes, np.nan)
        if (stored := self._by_column) is None:
            return np.asarray(self.table.values[rows, number], float)
        place, whole = np.searchsorted(self.numbers, number), np.zeros(len(self.table.ids))
        entries = slice(*stored.indptr[place : place + 2])
        whole[stored.indices[entries]] = stored.data[entries]
        return whole[rows]

    def column(self, number: int, codes: Callable[[str], list[float]]) -> Column:
        table = self.table
        if number < len(table.variables):
            name = table.variables[number]
            own, spelling = codes(name), table.spellings.get(name, Spelling(name))
            has_missing = bool((own or spelling.cells) and np.isnan(self.values(number)).any())
            return Column(name, spelling, codes=own if has_missing else [], has_missing=has_missing)
        each = table.categorical[number - len(table.variables)]
        levels = each.levels or []
        written = table.spellings.get(each.name, Spelling(each.name, list(levels), list(levels)))
        code_of: dict[str | float, int] = {level: code for code, level in enumerate(levels)}
        coded = replace(written, values=[code_of.get(level, -1) for level in written.values])
        has_missing = bool((each.values[self.rows] < 0).any())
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
        cls, source: _Source, columns: list[tuple[int, Column]], member: Flags, strict: bool
    ) -> "_Search":
        members, others = np.flatnonzero(member), np.flatnonzero(~member)
        some = members[sample_rows(len(members), MAX_MEMBERS)]
        rows = np.concatenate([some, others[sample_rows(len(others), MAX_OTHERS)]])
        inside = member[rows] * (len(members) / len(some))
        outside = ~member[rows] * (len(others) / (len(rows) - len(some)))
        values = np.array([source.values(number, rows) for number, _ in columns])
        sortable = values.copy()
        levels: dict[int, Ints] = {}
        for place in (p for p, (_, column) in enumerate(columns) if column.is_categorical):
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
        only = [column for _, column in columns]
        return cls(only, values, levels, order, ordered, inside, outside, strict)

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
    for column in range(len(order)):
        at, hit, weight = 0, 0.0, 0.0
        for i, row in enumerate(order[column]):
            if picked[row]:
                if not np.isnan(ordered[column, i]):
                    hit += inside[row]
                    weight += inside[row] + outside[row]
                values[column, at], hits[at], total[at] = ordered[column, i], hit, weight
                at += 1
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
