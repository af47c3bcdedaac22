"""The top of a tree as lines, whatever its size and depth."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from clustory.figures.palette import INK, MUTED
from clustory.records.base import Floats
from clustory.records.structure import Tree

MAX_DRAWN_MERGES = 400


@dataclass(frozen=True)
class Branches:
    """In (position, height), where leaf i of the tree's order is at position i + 0.5."""

    stems: Floats  # for each child of each merge: up from the child, then across to the parent
    wedges: Floats  # a triangle for each subtree that is not drawn in full

    def draw(self, ax: Axes, weight: float, sideways: bool = False) -> None:
        """Draw with positions along x, or along y if `sideways`. The axes' limits stay as set."""
        order = [1, 0] if sideways else [0, 1]
        wedges = PolyCollection(list(self.wedges[..., order]), facecolors=MUTED, alpha=0.5)
        stems = LineCollection(list(self.stems[..., order]), colors=INK, linewidths=weight)
        for each in (wedges, stems):
            ax.add_collection(each, autolim=False).set_clip_on(False)


def top_branches(tree: Tree, most: int = MAX_DRAWN_MERGES) -> Branches:
    """The last merges. Children come before their parents, so these form a tree of their own."""
    leaves = len(tree.order)
    first = max(0, len(tree.merges) - most)
    if first:  # Repeated rows join at height 0, which draws nothing.
        first = max(first, int(np.argmax(tree.merges[:, 2] > 0)))
    positions: dict[int, float] = {}
    stems, wedges = [], []
    for merge in range(first, len(tree.merges)):
        left, right, height, _ = tree.merges[merge]
        split, feet = int(tree.splits[merge]), []
        for child, side in ((int(left), -1), (int(right), 1)):
            foot, size = tree.merges[child - leaves, 2:] if child >= leaves else (0, 1)
            start, end = sorted((split, split + side * int(size)))
            position = positions.get(child, (start + end) / 2)
            if child >= leaves and child not in positions:
                wedges.append([(start + 0.5, 0), (position, foot), (end - 0.5, 0)])
            feet.append((position, foot))
        middle = positions[leaves + merge] = (feet[0][0] + feet[1][0]) / 2
        stems += [[foot, (foot[0], height), (middle, height)] for foot in feet]
    return Branches(*(np.array(each, float).reshape(-1, 3, 2) for each in (stems, wedges)))
