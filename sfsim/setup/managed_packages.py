"""Whether the real org has a managed package, as far as its projects and its settings show."""

from functools import lru_cache

from sfsim.database.unknowns.reaching import PACKAGE_TRIGGERS, absent_packages, reach
from sfsim.schema.catalog import Schema
from sfsim.schema.namespaces import namespace_of
from sfsim.schema.unknowns import EVERY_OBJECT, assumed
from sfsim.store.store import Store


@lru_cache(maxsize=8)
def prefixes_in(schema: Schema) -> dict[str, str]:
    """The namespaces in the names of the org's objects and fields, by their lower-case spelling."""
    names = (name for sobject in schema.own for name in (sobject.name, *sobject.by_name) if "__" in name)
    return {prefix.lower(): prefix for prefix in map(namespace_of, names) if prefix}


def is_installed(store: Store, namespace: str) -> bool:
    """If nothing shows the package, it is assumed to be absent, and the run's result says so."""
    key = namespace.lower()
    if key == store.schema.namespace.lower() or key in absent_packages(store):
        return False
    held = store.schema[EVERY_OBJECT].unknowns
    if (
        any(each.kind == PACKAGE_TRIGGERS and each.name.lower() == key for each in held)
        or store.table("ApexClass").where("NamespacePrefix", key, folded=True)
        or key in prefixes_in(store.schema)
    ):
        return True
    fix = "give an installed one as --project NAMESPACE=DIR, and name the others in absent_packages"
    reach(store, assumed("package", namespace, "not installed", fix))
    return False
