"""Rows shaded by how sure a method is of them."""

import numpy as np

from vic3d.comparison.outcome import Outcome
from vic3d.scene.colouring import Colouring, shaded


def shading_name(outcome: Outcome) -> str | None:
    """What its rows can be shaded by."""
    if outcome.fit.log_likelihoods is not None:
        return "Likelihood"
    return None if outcome.fit.memberships is None else "Confidence"


def shading_of(outcome: Outcome, rows: np.ndarray) -> Colouring:
    """A mixture's log-likelihood; or else each row's membership of its own cluster, with noise off the ramp."""
    if outcome.log_likelihoods is not None:
        values = outcome.log_likelihoods[rows]
        known = values[np.isfinite(values)]
        low, high = np.percentile(known, [2, 100]) if len(known) else (0, 0)
        return shaded("Log-likelihood", values, low, high, (f"{high:.3g}", f"{low:.3g}"))
    assert outcome.confidence is not None
    assert outcome.memberships is not None
    values = np.where(outcome.labels[rows] >= 0, outcome.confidence[rows], np.nan)
    has_noise = bool(outcome.fit.sizes[0])
    # No row can be less sure than one that is shared evenly.
    low = 1 / (outcome.memberships.shape[1] + has_noise)
    return shaded("Confidence; noise is grey" if has_noise else "Confidence", values, low, 1, ("100%", f"{low:.0%}"))
