"""The leading components before and after `remove`."""

import numpy as np
from matplotlib.figure import Figure

from clustory.figures.formats import with_share
from clustory.figures.keys import add_key
from clustory.figures.layout import AXIS_HEIGHT, AXIS_WIDTH, add_footnote, panels, usable_width
from clustory.figures.plots.components import plane_of
from clustory.figures.points import draw_points, set_plane
from clustory.figures.view import View

MAX_REMOVED_SHOWN, ASPECT = 2, 0.7


def removal(figure: Figure, view: View) -> None:
    """A pair of panels for each removed annotation, then for the best linked other, or clusters.

    The same observations without the removal and with it, each time along their own two leading
    axes. The colours of what was removed should mix on the right, and those of what you study stay
    apart.

    The removal evens out means, so some mixing is certain. It cannot tell a batch from a real
    difference between batches, and it leaves differences in spread.
    """
    before, pca = view.removal, view.pca
    assert before is not None
    names = [each.name for each in view.prepared.removed]
    removed = [each for each in view.annotations.columns if each.name in names]
    others = [each for each in view.shown_annotations if each.name not in names]
    colourings = view.annotation_colours(removed[:MAX_REMOVED_SHOWN] + others[:1])
    sides = {"Before": (before.scores, before.proportion), "After": (pca.scores, pca.proportion)}
    height = ASPECT * (usable_width(figure) / 2 - AXIS_WIDTH)
    for colouring in colourings if others else [*colourings, view.clusters]:
        with panels(figure, height + AXIS_HEIGHT, 2) as axes:
            for ax, (when, (scores, shares)) in zip(axes, sides.items(), strict=True):
                set_plane(ax, np.nan_to_num(plane_of(scores)), ASPECT)
                ax.set_title(f"{when} the removal")
                for number, (axis, share) in enumerate(
                    zip((ax.xaxis, ax.yaxis), shares, strict=False), 1
                ):
                    axis.set_label_text(with_share(f"{pca.axis}{number}", share))
        for ax, (scores, _) in zip(axes, sides.values(), strict=True):
            draw_points(ax, plane_of(scores), colouring)
        add_key(figure, colouring)
    if len(removed) > MAX_REMOVED_SHOWN:
        add_footnote(figure, f"{MAX_REMOVED_SHOWN} of the {len(removed)} removed are shown.")
