"""The names of the tournament's classes of model. `lidc_cad.models.candidates` builds them."""

PAPER_CLASSES = ("lda", "qda", "pda", "logistic", "mlp", "svm", "cart", "knn")
BELIEF_CLASSES = ("bdt", "forest")
MIXED = "mixed"  # the ensemble of each round's best of all classes
REFERENCE = "logistic"  # the class that the others are tested against
