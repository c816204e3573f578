"""The four types that everything passes through: `Scale`, `Dataset`, `Patch` and `Predictions`."""
