"""Any data set that a sheet describes. Start from `reader.read_sheet`."""
