"""What the borders say of the clusters, in a sentence or two."""

from clustory.records.verdict import Border
from clustory.report.clusters import Cluster
from clustory.wording import joined

MAX_PAIRS_NAMED = 3
MEANINGS = {
    "gap": "A gap separates them",
    "overlap": "They overlap",
    "none": "Nothing shows a border",
}


def _pairs(borders: list[Border], clusters: list[Cluster]) -> str:
    return ", and of ".join(
        joined([clusters[border.a - 1].quoted, clusters[border.b - 1].quoted]) for border in borders
    )


def border_sentences(borders: list[Border], clusters: list[Cluster]) -> str:
    """Names the few neighbours that no gap separates, or counts the borders of each kind."""
    gaps, overlaps, unmarked = ([b for b in borders if b.evidence == kind] for kind in MEANINGS)
    if len(borders) == len(gaps):
        return {0: "", 1: "A gap separates them."}.get(len(gaps), "Gaps separate them all.")
    if len(borders) == len(overlaps):
        return "They thin out where they meet, but overlap."
    if len(borders) == len(unmarked):
        return "Nothing in the data marks their borders."
    if len(overlaps) + len(unmarked) > MAX_PAIRS_NAMED:
        kinds = {"a gap": gaps, "an overlap": overlaps, "no sign of a border": unmarked}
        counts = [f"{kind} in {len(some):,}" for kind, some in kinds.items() if some]
        return f"Of the {len(borders):,} places where two of them meet, there is {joined(counts)}."
    sentences = [
        f"The edges of {_pairs(overlaps, clusters)} overlap." * bool(overlaps),
        f"The border of {_pairs(unmarked, clusters)} is a choice: nothing in the data marks it."
        * bool(unmarked),
        "Gaps separate the rest." * bool(gaps),
    ]
    return " ".join(filter(None, sentences))
