"""The nine characteristics that LIDC's radiologists rate."""

from lidc_cad.core.scale import Scale


def _one_to_five(name: str, meaning: str) -> Scale:
    return Scale(name, (1, 2, 3, 4, 5), low=(1, 2), high=(4, 5), meaning=meaning)


def _categories(name: str, *kinds: str) -> Scale:
    meaning = ", ".join(f"{level} {kind}" for level, kind in enumerate(kinds, start=1))
    return Scale(name, tuple(range(1, len(kinds) + 1)), ordered=False, meaning=meaning)


MALIGNANCY = _one_to_five("malignancy", "1 highly unlikely, to 5 highly suspicious")
SCALES = {
    scale.name: scale
    for scale in (
        _one_to_five("subtlety", "1 extremely subtle, to 5 obvious"),
        _categories("internal_structure", "soft tissue", "fluid", "fat", "air"),
        _categories(
            "calcification", "popcorn", "laminated", "solid", "non-central", "central", "absent"
        ),
        _one_to_five("sphericity", "1 linear, to 5 round"),
        _one_to_five("margin", "1 poorly defined, to 5 sharp"),
        _one_to_five("lobulation", "1 none, to 5 marked"),
        _one_to_five("spiculation", "1 none, to 5 marked"),
        _one_to_five("texture", "1 ground glass, to 5 solid"),
        MALIGNANCY,
    )
}
# How the XML and pylidc spell each.
LIDC_NAMES = {name: name.replace("_structure", "Structure") for name in SCALES}
