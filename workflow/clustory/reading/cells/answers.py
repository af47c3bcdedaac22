"""Answers in words: ordered ones as numbers, and tables that are mostly categories."""

from collections import Counter
from dataclasses import replace

import numpy as np

from clustory.errors import UserError, listed
from clustory.reading.cells.scales import all_scales, numbered_rank, plain
from clustory.reading.columns.names import Names, is_glob
from clustory.reading.columns.privacy import private_names, without_contacts
from clustory.reading.columns.wishes import Wishes
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.layout.numbers import NO_WORDS
from clustory.reading.layout.spelling import Missing
from clustory.reading.problems import quoted
from clustory.reading.vocabulary import is_a
from clustory.records.base import Choice
from clustory.records.data import BLANK_CELLS, Annotation, Table
from clustory.settings import Reading

MIN_SHARING = 3  # fewer columns with the same answers are taken to describe the observations
MAX_ANSWERS = 16
MAX_OFFERED_LEVELS = 50


def scales_of(
    frame: Frame, free: list[Column], settings: Reading, wishes: Wishes, detect: bool
) -> tuple[dict[str, list[str]], list[Choice]]:
    """Each `ordinal` column's answers in order, and the choice of those detected among `free`."""
    given = given_scales(settings.ordinal, dict(zip(frame.names, frame.columns, strict=True)))
    given = {name: levels for name, levels in given.items() if not wishes.role(name)}
    if not detect:
        return given, []
    free = [c for c in free if c.name not in given and c.name in (wishes.columns or [c.name])]
    usual = _usual_scales(free, Missing(settings.missing_values))
    # Beside a great many numbers, a few graded words describe the observations.
    numeric = sum(c.count > len(c.words) for c in free if c.name not in usual)
    usual = usual if wishes.columns or 4 * len(usual) >= numeric else {}
    ticks = _tick_boxes(free)
    others = sum(bool(c.count or c.name in usual) for c in free if c.name not in ticks)
    ticks = ticks if len(ticks) >= max(MIN_SHARING, others) else {}
    how = ["lie on a usual scale"] * bool(usual) + ["are a tick or a blank"] * bool(ticks)
    choice = Choice(
        "ordinal", settings.ordinal | usual | ticks, f"their answers {' or '.join(how)}"
    )
    return given | usual | ticks, [choice] if how else []


def given_scales(ordinal: dict[str, list[str]], columns: dict[str, Column]) -> dict[str, list[str]]:
    """The `ordinal` setting by column. A glob passes over columns with none of its answers."""
    names, scales = Names(list(columns) if ordinal else []), {}
    for pattern, levels in ordinal.items():
        wanted = set(map(plain, levels))
        is_pattern = is_glob(pattern) and not names.spelled_out(pattern)
        for name in names.select("ordinal", [pattern]):
            if not is_pattern or wanted.intersection(map(plain, columns[name].distinct_texts)):
                scales[name] = levels
        if is_pattern and levels not in scales.values():
            raise UserError(
                f"no column that `ordinal` names by {pattern} has any of the answers"
                f" {listed(levels)}. Spell them as the file does."
            )
    return scales


def _usual_scales(columns: list[Column], missing: Missing) -> dict[str, list[str]]:
    """The answers in order, for the columns on a usual scale, if there are enough such columns."""
    answers = {c.name: found for c in columns if (found := _answers(c, missing))}
    numbers = {a: numbered_rank(a) for found in answers.values() for a in found}
    scales = [*all_scales(), {answer: rank for answer, rank in numbers.items() if rank is not None}]
    ordered: dict[str, list[str]] = {}
    while answers:
        fitting = [[n for n, found in answers.items() if found.keys() <= s.keys()] for s in scales]
        scale, names = max(zip(scales, fitting, strict=True), key=lambda pair: len(pair[1]))
        if not names:
            break
        own = {name: {scale[a]: text for a, text in answers.pop(name).items()} for name in names}
        steps = {rank: text for spellings in own.values() for rank, text in spellings.items()}
        if len(steps) > 2:
            ordered |= {n: [own[n].get(r, steps[r]) for r in sorted(steps)] for n in names}
    if len(ordered) < MIN_SHARING:
        return {}
    # A column with a stray answer is on the scale too, and `as_steps` will name that answer.
    for levels in dict.fromkeys(map(tuple, ordered.values())):
        for column in (column for column in columns if column.name in answers):
            texts = column.texts.slice(0, 1000).to_pylist()
            if sum(text in levels for text in texts) > len(texts) / 2:
                ordered.setdefault(column.name, list(levels))
    return {column.name: ordered[column.name] for column in columns if column.name in ordered}


