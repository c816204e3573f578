"""Any table with a row for each case and an outcome of two classes."""
