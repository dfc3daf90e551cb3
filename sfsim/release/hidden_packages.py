"""The managed packages that a project shows to be installed, and whose code the org does not have.

Their triggers share a job's limits in the real org, so each run that saves records names them as left out.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from sfsim.apex.code import ApexCode
from sfsim.database.unknowns.reaching import PACKAGE_TRIGGERS
from sfsim.schema.namespaces import NAMESPACE
from sfsim.schema.unknowns import DML_OPERATIONS, EVERY_OBJECT, Treatment, Unknown
from sfsim.setup.managed_packages import prefixes_in


def note_hidden_packages(apex: ApexCode, named: Iterable[str], supplied: Collection[str]) -> None:
    """Record the hidden packages.

    The deployed files mention those in `named`, and build those in `supplied`.
    """
    store = apex.scheduler.db.store
    holder = store.schema[EVERY_OBJECT]
    earlier = [each.name for each in holder.unknowns if each.kind == PACKAGE_TRIGGERS]
    shown = {name.lower(): name for name in (*prefixes_in(store.schema).values(), *earlier, *named)}
    modelled = (package.namespace for package in apex.packages.packages.values())
    present = {name.lower() for name in (*apex.namespaces, *modelled, *supplied)}
    hidden = [
        Unknown(PACKAGE_TRIGGERS, name, DML_OPERATIONS, treatment=Treatment.LEFT_OUT)
        for key, name in sorted(shown.items())
        if key not in present
    ]
    if [each.name for each in hidden] != earlier:
        others = [each for each in holder.unknowns if each.kind != PACKAGE_TRIGGERS]
        store.schema = store.schema.with_objects([replace(holder, unknowns=(*others, *hidden))])


def called_packages(missing: Iterable[Unknown]) -> list[str]:
    """Pick the missing names that look like namespaces.

    A class's name mixes upper and lower case, as Logger does. SBQQ and npsp do not.
    """
    names = (each.name for each in missing)
    return [name for name in names if NAMESPACE.fullmatch(name) and (name.islower() or name.isupper())]
