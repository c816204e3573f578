"""What `import lidc_cad` offers: `load`, in `cohort`, and `predict`, in `predicting`."""
