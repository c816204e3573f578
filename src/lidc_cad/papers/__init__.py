"""Each paper's own protocol, tables and figures."""
