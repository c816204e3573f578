"""Tables and figures, built from data frames."""
