"""The verdict's sentences, written from the record of what was tested."""

from collections.abc import Collection

from clustory.analysis.verdict.tested_rows import MAX_TESTED_ROWS, Tested
from clustory.records.base import Note
from clustory.records.verdict import Grade

EXPLANATIONS: dict[Grade, str] = {
    "distinct groups": (
        "Somewhere between the groups, the observations thin out more than chance would allow in a"
        " single population."
    ),
    "overlapping groups": (
        "The observations bunch together more than a single population would, but no clear gap"
        " separates the groups. Observations near a border could belong to either side."
    ),
    "no clear gaps": (
        "Nothing shows more than one population. Any clusters are slices of it, or groups that"
        " overlap too much to tell apart, so their number and borders are a choice."
    ),
    "too few observations": (
        "With so few independent observations ({count}), groups can't be told from chance. The"
        " clusters describe this sample, and may not come back in another."
    ),
}
EXPLANATIONS_OF_CATEGORIES: dict[Grade, str] = EXPLANATIONS | {
    "overlapping groups": (
        "The categories combine into types more than they would in a single population with the"
        " same correlations. Categories can't show whether a gap separates the types."
    ),
    "no clear gaps": (
        "Nothing shows that the categories come from more than one population. They are apart by"
        " construction, so the clusters are only combinations of categories."
    ),
}
OVERLAP_TESTS = {
    "modularity": "the modularity of Leiden communities (against simulated flat populations)",
    "answers": (
        "the modularity and best split of the categories and ratings (against a fitted Gaussian"
        " copula)"
    ),
}
GAP_TESTS = (
    "We tested for a gap in density, with any tied values jittered: a saddle between peaks in the"
    " nearest-neighbour graph and, unless the rows lay along a curve, a valley along principal and"
    " discriminant axes or, in up to 200 rows, a split of the first principal component (against"
    " simulated flat populations). The smallest p was doubled."
)
GAP_GROUPS = (
    "The groups that gaps separate were found by dividing the rows at the clearest gap until no"
    " part had another; every row took the group of its nearest tested row."
)


def explanation(grade: Grade, tested: Tested, sets: int, only_categories: bool) -> str:
    """What the grade means, for a table whose rows lie in so many tight `sets`."""
    meaning = (EXPLANATIONS_OF_CATEGORIES if only_categories else EXPLANATIONS)[grade]
    meaning = meaning.format(count=len(tested.rows))
    if not sets:
        return meaning
    seen = (
        f"The observations lie in about {sets:,} tight sets of a few. These may be replicates or"
        " conditions, which values alone can't tell apart."
    )
    if not tested.replicates:
        return f"{seen} The sets are too few to tell whether they form larger groups."
    if grade == "no clear gaps":
        return f"{seen} Nothing shows that the sets form larger groups."
    return f"{seen} {'The sets form larger groups. ' * ('groups' in grade)}{meaning}"


def method_text(sought_gaps: bool, overlap_tests: Collection[str], divided: bool) -> str:
    """Sentences for a paper, given the keys of `OVERLAP_TESTS` that ran."""
    tests = "; and by ".join(OVERLAP_TESTS[test] for test in overlap_tests)
    sentences = [
        GAP_TESTS * sought_gaps,
        GAP_GROUPS * divided,
        f"We tested for overlapping groups by {tests}." * bool(tests),
        "The smaller p was doubled." * (len(overlap_tests) > 1),
    ]
    return " ".join(filter(None, sentences)) or "No test for groups could be made."


def verdict_notes(rows: int, tested: Tested, has_categories: bool, reduced: bool) -> list[Note]:
    """What the tests left out of a table of so many rows. `reduced` means it gave components."""
    sampled = (
        f"Groups were tested for in a random {MAX_TESTED_ROWS:,} of the {rows:,} observations. Only"
        " rare groups that lie far out were looked for in all of them."
    )
    copies = (
        f"The verdict counted identical rows once ({tested.copies:,} left out), since a copy is no"
        " further evidence of a group."
    )
    replicates = (
        "Many observations lie in tight sets of a few, as technical replicates do. The verdict"
        f" counted each set once ({tested.replicates:,} left out), so it is about groups of sets."
    )
    categories = (
        "The test for gaps left out the categorical columns, whose levels are apart by"
        " construction. The other clusterings use them."
    )
    components = f"Gaps were sought in the leading {tested.points.shape[1]} principal components."
    applying = [
        (rows > MAX_TESTED_ROWS, Note("approximated", sampled)),
        (tested.copies > 0, Note("adjusted", copies)),
        (tested.replicates > 0, Note("adjusted", replicates)),
        (has_categories, Note("adjusted", categories)),
        (reduced, Note("approximated", components)),
    ]
    return [note for applies, note in applying if applies]
