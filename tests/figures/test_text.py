"""Names and numbers fit, and stay true."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustory.figures import number_formats
from clustory.figures.fitting_text import short_names, shorten, widest, width_of, wrap

BAMS = [f"aligned/SRR10395{n:02}_Aligned.sortedByCoord.out.bam" for n in range(8)]


def test_long_names_lose_the_folder_and_suffix_that_they_share():
    assert short_names(BAMS, 1.2) == [f"…SRR10395{n:02}…" for n in range(8)]
    assert short_names([*BAMS, "(missing)"], 1.2)[-2:] == ["…SRR1039507…", "(missing)"]


def test_names_that_fit_are_left_whole():
    assert short_names(["CD4/CD8", "CD4/CD3"], 1.2) == ["CD4/CD8", "CD4/CD3"]


def test_a_difference_in_the_middle_of_one_word_is_kept():
    names = [f"{start * 60}{n}{'z' * 60}" for start in "ab" for n in (17, 28)]
    shown = short_names(names, 1)
    assert len(set(shown)) == 4 and all("17" in name for name in shown[::2])


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(["a/", "long_word", "1", "2", " ", "W" * 9]), max_size=9)))
def test_different_names_get_different_labels_that_fit(parts):
    names = ["".join(each) for each in parts]
    shown = short_names(names, 0.8)
    assert len(set(shown)) == len(set(names)) == len(set(zip(names, shown, strict=True)))
    assert widest(shown) <= 0.8 + 1e-3


def test_one_long_text_keeps_both_ends():
    shown = shorten(f"patient {'very ' * 300}long", 1.2)
    assert shown.startswith("patient") and shown.endswith("long") and 0.9 < width_of(shown) <= 1.2


def test_lines_never_break_inside_an_equation():
    assert wrap("Ward linkage, k = 12", 0.1) == "Ward\nlinkage,\nk = 12"


def test_ticks_are_short_yet_distinct():
    assert number_formats.tick_labels([-0.5, 1e-17, 0.5]) == ["−0.5", "0", "0.5"]
    assert number_formats.tick_labels([0, 20_000, 40_000]) == ["0", "20k", "40k"]
    assert len(set(number_formats.tick_labels([1e9, 1e9 + 1, 1e9 + 2]))) == 3


@pytest.mark.parametrize(
    ("low", "high", "ends"), [(51.50065, 51.5031, ("51.50065", "≥ 51.5031")), (0, 1, ("0", "≥ 1"))]
)
def test_the_ends_of_a_scale_differ(low, high, ends):
    assert number_formats.scale_ends(low, high, (False, True)) == ends


def test_numbers_are_never_rounded_into_a_falsehood():
    assert [number_formats.percent(s) for s in (0, 0.001, 0.999, 1)] == [
        "0%",
        "<1%",
        ">99%",
        "100%",
    ]
    assert [number_formats.number(v) for v in (999.7, 1e-12, np.nan)] == ["1,000", "1e−12", "–"]
    assert number_formats.score(-0.001) == "0.00"
