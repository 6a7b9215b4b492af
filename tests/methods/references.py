"""The methods written here, as their definitions read and with no thought for speed."""

import itertools

import numpy as np
from scipy.spatial.distance import cdist


def labels_of(groups, count):
    labels = np.full(count, -1)
    for label, group in enumerate(groups):
        labels[list(group)] = label
    return labels


def fuzzy(points, centres, fuzzifier, iterations, noise_distance=np.inf):
    def memberships():
        shares = cdist(points, centres) ** (-2 / (fuzzifier - 1))
        return shares / (shares.sum(axis=1, keepdims=True) + noise_distance ** (-2 / (fuzzifier - 1)))

    for _ in range(iterations):
        weights = memberships() ** fuzzifier
        centres = weights.T @ points / weights.sum(axis=0)[:, None]
    return centres, memberships()


def qt(lengths, diameter, least):
    def candidate(seed):
        members = [seed]
        while others := [(lengths[row, members].max(), row) for row in free if row not in members]:
            width, row = min(others)
            if width > diameter:
                break
            members.append(row)
        return members

    free, groups = list(range(len(lengths))), []
    while free and len(best := max(map(candidate, free), key=len)) >= least:
        groups.append(best)
        free = [row for row in free if row not in best]
    return labels_of(groups, len(lengths))


def diana(lengths, clusters):
    groups = [list(range(len(lengths)))]
    while len(groups) < clusters:
        rest, leavers = max(groups, key=lambda group: lengths[np.ix_(group, group)].max()), []
        while len(rest) > 1:
            to_leavers = lengths[np.ix_(rest, leavers)].mean(axis=1) if leavers else 0
            gains = lengths[np.ix_(rest, rest)].sum(axis=1) / (len(rest) - 1) - to_leavers
            if gains.max() <= 0:
                break
            leavers.append(rest.pop(gains.argmax()))
        groups.append(leavers)
    return labels_of(groups, len(lengths))


def cure(points, clusters, count, shrink):
    def representatives(group):
        own, mean = points[group], points[group].mean(axis=0)
        chosen = [own[cdist([mean], own).argmax()]]
        while len(chosen) < min(count, len(group)):
            chosen.append(own[cdist(chosen, own).min(axis=0).argmax()])
        return np.array(chosen) + shrink * (mean - chosen)

    groups = [[row] for row in range(len(points))]
    while len(groups) > clusters:
        places = [representatives(group) for group in groups]
        pairs = itertools.combinations(range(len(groups)), 2)
        first, second = min(pairs, key=lambda pair: cdist(places[pair[0]], places[pair[1]]).min())
        groups[first] += groups.pop(second)
    return labels_of(groups, len(points))


def normalised_cut(weights, first):
    crossing = weights[np.ix_(first, ~first)].sum()
    return crossing / weights[first].sum() + crossing / weights[~first].sum()
