"""Splits, metrics, intervals, and the protocol that joins them."""
