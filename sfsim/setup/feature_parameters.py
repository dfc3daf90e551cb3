"""A package's feature parameters: values that pass between its code and its publisher's org."""

from typing import NotRequired, TypedDict

from sfsim.store.states import StateTable


class FeatureParameter(TypedDict):
    text: NotRequired[str]  # the value as metadata writes it


FEATURE_PARAMETERS = StateTable[FeatureParameter]("feature parameters")  # by lower-cased name
