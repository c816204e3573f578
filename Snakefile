include: "workflow/Snakefile"


# Snakemake takes no default target from an included file.
rule default:
    """The same as `all`."""
    input:
        rules.all.input,
