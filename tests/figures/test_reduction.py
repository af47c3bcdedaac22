"""Large trees and matrices are reduced to what can be seen, and stay true."""

import numpy as np
import pytest

from clustory.figures.averaging import HEATMAP_COLUMNS, columns_of, even_sample, means_of_runs
from clustory.figures.branches import top_branches
from clustory.figures.plots.dendrogram import cut_height
from clustory.records.answers import Partition
from clustory.records.structure import Tree


def four_leaves(heights=(1, 2, 5)):
    merges = np.c_[[0, 2, 4], [1, 3, 5], heights, [2, 2, 4]].astype(float)
    return Tree("average", "euclidean", merges, np.arange(4), np.array([1, 3, 2]), [])


def cut(labels, **options):
    return Partition("cut", "tree", "", options, np.array(labels), 0.0)


def test_a_small_tree_is_drawn_in_full():
    branches = top_branches(four_leaves())
    assert len(branches.wedges) == 0
    assert branches.stems[-2:].tolist() == [[[1, 1], [1, 5], [2, 5]], [[3, 2], [3, 5], [2, 5]]]


def test_what_is_not_drawn_becomes_a_wedge_over_its_leaves():
    wedges = top_branches(four_leaves(), most=1).wedges
    assert wedges.tolist() == [[[0.5, 0], [1, 1], [1.5, 0]], [[2.5, 0], [3, 2], [3.5, 0]]]


def test_a_cut_is_drawn_only_where_a_level_line_gives_it():
    assert cut_height(four_leaves(), cut([1, 1, 2, 2], k=2)) == 3.5
    assert cut_height(four_leaves(), cut([1, 1, 2, 2], height=2.5)) == 2.5
    assert cut_height(four_leaves((2, 2, 5)), cut([1, 1, 2, 3], k=3)) is None
    assert cut_height(four_leaves((1, 3, 2)), cut([1, 1, 2, 2], k=2)) is None


def test_means_leave_out_what_is_missing():
    values = np.array([[1, np.nan], [3, 4], [5, np.nan], [7, np.nan]])
    np.testing.assert_equal(means_of_runs(values, 2), [[2, 4], [6, np.nan]])


@pytest.mark.parametrize("rows", [801, 15_604, 1_000_000])
def test_each_column_stands_under_its_own_observations(rows):
    fetched = []

    def positions(wanted):
        fetched.append(len(wanted))
        return wanted[:, None] + 0.5

    values, (remark,) = columns_of(positions, np.arange(rows), 1)
    assert values[0] / rows * HEATMAP_COLUMNS == pytest.approx(
        np.arange(HEATMAP_COLUMNS) + 0.5, abs=1.1
    )
    assert sum(fetched) <= 40_000 and ("sample" in remark) == (sum(fetched) < rows)


def test_a_sample_sees_every_part_of_a_cycle():
    assert set(even_sample(1_000_000, 2000) % 20) == set(range(20))
    assert even_sample(5, 400).tolist() == [0, 1, 2, 3, 4]