def _tick_boxes(columns: list[Column]) -> dict[str, list[str]]:
    """The columns that hold one mark or nothing, as a question with several choices gives them."""
    found = {}
    for column in columns:
        if not (len(column.words) or 1 < column.count < len(column.numbers)):
            continue
        if (column.count and np.nanmax(column.numbers) != 1) or column.distinct > MAX_ANSWERS:
            continue
        blanks = [text for text in column.distinct_texts if text in BLANK_CELLS]
        marks = [text for text in column.distinct_texts if text not in BLANK_CELLS]
        if len(blanks) != 1 or len(set(map(plain, marks))) != 1 or is_a(marks[0], "not_measured"):
            continue
        if column.count + len(column.words) > 1:  # what one person alone wrote is a remark
            found[column.name] = [blanks[0], marks[0]]
    return found


def as_steps(column: Column, levels: list[str], missing: Missing) -> Column:
    """The column with 1 for the first of `levels`, 2 for the second, and so on.

    If the first is a blank, that is 0.
    """
    steps = {plain(level): step for step, level in enumerate(levels, levels[0] not in BLANK_CELLS)}
    for scale in [scale for scale in all_scales() if steps.keys() <= scale.keys()][:1]:  # synonyms
        by_rank = {scale[answer]: step for answer, step in steps.items()}
        steps = {answer: by_rank[r] for answer, r in scale.items() if r in by_rank} | steps
    texts = column.distinct_texts
    if unknown := [t for t in texts if plain(t) not in steps and not _is_no_answer(t, missing)]:
        raise UserError(
            f"column {column.name} has the answer {quoted(without_contacts(unknown[0]))},"
            f" which is not among"
            f" {listed(levels, 12)}. Give it its place under `ordinal`, or list it under"
            " `missing_values`."
        )
    lookup = np.array([steps.get(plain(text), np.nan) for text in texts], dtype=float)
    return replace(column, numbers=lookup[column.codes], words=NO_WORDS, unit="", doubt=None)


def _usable_categories(annotations: list[Annotation]) -> list[Annotation]:
    """Those with a few recurring levels and nothing private."""
    grouped = [
        each
        for each in annotations
        if 1 < len(each.levels or []) <= min(MAX_OFFERED_LEVELS, max(2, len(each.values) / 2))
    ]
    private = private_names(grouped)
    return [each for each in grouped if each.name not in private]


def further_categories(table: Table) -> list[str]:
    """The annotations that are text and could be analysed, but not one named as the outcome."""
    texts = {role.name for role in table.roles if role.role == "annotation" and not role.setting}
    usable = _usable_categories([each for each in table.annotations if each.name in texts])
    return [each.name for each in usable if not is_a(each.name, "outcome")]


def offered_categories(table: Table) -> list[str]:
    """Those, if they outnumber the variables and no category is analysed yet."""
    if table.categorical or len(table.annotations) <= len(table.variables):
        return []
    names = further_categories(table)
    return names if len(names) > max(2, len(table.variables)) else []


def chosen_categories(texts: list[Annotation], measured: int) -> Choice | None:
    """The text columns to analyse, beside `measured` columns of numbers."""
    usable = _usable_categories(texts)
    sharing = _sharing_answers(usable)
    if sharing and len(sharing) >= (measured or len(usable) / 2):
        return Choice("categorical", sharing, "most columns hold the same few answers")
    if measured or not usable:
        return None
    names = [each.name for each in usable]
    features = [name for name in names if not is_a(name, "outcome")]
    return Choice(
        "categorical",
        features if len(features) >= 5 else names,
        "the table has no numbers to analyse",
    )


def _answers(column: Column, missing: Missing) -> dict[str, str]:
    """A text column's few answers, by their plain form."""
    if not len(column.words) or column.distinct > MAX_ANSWERS:
        return {}
    found = {plain(t): t for t in column.distinct_texts if not _is_no_answer(t, missing)}
    return {} if all(answer.isdigit() for answer in found) else found


def _is_no_answer(text: str, missing: Missing) -> bool:
    if missing.as_text(text) or (missing.as_number(text) and text.casefold() != "none"):
        return True
    return text.casefold() in ("-9", "-99", "-999", "other") or is_a(text, "failed")


def _sharing_answers(categories: list[Annotation]) -> list[str]:
    sets = {each.name: frozenset(map(plain, each.levels or [])) for each in categories}
    sharing: set[str] = set()
    for answers, _ in Counter(sets.values()).most_common(50):
        names = [name for name, own in sets.items() if own <= answers]
        if len(names) >= MIN_SHARING and len(answers) <= MAX_ANSWERS:
            sharing.update(names)
    return [name for name in sets if name in sharing]
