"""The config, typed and checked. `workflow/schemas/config.schema.json` is generated from it."""

from lidc_cad.settings.experiment import MASKS, CohortSettings, Experiment
from lidc_cad.settings.models import Model
from lidc_cad.settings.project import Settings, load_settings

__all__ = ["MASKS", "CohortSettings", "Experiment", "Model", "Settings", "load_settings"]
