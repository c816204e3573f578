"""The settings of one model. `lidc_cad.settings.model_types` lists those of each type."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, Union

from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    ValidationError,
    create_model,
    model_validator,
)

from lidc_cad.features import FAMILIES_3D, ONE_READER
from lidc_cad.settings.base import Families, Name, Region, Section, check_unique
from lidc_cad.settings.model_types import MODEL_TYPES, one_of
from lidc_cad.settings.values import Number, listed

Label = Literal["distribution", "mode", "median", "mean", "random_reader", "binary"]
Threes = Literal["drop", "low", "high"]
Correlation = Annotated[Number, Field(gt=0, le=1)]
# An experiment fills in its own value of these where a model gives none.
INHERITED = ("features", "region", "label", "threes", "min_stability", "max_correlation")

MAX_CANDIDATES, TUNING_FOLDS = 200, 5  # of `tune`


class _Model(Section):
    type: str
    name: Name
    features: Families = Field(default=["size"])
    region: Region = ONE_READER
    label: Label | None = None
    threes: Threes = "drop"
    min_stability: Correlation | None = None
    max_correlation: Correlation | None = None
    tune: dict[str, Annotated[list[JsonValue], BeforeValidator(listed), Field(min_length=1)]] = (
        Field(default={})
    )

    def candidates(self) -> Iterator[tuple[str, Self]]:
        """Yield this model with each combination of the settings in `tune`, and those in words."""
        for values in product(*self.tune.values()):
            chosen, settings = (
                dict(zip(self.tune, values, strict=True)),
                self.model_dump(exclude={"tune"}),
            )
            for key, value in chosen.items():
                if self.type == "sklearn" and key not in settings:
                    settings["params"] = (settings["params"] or {}) | {key: value}
                else:
                    settings[key] = value
            yield (
                ", ".join(f"{key}: {value}" for key, value in chosen.items()),
                type(self)(**settings),
            )

    @property
    def learnt_label(self) -> Label:
        return self.label or ("mode" if self.type.startswith("tdt") else "distribution")

    @property
    def filters_features(self) -> bool:
        return bool(self.min_stability or self.max_correlation)

    @property
    def estimator_settings(self) -> dict[str, Any]:
        return self.model_dump(exclude=set(_Model.model_fields))

    @property
    def is_3d(self) -> bool:
        return not set(self.features).isdisjoint(FAMILIES_3D)

    @property
    def is_tree(self) -> bool:
        return MODEL_TYPES[self.type].is_tree

    @model_validator(mode="after")
    def _can_be_tuned(self) -> Self:
        own = list(MODEL_TYPES[self.type].settings)
        for key in self.tune:
            if key in _Model.model_fields or (key not in own and self.type != "sklearn"):
                raise ValueError(f"tune: {key} is none of its own settings ({', '.join(own)})")
        if prod(map(len, self.tune.values())) > MAX_CANDIDATES:
            raise ValueError(f"tune has more than {MAX_CANDIDATES} combinations")
        try:
            if self.tune:
                check_unique(words for words, _ in self.candidates())
        except ValidationError as error:
            fault = error.errors()[0]
            where = "".join(f"{key} cannot be {fault['input']!r}: " for key in fault["loc"][:1])
            raise ValueError(f"tune: {where}{fault['msg'].removeprefix('Value error, ')}") from None
        return self

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.type == "sklearn":
            from lidc_cad.models.scikit_learn import build  # slow, and seldom needed

            given = self.estimator_settings
            build(given["estimator"], given["params"] or {})._validate_params()
        return self


SECTIONS = {
    name: create_model(
        name, __base__=_Model, __module__=__name__, type=one_of(name), **kind.settings
    )
    for name, kind in MODEL_TYPES.items()
}
globals().update(SECTIONS)  # so that a worker that is not forked can be sent a model
if TYPE_CHECKING:
    Model = _Model
else:
    Model = Annotated[Union[*SECTIONS.values()], Field(discriminator="type")]
