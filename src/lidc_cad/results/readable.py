"""The page and the table of an experiment's readable tree."""

import numpy as np
import pandas as pd

from lidc_cad.core.dataset import Dataset
from lidc_cad.evaluation.cut_stability import cut_stability
from lidc_cad.evaluation.training_set import TrainingSet, feature_tables
from lidc_cad.features.plain_names import plain_name
from lidc_cad.models.tree import Tree
from lidc_cad.reporting.readable_tree import TYPICAL, Outline, cuts_table, readable_figure
from lidc_cad.reporting.writer import ResultWriter
from lidc_cad.results.experiment import StoredExperiment


def readable(dataset: Dataset, stored: StoredExperiment, seed: int, writer: ResultWriter) -> None:
    """Show the saved tree itself, which was fitted on the whole cohort."""
    experiment, fits = stored.settings, stored.fits
    data = stored.training_set(feature_tables(dataset, experiment, experiment.mask))
    model = next(each.name for each in experiment.models if each.type == "readable")
    tree, nodules = fits.saved_trees[model], stored.training_nodules
    names = [plain_name(name, dataset.modality == "ct") for name in data.feature_names]
    is_in_mm = nodules["pixel_spacing"].notna().all()
    outlines = {
        leaf: [_outline(dataset, nodules.iloc[row], is_in_mm) for row in rows]
        for leaf, rows in _typical(tree, data).items()
    }
    unit = "mm" if is_in_mm else "pixels"
    writer.figure("readable_tree", readable_figure, tree, names, data.scale, outlines, unit)
    rows = cut_stability(tree, fits.resampled_trees, data.nodules.X)
    writer.table(
        "readable_cuts",
        cuts_table(rows, data.feature_names, names, model, len(fits.resampled_trees)),
    )


def _typical(tree: Tree, data: TrainingSet) -> dict[int, pd.Index]:
    """Return each leaf's nodules nearest to its middle, in the features that the tree uses."""
    used = np.unique(tree.feature[tree.feature >= 0])
    ranks = pd.DataFrame(data.nodules.X[:, used]).rank()
    return {
        int(str(leaf)): (own - own.median()).abs().sum(axis=1).nsmallest(TYPICAL).index
        for leaf, own in ranks.groupby(tree.leaves(data.nodules.X))
    }


def _outline(dataset: Dataset, nodule: pd.Series, is_in_mm: bool) -> Outline:
    z = dataset.annotations.set_index("annotation_id")["z"][nodule["annotation_id"]]
    contours = dataset.contours[nodule["annotation_id"]]
    nearest = min((each.z for each in contours), key=lambda own: abs(own - z))
    side = nodule["pixel_spacing"] if is_in_mm else 1
    return [
        each.points[:, ::-1] * side for each in contours if each.z == nearest and each.inclusion
    ]
