"""scikit-learn estimators that learn from ratings or from distributions of ratings."""

from lidc_cad.models.belief_tree import BeliefTreeClassifier
from lidc_cad.models.c45 import C45Classifier
from lidc_cad.models.prior import PriorClassifier

__all__ = ["BeliefTreeClassifier", "C45Classifier", "PriorClassifier"]
