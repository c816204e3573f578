"""Lung-nodule research on LIDC-IDRI that learns from radiologists' disagreement."""
