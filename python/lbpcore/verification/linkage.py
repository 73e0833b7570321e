"""Average linkage of templates, in memory that grows only with their number."""

from collections.abc import Callable, Iterator
from itertools import compress
from typing import TypeAlias

import numpy as np

from lbpcore._arguments import Array
from lbpcore.distances import nearest_neighbors

Judge: TypeAlias = Callable[[list[tuple[Array, Array]]], Array]
"""From pairs of clusters, each given as the indices of its templates, to whether each pair may merge."""

_CANDIDATES = 5  # A cluster is final once so many of its nearest are refused.


def average_linkage(
    templates: Array, least_score: float, judge: Judge, n_threads: int | None
) -> Iterator[tuple[int, int, float]]:
    """For each merge, a member of each of the two clusters, and the mean score between them.

    That mean is the dot product of the clusters' mean templates, so no matrix of scores is needed. Each round merges
    all the clusters that are each other's nearest, which gives the same tree as merging the best pair each time.
    """
    # Equal templates would otherwise all have the same nearest, and merge one in each round.
    means, firsts, owners = np.unique(templates, axis=0, return_index=True, return_inverse=True)
    yield from ((int(firsts[owner]), index, 1.0) for index, owner in enumerate(owners) if firsts[owner] != index)
    members = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])
    refused: set[tuple[int, int]] = set()
    alive = np.arange(len(means))  # Each row of `means` is this entry of `members`.
    while len(alive) > 1:
        near, scores = _nearest(means, n_threads)
        is_refused = [
            [(min(a, b), max(a, b)) in refused for b in row] for a, row in zip(alive, alive[near].tolist(), strict=True)
        ]
        scores[np.array(is_refused) | (near == np.arange(len(alive))[:, None])] = -np.inf
        rows = np.arange(len(alive))
        partners, best = near[rows, scores.argmax(axis=1)], scores.max(axis=1)
        stays = best >= least_score
        if not stays.any():
            return
        mutual = np.flatnonzero(stays & (partners[partners] == rows) & (rows < partners))
        first = mutual if len(mutual) else best.argmax()[None]  # Rounding can leave no two that agree.
        pairs = np.sort(alive[np.column_stack([first, partners[first]])]).tolist()
        accepted = judge([(members[a], members[b]) for a, b in pairs])
        refused.update(map(tuple, compress(pairs, ~accepted)))

        stays[first[accepted]] = stays[partners[first[accepted]]] = False
        merged = [np.concatenate([members[a], members[b]]) for a, b in compress(pairs, accepted)]
        for (a, b), score in zip(compress(pairs, accepted), best[first[accepted]], strict=True):
            yield int(members[a][0]), int(members[b][0]), float(score)
            members[a] = members[b] = np.empty(0, int)
        means = np.vstack([means[stays], *(templates[each].mean(axis=0) for each in merged)])
        alive = np.concatenate([alive[stays], len(members) + np.arange(len(merged))])
        members += merged


def _nearest(means: Array, n_threads: int | None) -> tuple[Array, Array]:
    """By dot product, each row itself included. One more entry gives all the norm 1, so that distance ranks by that."""
    squares = np.einsum("ij,ij->i", means, means)[:, None]
    queries, targets = np.hstack([means, 0 * squares]), np.hstack([means, np.sqrt(np.maximum(1 - squares, 0))])
    found = nearest_neighbors(queries, targets, min(_CANDIDATES + 1, len(means)), n_threads=n_threads)
    return found.indices, (squares + 1 - found.distances**2) / 2
