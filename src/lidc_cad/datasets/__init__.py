"""Readers of data sets. All that is particular to LIDC is in `lidc`."""
