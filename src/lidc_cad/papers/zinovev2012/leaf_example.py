"""For Table 2: what each kind of tree predicts at a leaf of the paper's example cases."""

import numpy as np

from lidc_cad import models
from lidc_cad.nodules.labels import modal_rating
from lidc_cad.papers.zinovev2012.published import LEAF_EXAMPLE


def leaf_predictions() -> list[list[float]]:
    """Fit C4.5 and the belief tree to the example, and give what each predicts."""
    X = np.zeros((len(LEAF_EXAMPLE), 1))
    c45 = models.C45Classifier().fit(X, modal_rating(LEAF_EXAMPLE) - 1)
    from_modes = np.zeros(LEAF_EXAMPLE.shape[1])
    from_modes[c45.classes_] = c45.predict_proba(X)[0]
    from_shares = models.BeliefTreeClassifier().fit(X, LEAF_EXAMPLE).predict_proba(X)[0]
    return [from_modes.tolist(), from_shares.tolist()]
