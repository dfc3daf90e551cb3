"""The org features that a project needs, going by its settings and by the fields that it uses."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from sfsim.errors import InputError
from sfsim.project.components import META, Component, Components
from sfsim.project.nodes import Node
from sfsim.project.project import Project
from sfsim.project.source_files import SourceFile
from sfsim.project.tree import SCRATCH_ORG
from sfsim.schema.features import OWN_NAMES, PERSON_ACCOUNT, Country, Feature, features_shown_by

_SETTINGS_FILES = {
    f"{name.lower()}.settings": f"{name}Settings" for name in ("Account", "Address", "Currency")
}
_SETTINGS = {
    "enableMultiCurrency": Feature.MULTI_CURRENCY,
    "enableRelateContactToMultipleAccounts": Feature.CONTACTS_TO_MULTIPLE_ACCOUNTS,
}
_SCRATCH_FEATURES = {
    "personaccounts": Feature.PERSON_ACCOUNTS,
    "multicurrency": Feature.MULTI_CURRENCY,
    "stateandcountrypicklist": Feature.STATE_COUNTRY_CODES,
    "contactstomultipleaccounts": Feature.CONTACTS_TO_MULTIPLE_ACCOUNTS,
}
_HINTS = ("__pc", "person", "currency", "conversionrate", "statecode", "countrycode", "accountcontactrel")
_OWN_NAME = "|".join(OWN_NAMES.values())
_COMMENT_OR_TEXT = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\"""", re.DOTALL
)
_RECORD_TYPE = r"(?:Account|Contact|Lead|Opportunity|User|RecordType|\w+__c)"
# Code that runs in orgs with and without a feature names its fields only in strings, but may have a variable
# of the same name. So a name counts only in a query, a record's constructor, or a record variable's member.
_QUERY_OR_CONSTRUCTOR = re.compile(rf"\[\s*SELECT\b[^\[\]]*|\bnew\s+{_RECORD_TYPE}\s*\([^;]*", re.IGNORECASE)
_IN_QUERY = re.compile(rf":\s*[\w.]+|\b({_OWN_NAME})\b", re.IGNORECASE)
_ASSIGNED = re.compile(rf"[(,]\s*({_OWN_NAME})\s*=(?!=)", re.IGNORECASE)
_RECORD_VARIABLE = re.compile(rf"\b({_RECORD_TYPE})\s+(\w+)\s*[=;:,)]", re.IGNORECASE)
_MEMBER = re.compile(rf"(\.?\b\w+)\.({_OWN_NAME})\b(?!\s*\()", re.IGNORECASE)
_Evidence = Iterator[tuple[Feature, object]]  # each with the path of the file that shows it


def read_features(components: Components, project: Project) -> None:
    found: list[tuple[Feature, object]] = []
    for path, file in components.files.items():
        if root := _SETTINGS_FILES.get(path.name.lower().removesuffix(META)):
            with project.problems.noted():
                found += [
                    (each, path)
                    for each in _read_settings(Node.parse(file, root, project.namespace), project)
                ]
        elif path.name == SCRATCH_ORG.name and not file.is_dependency:
            found += _from_scratch_org(file)
    for feature, shown_by in (*found, *_from_metadata(components), *_from_code(project)):
        project.features.setdefault(feature, str(shown_by))


def _read_settings(settings: Node, project: Project) -> Iterator[Feature]:
    yield from (feature for tag, feature in _SETTINGS.items() if settings.flag(tag))
    if countries := _countries(settings):
        project.countries = countries
        yield Feature.STATE_COUNTRY_CODES


def _from_metadata(components: Components) -> _Evidence:
    for each in (*components["recordType"], *components["object"]):
        if PERSON_ACCOUNT in (each.owner, each.name):
            yield Feature.PERSON_ACCOUNTS, each.path
    for each in (*components["field"], *components["validationRule"]):
        yield from ((feature, each.path) for feature in features_shown_by(_names_in(each)))
    for path in components.files:
        if path.name.startswith(f"{PERSON_ACCOUNT}-") and ".layout" in path.name:
            yield Feature.PERSON_ACCOUNTS, path


def _names_in(part: Component) -> list[str]:
    formula = part.node.text("formula") or part.node.text("errorConditionFormula")
    return [part.owner, part.name, *re.findall(r"\w+", _COMMENT_OR_TEXT.sub(" ", formula))]


def _from_scratch_org(file: SourceFile) -> _Evidence:
    """Read the scratch org definition. sfsim needs nothing else from it, so errors are ignored."""
    with suppress(InputError, ValueError, RecursionError):
        definition = json.loads(file.read())
        if isinstance(definition, dict):
            names = re.findall(r"\w+", str(definition.get("features")).lower())
            yield from ((_SCRATCH_FEATURES[name], file.path) for name in names if name in _SCRATCH_FEATURES)
            enabled = re.findall(r'"(\w+)": true', json.dumps(definition.get("settings")))
            yield from ((_SETTINGS[name], file.path) for name in enabled if name in _SETTINGS)


def _from_code(project: Project) -> _Evidence:
    for file in project.code:
        lower = file.text.lower()
        if any(hint in lower for hint in _HINTS):
            names = _compiled_names(_COMMENT_OR_TEXT.sub(" ", file.text))
            yield from ((feature, file.path) for feature in features_shown_by(names))


def _compiled_names(code: str) -> Iterator[str]:
    for part in _QUERY_OR_CONSTRUCTOR.findall(code):
        yield from (_IN_QUERY if part.startswith("[") else _ASSIGNED).findall(part)
    if members := _MEMBER.findall(code):
        records = {name.lower() for pair in _RECORD_VARIABLE.findall(code) for name in pair}
        yield from (name for holder, name in members if holder.lower() in records or name.endswith("__pc"))


def _countries(settings: Node) -> dict[str, Country]:
    lists = settings.child("countriesAndStates")
    return {
        country.required("isoCode"): Country(
            name=_name(country),
            states={
                each.required("isoCode"): _name(each) for each in country.all("states") if each.flag("active")
            },
        )
        for country in (lists.all("countries") if lists else ())
        if country.flag("active")
    }


def _name(place: Node) -> str:
    return place.text("integrationValue") or place.required("label")
