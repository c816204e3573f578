"""The three classes that ratings and diagnoses share, as in the paper's Table 3."""

import numpy as np

from lidc_cad.nodules.labels import modal_rating

CLASSES = ("benign", "indeterminate", "malignant")
DIAGNOSED = "(diagnosed)"  # in the report, the model behind Tables 5 to 7; no user's has this name
CLASS_OF_RATING = {1: "benign", 2: "benign", 3: "indeterminate", 4: "malignant", 5: "malignant"}


def class_shares(shares: np.ndarray) -> np.ndarray:
    """Add up the ratings' shares as benign, indeterminate and malignant."""
    return shares @ np.equal.outer(np.array(list(CLASS_OF_RATING.values())), np.array(CLASSES))


def likeliest_classes(shares: np.ndarray) -> list[str]:
    """Name the class with the largest share.

    Votes of 1, 3, 4 and 5 lean malignant, though their lowest mode is benign.
    """
    return [CLASSES[mode - 1] for mode in modal_rating(class_shares(shares))]
