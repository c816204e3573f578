"""The config, typed and checked. `workflow/schemas/config.schema.json` is generated from it."""
