"""A sheet's tables of features, from what was measured."""

from collections.abc import Collection, Mapping
from functools import partial

import numpy as np
import pandas as pd

from lidc_cad.datasets.sheet.cache import Cache
from lidc_cad.datasets.sheet.measuring import features_of
from lidc_cad.datasets.sheet.stored import StoredSheet
from lidc_cad.features import ALL_FAMILIES, FAMILIES_3D, PANEL_REGIONS
from lidc_cad.features.region_3d import REACH
from lidc_cad.features.regions import on_region
from lidc_cad.runtime.processes import in_processes


def feature_table(
    cache: Cache, keys: Mapping[str, str], families: Collection[str], part: str = "features"
) -> pd.DataFrame:
    """Gather these families from one `part` of each file. `keys` has the file of each id."""
    first = cache.get(next(iter(keys.values())))[part]
    names = [name for name in first if name.partition("_")[0] in families]
    values = np.empty((len(keys), len(names)), np.float32)
    for row, key in enumerate(keys.values()):
        features = cache.get(key)[part]
        values[row] = [features[name] for name in names]
    column = "annotation_id" if part == "features" else "nodule_id"
    return pd.DataFrame(values, list(keys), names).reset_index(names=column)


def panel_table(dataset: StoredSheet, region: str, threads: int) -> pd.DataFrame:
    """Measure a region that all of a nodule's readers make up, unless that has been done."""
    cache, keys = Cache(dataset.work / "panels"), {}
    new: dict[str, dict[str, pd.DataFrame]] = {}  # by scan, and then by key
    for nodule, own in dataset.annotations.groupby("nodule_id", sort=False):
        members = map(dataset.keys.__getitem__, own["annotation_id"])
        keys[nodule] = Cache.key(*zip(own["reader"], members, strict=True))
        if not cache.get(keys[nodule]):
            new.setdefault(own["series_uid"].iloc[0], {})[keys[nodule]] = own
    tasks = [partial(_measure_panels, dataset, each, cache) for each in new.values()]
    in_processes(tasks, threads, "measuring")
    cache.keep_only(set(keys.values()))
    return feature_table(cache, keys, FAMILIES_3D, region)


def _measure_panels(
    dataset: StoredSheet, nodules: Mapping[str, pd.DataFrame], cache: Cache
) -> None:
    for key, annotations in nodules.items():
        alone = dataset.measured(annotations["annotation_id"].iloc[0])
        if len(annotations) == 1:
            cache.put(key, dict.fromkeys(PANEL_REGIONS, alone["features"]))
            continue
        patch = dataset.crop(annotations, REACH)
        measured = {name.partition("_")[0] for name in alone["features"]}
        families = [name for name in ALL_FAMILIES if name in FAMILIES_3D and name in measured]
        cache.put(
            key,
            {region: features_of(on_region(patch, region), families) for region in PANEL_REGIONS},
        )
