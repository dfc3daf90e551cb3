"""A package's feature parameters, which tell its maker's org and its code about each other."""

from typing import NotRequired, TypedDict

from sfsim.store.states import StateTable


class FeatureParameter(TypedDict):
    text: NotRequired[str]  # the value as metadata writes it


FEATURE_PARAMETERS = StateTable[FeatureParameter]("feature parameters")  # by lower-cased name
