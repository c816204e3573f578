"""The settings of one experiment."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from lidc_cad.core.names import LIDC
from lidc_cad.core.scale import OUTCOME, Scale
from lidc_cad.core.spelling import same_form
from lidc_cad.features import FAMILIES, MASKS, ONE_READER, OWN, unmet_need
from lidc_cad.settings.base import Families, Region, check_unique
from lidc_cad.settings.cohort import (
    CohortSettings,
    Source,
    find_rating,
    modality_of,
    name_of,
    targets_of,
)
from lidc_cad.settings.model_types import MODEL_TYPES
from lidc_cad.settings.models import INHERITED, SECTIONS, Correlation, Label, Model, Threes
from lidc_cad.settings.values import Whole, listed

if TYPE_CHECKING:
    Mask = str
else:
    Mask = Literal[MASKS]
Report = Literal[
    "leaderboard", "uncertainty", "diagnosis_statistics", "learning_curve", "agreement", "stability"
]


class Experiment(CohortSettings):
    """The settings of one experiment. config/README.md explains each.

    The defaults are the paper's, except that patients are kept on one side of each split.
    """

    mask: Mask = "with_outline"
    region: Region = ONE_READER
    feature_table: str | None = None
    features: Families = Field(default=[*FAMILIES], validate_default=True)
    label: Label | None = None
    threes: Threes = "drop"
    min_stability: Correlation | None = None
    max_correlation: Correlation | None = None
    models: list[Model] = Field(default=["tdt", "tdt_annotations", "bdt"], validate_default=True)
    sharpen: float | None = Field(default=None, gt=1, le=100)
    split: Literal["patient", "nodule"] = "patient"
    validation: Annotated[float, Field(ge=0, le=0.5)] | Literal["locked"] = 0.1
    test_on: Source | None = None
    folds: Whole = Field(default=10, ge=2, le=1000)
    repeats: Whole = Field(default=20, ge=1, le=1000)
    reports: Annotated[list[Report], BeforeValidator(listed)] = Field(default=[])
    coverage: float = Field(default=0.9, gt=0, lt=1)

    @field_validator("features")
    @classmethod
    def _with_own_table(cls, families: list[str], info: ValidationInfo) -> list[str]:
        return list(dict.fromkeys([*families, OWN] if info.data.get("feature_table") else families))

    @field_validator("models", mode="before")
    @classmethod
    def _spell_out(cls, models: Any, info: ValidationInfo) -> Any:
        """Turn each entry of `models` into a full map of settings.

        `bdt` is short for `{type: bdt, name: bdt}`, with the experiment's features.
        """
        entries = [{"type": m} if isinstance(m, str) else m for m in listed(models) or ()]
        if not all(isinstance(entry, Mapping) and "type" in entry for entry in entries):
            raise ValueError("each model is a type, such as bdt, or a map with a `type` key")
        shared = {key: info.data[key] for key in INHERITED if key in info.data}
        return [{"name": entry["type"], **shared, **entry} for entry in entries]

    @field_validator("models")
    @classmethod
    def _with_baseline(cls, models: list[Model]) -> list[Model]:
        others = [model for model in models if model.type != "prior"]
        if not others:
            raise ValueError("list at least one model besides prior")
        complete: list[Model] = [SECTIONS["prior"](type="prior", name="prior"), *others]
        check_unique(model.name for model in complete)
        return complete

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        is_ordered = self.scale.ordered
        for model in self.models:
            if OWN in model.features and not self.feature_table:
                raise ValueError(f"the features {OWN!r} need `feature_table`")
            kinds = {model.type}.union(*(getattr(m, "members", ()) for _, m in model.candidates()))
            for kind in (k for k in sorted(kinds) if MODEL_TYPES[k].needs_order and not is_ordered):
                raise ValueError(f"{self.rating} is unordered, so {model.name} cannot use {kind}")
            if not is_ordered and model.label in ("median", "mean", "binary"):
                raise ValueError(f"{self.rating} is unordered, so it has no {model.label} label")
        if self.hold_out.conditions and self.validation == "locked":
            raise ValueError("`hold_out` and `validation: locked` both choose who is held out")
        for region in {self.region, *(model.region for model in self.models)} - {ONE_READER}:
            if region not in self.regions_3d:
                raise ValueError(f"`region: {region}` has no effect without a model of 3D features")
        if any(map(_has_outcome, self.sources)):  # its table has a row for each of these
            check_unique([*(model.name for model in self.models), "readers", "size"])
        check_unique([*(model.name for model in self.models), *filter(None, [self.sharpened_name])])
        scores_nodules = self.lead_model.type != "tdt_annotations"
        needs = {
            "leaderboard": ("a lead model other than tdt_annotations", scores_nodules),
            "uncertainty": (
                "an ordered rating by readers, and a lead model other than tdt_annotations",
                is_ordered and scores_nodules and self.rating != OUTCOME,
            ),
            "diagnosis_statistics": (
                "LIDC, and `rating: malignancy`",
                self.predicts_lidc_malignancy,
            ),
            "agreement": ("a rating, not the outcome", self.rating != OUTCOME),
            "learning_curve": (
                "an active model and an ordered rating",
                is_ordered and self.first("active"),
            ),
        }
        for report, (need, is_met) in needs.items():
            if report in self.reports and not is_met:
                raise ValueError(f"the report {report} needs {need}")
        return self

    @model_validator(mode="after")
    def _fits_its_data(self) -> Self:
        name, modality = self.dataset_name, modality_of(self.dataset)
        for family in (each for model in self.models for each in model.features if each != OWN):
            if need := unmet_need(family, modality):
                raise ValueError(f"the {family} features need {need}, but {name} is {modality}")
        if self.dataset != LIDC and self.mask != MASKS[0]:
            raise ValueError(f"only LIDC's outlines have a drawn line, so {name} takes no `mask`")
        if self.test_on is None:
            return self
        other = name_of(self.test_on)
        if other == name:
            raise ValueError(f"test_on must be another data set than {name}")
        if modality_of(self.test_on) != modality:
            raise ValueError(
                f"test_on: models trained on the modality {modality} cannot be tested on {other}, "
                f"which is {modality_of(self.test_on)}"
            )
        theirs, ours = self.external_scale, self.scale
        if theirs and ours.name != OUTCOME and _form(theirs) != _form(ours):
            raise ValueError(
                f"test_on: {ours.name} must have one scale, but it is ({ours.meaning}) in {name} "
                f"and ({theirs.meaning}) in {other}"
            )
        if not theirs and not (_has_outcome(self.test_on) and ours.ordered):
            raise ValueError(
                f"test_on: {other} has no rating {ours.name}, nor an outcome to set an ordered "
                "rating against. A rating's `column` can give it another title"
            )
        return self

    @property
    def sources(self) -> list[Source]:
        """The data set, and any that it is tested on."""
        return [self.dataset, *filter(None, [self.test_on])]

    @property
    def external_scale(self) -> Scale | None:
        """The same rating in the data set of `test_on`, if that has it."""
        name = self.test_on and find_rating(self.test_on, self.rating)
        return targets_of(self.test_on)[name] if self.test_on and name else None

    def first(self, *types: str) -> Model | None:
        return next((model for model in self.models if model.type in types), None)

    @property
    def lead_model(self) -> Model:
        """The model that figures and reports show: `best`, the first belief tree, or the first."""
        best = next((model for model in self.models if model.name == "best"), None)
        return best or self.first("bdt") or self.models[1]

    @property
    def has_fixed_validation(self) -> bool:
        """Whether the same patients are held out in every repeat."""
        return self.validation == "locked" or bool(self.hold_out.conditions)

    @property
    def nodule_models(self) -> list[str]:
        """The names under which nodules are predicted."""
        names = [model.name for model in self.models if model.type != "tdt_annotations"]
        return names + (
            [self.sharpened_name] if self.sharpened_name and self.lead_model.name in names else []
        )

    @property
    def lead_nodule_model(self) -> str:
        """The lead model or, if that predicts annotations, the first that predicts nodules."""
        names = self.nodule_models
        return self.lead_model.name if self.lead_model.name in names else names[:2][-1]

    @property
    def sharpened_name(self) -> str | None:
        return f"{self.lead_model.name}_sharpened" if self.sharpen else None

    @property
    def regions_3d(self) -> list[str]:
        return sorted({model.region for model in self.models if model.is_3d})

    @property
    def own_files(self) -> dict[str, Path]:
        table = self.feature_table and Path(self.feature_table).expanduser()
        files = {
            "cohort": self.patient_file,
            "hold_out.patients": self.hold_out.patient_file,
            "feature_table": table,
        }
        return {key: path for key, path in files.items() if path}

    @property
    def is_auditable(self) -> bool:
        """Whether it asks the paper's question of the paper's two trees."""
        trees = {model.name for model in self.models if model.name == model.type}
        return self.predicts_lidc_malignancy and trees >= {"tdt", "bdt"}

    @property
    def extras(self) -> set[str]:
        """The results that not every experiment has: its `reports`, and those that follow."""
        has_trees = any(model.is_tree for model in self.models)
        implied = {
            "trees": has_trees,
            "readable": self.first("readable"),
            "tuning": any(model.tune for model in self.models),
            "leaf_example": has_trees and self.dataset == LIDC,
            "diagnosis": self.predicts_lidc_malignancy,
            "outcome": self.scale.ordered and any(map(_has_outcome, self.sources)),
            "external": self.external_scale is not None,
            "shift": self.test_on is not None,
            "stability": any(model.filters_features for model in self.models),
        }
        return {*self.reports, *filter(implied.__getitem__, implied)}

    def switched(self, key: str) -> Self:
        """Return this experiment with the other `split` or `mask`, for the audit."""
        first, second = get_args(type(self).model_fields[key].annotation)
        return self.model_copy(update={key: second if getattr(self, key) == first else first})


def _has_outcome(source: Source) -> bool:
    return OUTCOME in targets_of(source)


def _form(scale: Scale) -> tuple[list[str], bool]:
    return list(map(same_form, scale.labels)), scale.ordered
