"""Features in a radiologist's words."""

from collections.abc import Sequence
from typing import NamedTuple

_HU, _PERCENT, _PIXELS = "HU", "%", "pixels"


class PlainName(NamedTuple):
    words: str
    unit: str = ""

    def amount(self, value: float, digits: int = 3) -> str:
        """Write a value with its unit, such as "12 mm" or "5%"."""
        rounded = float(f"{value * 100 if self.unit == _PERCENT else value:.{digits}g}")
        gap = "" if self.unit in ("", _PERCENT) else " "
        return f"{rounded:,.12g}{gap}{self.unit}"


_FAMILIAR = {
    "size_area": ("area", _PIXELS),
    "size_perimeter": ("perimeter", _PIXELS),
    "size_equivalent_diameter": ("mean diameter", _PIXELS),
    "size_major_axis": ("long axis", _PIXELS),
    "size_minor_axis": ("short axis", _PIXELS),
    "shape_circularity": ("circularity", ""),
    "shape_elongation": ("elongation", ""),
    "shape_roughness": ("roughness of the margin", ""),
    "intensity_mean": ("mean density on its largest slice", _HU),
    "intensity_max": ("highest density on its largest slice", _HU),
    "intensity_sd": ("SD of density", _HU),
    "mm_area": ("area", "mm²"),
    "mm_perimeter": ("perimeter", "mm"),
    "mm_equivalent_diameter": ("mean diameter", "mm"),
    "mm_longest_diameter": ("longest diameter", "mm"),
    "mm_major_axis": ("long axis", "mm"),
    "mm_minor_axis": ("short axis", "mm"),
    "size3d_volume": ("volume", "mm³"),
    "size3d_max_diameter": ("longest diameter in 3D", "mm"),
    "size3d_height": ("height", "mm"),
    "shape3d_sphericity": ("sphericity", ""),
    "intensity3d_mean": ("mean density", _HU),
    "intensity3d_median": ("median density", _HU),
    "intensity3d_max": ("highest density", _HU),
    "margin_gradient": ("sharpness of the margin", "HU/mm"),
    "margin_contrast": ("contrast with its surroundings", _HU),
    "margin_spike_share": ("share in spicules", _PERCENT),
    "margin_concavity": ("indented share", _PERCENT),
    "density_ground_glass_share": ("ground-glass share", _PERCENT),
    "density_solid_share": ("solid share", _PERCENT),
    "density_calcified_share": ("calcified share", _PERCENT),
    "density_core_calcified_share": ("calcified share of the core", _PERCENT),
    "density_solid_volume": ("solid volume", "mm³"),
    "density_mass": ("mass", "mg"),
    "density_core_mean": ("density of the core", _HU),
    "density_peak": ("peak density", _HU),
    "context_near_tissue_share": ("contact with vessels or wall", _PERCENT),
}
_FAMILIES = {
    **dict.fromkeys(("glcm", "gabor", "mrf"), "texture"),
    **dict.fromkeys(("size", "mm", "size3d"), "size"),
    "shape3d": "shape",
    "intensity3d": "intensity",
    "context": "surroundings",
}


def plain_name(feature: str, is_ct: bool = True) -> PlainName:
    """Name a familiar feature with its unit, and any other by its kind and its column."""
    column, _, region = feature.partition("@")
    family, _, rest = column.partition("_")
    if column in _FAMILIAR:
        words, unit = _FAMILIAR[column]
        words += f" ({region})" * bool(region)
        is_z_score = unit == _HU and not is_ct
        return PlainName(
            *((words.replace("density", "intensity"), "SD") if is_z_score else (words, unit))
        )
    if family == "own":
        return PlainName(rest)
    return PlainName(f"{_FAMILIES.get(family, family)} ({feature})")


def are_familiar(features: Sequence[str]) -> list[bool]:
    """Mark those that a radiologist knows. Sizes in pixels count only if none is in millimetres."""
    units = [_FAMILIAR.get(name.partition("@")[0], ("", None))[1] for name in features]
    is_in_mm = any(name.startswith(("mm_", "size3d_")) for name in features)
    return [unit is not None and not (unit == _PIXELS and is_in_mm) for unit in units]
