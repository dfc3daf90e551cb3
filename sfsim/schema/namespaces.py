"""Namespace prefixes in API names, such as the npsp of npsp__Allocation__c.

Objects and fields are stored under their full names, so the prefix shows wherever a name does. A name without
a prefix is looked for first in the namespace of the installed package whose code wrote it, if one did, and
then in the org's own namespace, if it has one. In the org's own namespace, both spellings are the same name.
"""

import re

NAMESPACE = re.compile(r"(?!\w*__)[A-Za-z]\w{0,14}(?<!_)", re.ASCII)
_SUFFIXES = frozenset(
    [
        "c",
        "r",
        "s",
        "pc",
        "pr",
        "e",
        "b",
        "x",
        "mdt",
        "kav",
        "ka",
        "share",
        "history",
        "feed",
        "changeevent",
        "tag",
    ]
)
_TEXT_OR_NAME = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(\$(?:Label|Permission)\.)?(\w+)""", re.I)


def is_custom(name: str) -> bool:
    stem, _, suffix = name.rpartition("__")
    return bool(stem) and suffix.lower() in _SUFFIXES


def namespace_of(name: str) -> str:
    """Return the namespace prefix of an object, a field or a relationship, or ""."""
    parts = name.split("__")
    own_parts = 3 if parts[-1].lower() == "s" else 2  # a component has three, as Place__Latitude__s does
    return parts[0] if len(parts) > own_parts and is_custom(name) else ""


def local_name(name: str) -> str:
    return name.partition("__")[2] if namespace_of(name) else name


def full_name(name: str, namespace: str) -> str:
    """Add the namespace to a custom name. A standard name, or one that has a prefix, stays as it is."""
    return f"{namespace}__{name}" if namespace and is_custom(name) and not namespace_of(name) else name


def without_prefix(name: str, namespace: str) -> str:
    """Remove this namespace's prefix. Another namespace's prefix stays."""
    return local_name(name) if namespace and namespace_of(name).lower() == namespace.lower() else name


def spellings(name: str, package: str, own: str) -> tuple[str, ...]:
    """What a name can stand for, in lower case and the best first.

    `package` is the namespace of the installed package that wrote the name, and `own` is the org's.
    """
    key = name.lower()
    if not (package or own) or not is_custom(key):
        return (key,)
    if namespace_of(key):
        return key, without_prefix(key, own)
    return *(f"{each.lower()}__{key}" for each in (package, own) if each), key


def split_component(name: str) -> tuple[str, str]:
    """Split a name without a suffix, such as a label's, into its namespace and the rest."""
    namespace, _, rest = name.rpartition("__")
    return namespace, rest


def component_name(name: str, namespace: str) -> str:
    """Like `full_name`, for a name that has no suffix."""
    return f"{namespace}__{name}" if namespace and "__" not in name else name


def with_full_names(text: str, namespace: str) -> str:
    """Add the namespace to the names in a formula or a path such as Gift__r.Amount__c. Quoted text stays."""

    def qualified(match: re.Match[str]) -> str:
        variable, name = match.groups()
        if name is None:
            return match[0]
        return variable + component_name(name, namespace) if variable else full_name(name, namespace)

    return _TEXT_OR_NAME.sub(qualified, text) if namespace else text
