"""IBSI's statistics of the nodule's Hounsfield units."""

import numpy as np

from lidc_cad.features.solid import Solid, ratio


def features(solid: Solid) -> dict[str, float]:
    values = solid.values
    centred = values - values.mean()
    variance = np.mean(centred**2)
    lowest, p10, p25, median, p75, p90, highest = np.percentile(
        values, [0, 10, 25, 50, 75, 90, 100]
    )
    return {
        "mean": values.mean(),
        "variance": variance,
        "skewness": ratio(np.mean(centred**2 * centred), variance**1.5),
        "kurtosis": ratio(np.mean((centred**2) ** 2), variance**2, undefined=3) - 3,
        "min": lowest,
        "p10": p10,
        "median": median,
        "p90": p90,
        "max": highest,
        "interquartile_range": p75 - p25,
        "mean_absolute_deviation": np.abs(centred).mean(),
    }
