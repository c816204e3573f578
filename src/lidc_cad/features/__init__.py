"""The paper's 63 image features. Start from `lidc_cad.features.measure.measure`."""

# Each is a module here with a function `features(region)`. Named, not imported, so that checking
# a config does not load numba.
FAMILIES = ("size", "shape", "intensity", "glcm", "gabor", "mrf")
