"""CumulusCI's unpackaged/pre folders, which its package needs. Results list any that were not deployed."""

from collections.abc import Mapping
from dataclasses import replace

from sfsim.schema.unknowns import EVERY_OBJECT, always_left_out
from sfsim.store.states import Present, StateTable
from sfsim.store.store import Store

_FOLDER = "CumulusCI folder"
_DEPLOYED_FOLDERS = StateTable[Present]("cumulusci folders")


def note_prerequisites(store: Store, are_deployed: Mapping[str, bool]) -> None:
    holder = store.schema[EVERY_OBJECT]
    unknowns = [each for each in holder.unknowns if each.kind != _FOLDER or each.name not in are_deployed]
    deployed = store.state(_DEPLOYED_FOLDERS)
    for name, is_deployed in sorted(are_deployed.items()):
        if is_deployed:
            deployed.put(name, {})
        elif name not in deployed:
            unknowns.append(always_left_out(_FOLDER, name))
    if tuple(unknowns) != holder.unknowns:
        store.schema = store.schema.with_objects([replace(holder, unknowns=tuple(unknowns))])
