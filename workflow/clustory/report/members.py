"""The ids that the page lists for each cluster, bounded in number and in bytes."""

import numpy as np

from clustory.figures.view import View

MAX_LISTED_IDS = 20_000
MAX_LISTED_CHARACTERS = 500_000
MIN_IDS_PER_CLUSTER = 5


def listed_members(results: View) -> list[list[str]]:
    """Each recommended cluster's ids, in the file's order. Only the largest lists are cut short."""
    ids, labels = results.prepared.ids, results.selected.labels
    mean_length = sum(map(len, ids)) / len(ids) + 1
    sizes = np.bincount(labels)[1:]
    longest = _longest_list(sizes, min(MAX_LISTED_IDS, int(MAX_LISTED_CHARACTERS / mean_length)))
    by_cluster = np.split(np.argsort(labels, kind="stable"), sizes.cumsum()[:-1])
    return [[ids[row] for row in rows[:longest].tolist()] for rows in by_cluster]


def _longest_list(sizes: np.ndarray, room: int) -> int:
    """The length to cut lists of these sizes to, so that together they fill the room."""
    for done, size in enumerate(np.sort(sizes).tolist()):
        share = room // (len(sizes) - done)
        if size > share:
            return max(share, MIN_IDS_PER_CLUSTER)
        room -= size
    return int(sizes.max())
