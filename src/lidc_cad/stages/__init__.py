"""One module for each Snakemake rule. Its `run` reads files, calls the package and writes files."""
