"""Saved models, and their predictions on a new scan."""
