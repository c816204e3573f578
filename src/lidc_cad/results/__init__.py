"""A results folder: how its files are named, and reading back what earlier steps and runs wrote."""
