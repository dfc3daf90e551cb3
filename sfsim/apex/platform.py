"""The names that real Salesforce has.

They let the compiler tell a misspelling from valid Apex that sfsim lacks.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files

from sfsim.apex.types import type_key
from sfsim.schema.assumptions import likely_typo

_NAMESPACE = re.compile(r"(?!.*__)[a-z]\w{0,14}", re.ASCII)


@cache
def _names(section: str) -> dict[str, list[str]]:
    text = files(__package__).joinpath("names", f"{section}.toml").read_text(encoding="utf-8")
    return {key.lower(): names.lower().split() for key, names in tomllib.loads(text).items()}


@cache
def _types() -> frozenset[str]:
    return frozenset([*_names("types")["types"], *_names("members")])


def is_namespace(name: str) -> bool:
    key = name.lower()
    return key in _names("types")["namespaces"] or any(each.startswith(f"{key}.") for each in _types())


def has_type(name: str) -> bool:
    key = type_key(name)
    return not _types().isdisjoint((key, f"schema.{key}")) or is_unlisted(key)


def is_unlisted(name: str) -> bool:
    """Whether the type is in a namespace whose types and members sfsim has no list of."""
    namespace, dot, _ = type_key(name).partition(".")
    return bool(dot) and namespace in _names("types")["namespaces"]


def is_reserved(name: str) -> bool:
    return name.lower() in _names("words")["reserved"]


def mistyped_annotation(name: str) -> str | None:
    """The annotation that this name is probably a typo of, if any.

    Released code shows that Salesforce ignores unknown annotations, so a mistyped one silently does nothing.
    """
    known = _names("words")["annotations"]
    meant = None if name.lower() in known else likely_typo(name, known)
    return None if meant == "suppresswarnings" else meant  # That one has no effect on a run.


def has_variable(owner: str, name: str) -> bool:
    return name.lower() in _names("members").get(type_key(owner), ())


def overloads(owner: str, name: str) -> list[list[str]]:
    """The parameter types of a method or of `new`, in lower case and without namespaces or type arguments."""
    start = f"{name.lower()}("
    members = _names("members").get(type_key(owner), ())
    return [re.findall(r"\w+", member)[1:] for member in members if member.startswith(start)]


def may_be_packaged(name: str) -> bool:
    """Whether `a.b` can be a class of a managed package."""
    namespace, dot, _ = name.lower().partition(".")
    return bool(dot and _NAMESPACE.fullmatch(namespace))
