"""The page's words for methods, parameters and scores."""

from vic3d.comparison.outcome import Outcome
from vic3d.readers.names import counted

SPACES = {"columns": "All chosen columns", "projection": "The view's axes"}

_WORDS = {
    "auto": "Automatic",
    "bic": "BIC",
    "choose_by": "Chosen by",
    "diag": "Along the axes",
    "eom": "Most stable",
    "full": "Any shape",
    "fuzzy": "Gath and Geva",
    "leaf": "Finest",
    "min_cluster_size": "Smallest cluster",
    "min_points": "Neighbours",
    "on": "Run on",
    "p": "Exponent",
    "peaks": "Field's peaks",
    "spherical": "Spheres",
    "spread": "Rows spread apart",
    "tied": "One shared shape",
}

SCORES = {
    "clusters": ("Clusters", "Clusters that have rows"),
    "noise": ("Noise", "Rows in no cluster"),
    "adjusted_rand": ("ARI", "Adjusted Rand index against the truth: 1 is the same, 0 no better than chance"),
    "normalised_mutual_information": ("NMI", "Normalised mutual information with the truth: 1 is the same"),
    "variation_of_information": ("VI", "Variation of information from the truth, in bits: 0 is the same"),
    "mean_f1": ("F1", "The mean over the true classes of the F1 of each one's best cluster: 1 is perfect"),
    "silhouette": ("Silhouette", "Higher is better, up to 1. It favours round clusters"),
    "dbcv": ("DBCV", "Higher is better, up to 1. It judges by density, whatever the shape"),
    "davies_bouldin": ("Davies-B.", "Davies-Bouldin: lower is better. It favours round clusters"),
    "calinski_harabasz": ("Calinski-H.", "Calinski-Harabasz: higher is better. It favours round clusters"),
    "seconds": ("Seconds", "How long the method took"),
}
"""For each column of the table of scores, its title and its hint."""


def worded(name: str) -> str:
    """A parameter's name, or one of its choices."""
    return _WORDS.get(name, name.replace("_", " ").capitalize())


def found_by(outcome: Outcome) -> str:
    noise = outcome.fit.sizes[0] / len(outcome.fit.labels)
    share = "" if not noise else ", under 1% noise" if noise < 0.01 else f", {noise:.0%} noise"
    return counted(outcome.fit.n_clusters, "cluster") + share
