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
TESTS = {
    "straight": "a valley along a discriminant axis (chosen and tested on separate rows)",
    "paths": "a saddle between density peaks in the nearest-neighbour graph",
    "split": "a split of a leading principal component (against simulated flat populations)",
    "modularity": "the modularity of Leiden communities (against simulated flat populations)",
    "answers": (
        "the modularity and best split of the categories and ratings (against a fitted Gaussian"
        " copula)"
    ),
}
GAP_GROUPS = (
    "The groups that gaps separate were found by dividing the rows at saddles in density, and then"
    " each part at straight valleys; every row took the group of its nearest tested row."
)


def method_text(gap_tests: Collection[str], overlap_tests: Collection[str], divided: bool) -> str:
    """Sentences for a paper, given the keys of `TESTS` that ran and whether groups were found."""
    sentences = [
        f"We tested for {subject} by {'; and by '.join(TESTS[test] for test in tests)}."
        + " The smallest p was doubled." * (len(tests) > 1)
        for subject, tests in [
            ("a gap in density, with any tied values jittered,", gap_tests),
            ("overlapping groups", overlap_tests),
        ]
        if tests
    ]
    return " ".join(sentences + [GAP_GROUPS] * divided) or "No test for groups could be made."


def verdict_notes(rows: int, tested: Tested, has_categories: bool, reduced: bool) -> list[Note]:
    """What the tests left out of a table of so many rows. `reduced` means it gave components."""
    sampled = (
        f"Groups were tested for in a random {MAX_TESTED_ROWS:,} of the {rows:,} observations, so"
        " a very rare group can be missed."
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
