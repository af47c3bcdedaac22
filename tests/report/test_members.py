import numpy as np

from clustory.report.members import MAX_LISTED_CHARACTERS, MAX_LISTED_IDS, listed_members


def test_only_the_largest_lists_are_cut_and_the_page_says_so(made_up, page_of):
    results = made_up(rows=30_000)
    results.selected.labels[:] = np.repeat([2, 1, 3], [4000, 25_000, 1000])
    results.description.shapes.size[:] = [25_000, 4000, 1000]
    ids = results.prepared.ids
    room = MAX_LISTED_IDS - 5000
    assert listed_members(results) == [ids[4000 : 4000 + room], ids[:4000], ids[29_000:]]
    page = page_of(results)
    assert f"The first {room:,} of 25,000 observations" in page and "of 4,000 obs" not in page


def test_long_ids_make_the_lists_shorter(made_up):
    lists = listed_members(made_up(rows=3000, name="x" * 1000 + "{}"))
    assert 0.9 < sum(len("\n".join(ids)) for ids in lists) / MAX_LISTED_CHARACTERS <= 1.01
