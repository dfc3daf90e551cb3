"""Finding the row of a component that code names as text, such as a static resource."""

from sfsim.schema.namespaces import split_component
from sfsim.store.store import Store
from sfsim.store.table import Row


def component_row(store: Store, sobject: str, column: str, name: str, package: str = "") -> Row | None:
    """Find the row. A name without a prefix is looked for in `package` first, and then in the org's own."""
    prefix, local = split_component(name)
    own = store.schema.namespace.lower()
    rows = store.table(sobject).where(column, local, folded=True)
    by_namespace = {row.get("NamespacePrefix", own).lower(): row for row in reversed(rows)}
    if prefix:
        return by_namespace.get(prefix.lower())
    return by_namespace.get(package.lower()) or by_namespace.get(own)
