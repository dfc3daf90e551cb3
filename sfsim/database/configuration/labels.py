"""Custom labels."""

from typing import TypedDict

from sfsim.schema.namespaces import split_component
from sfsim.store.states import StateTable
from sfsim.store.store import Store


class _Label(TypedDict):
    value: str


LABELS = StateTable[_Label]("labels")  # by `label_name`, in lower case


def label_name(store: Store, name: str, namespace: str = "") -> str:
    """Return a label's stored name. Only an installed package's labels have a namespace, as in npsp.Saved."""
    prefix, local = split_component(name.replace(".", "__"))
    namespace = prefix or namespace
    return local if namespace.lower() in ("", store.schema.namespace.lower()) else f"{namespace}.{local}"


def custom_label(store: Store, name: str) -> str | None:
    row = store.state(LABELS).get(label_name(store, name).lower())
    return None if row is None else row["value"]
