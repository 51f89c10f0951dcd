import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from app.engine.themes.tree import cut, ward


def partition(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels)}


@given(st.integers(0, 1000), st.integers(2, 40), st.integers(1, 8))
def test_ward_agrees_with_scipy_and_a_weight_counts_as_copies(seed, points, count):
    chance = np.random.default_rng(seed)
    places, sizes, count = chance.normal(size=(points, 5)), chance.integers(1, 4, points), min(count, points)
    theirs = fcluster(linkage(places.repeat(sizes, axis=0), "ward"), count, "maxclust")[sizes.cumsum() - 1]
    assert partition(ward(places, sizes).labels(count)) == partition(theirs)


@given(st.lists(st.floats(0, 9), min_size=1, max_size=20), st.data())
def test_one_more_group_splits_one_and_leaves_the_others(gaps, data):
    leaves = sorted(data.draw(st.sets(st.integers(0, len(gaps)), min_size=2)))
    count = data.draw(st.integers(1, len(leaves) - 1))
    fewer, more = cut(leaves, gaps, count), cut(leaves, gaps, count + 1)
    assert [leaf for group in more for leaf in group] == leaves
    [split] = set(fewer) - set(more)
    assert set(cut(split, gaps, 2)) == set(more) - set(fewer)
    assert len(cut(leaves, gaps, 100)) == len(leaves)
