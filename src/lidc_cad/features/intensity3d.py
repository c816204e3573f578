"""IBSI's statistics of the nodule's intensities."""

import numpy as np

from lidc_cad.features.region_3d import Region3D, ratio

_QUANTILES = np.array([0, 0.1, 0.25, 0.5, 0.75, 0.9, 1])


def features(region: Region3D) -> dict[str, float]:
    values, n = np.sort(region.values), len(region.values)
    centred = values - (mean := values.sum() / n)
    squares = centred * centred
    variance = squares.sum() / n
    # The same as np.percentile, at a tenth of its cost.
    lowest, p10, p25, median, p75, p90, highest = np.interp(
        _QUANTILES * (n - 1), np.arange(n), values
    ).tolist()
    return {
        "mean": mean,
        "variance": variance,
        "skewness": ratio(squares @ centred / n, variance**1.5),
        "kurtosis": ratio(squares @ squares / n, variance**2, undefined=3) - 3,
        "min": lowest,
        "p10": p10,
        "median": median,
        "p90": p90,
        "max": highest,
        "interquartile_range": p75 - p25,
        "mean_absolute_deviation": np.abs(centred).sum() / n,
    }
