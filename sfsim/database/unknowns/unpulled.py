"""The standard objects that exist in the org that was pulled, but whose records the pull did not read.

There are some two thousand. Giving each an Unknown would mean loading them all from the catalogue whenever
the org is opened. So the org keeps only their names, and the Unknown is made when a query reaches one.
"""

from collections.abc import Iterable

from sfsim.database.row_behaviour import row_behaviour_of
from sfsim.database.unknowns.reaching import reach
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import always_left_out
from sfsim.soql.plan import Use
from sfsim.store.states import Present, StateTable
from sfsim.store.store import Store

UNPULLED = StateTable[Present]("unpulled objects")


def is_derived(sobject: SObjectType) -> bool:
    """Whether sfsim works its rows out from other rows, or from the schema."""
    behaviour = row_behaviour_of(sobject)
    return bool(behaviour.view or behaviour.rows_on_demand)


def note_unpulled(store: Store, uses: Iterable[Use]) -> None:
    if len(unpulled := store.state(UNPULLED)):
        for use in uses:
            if use.sobject.name in unpulled and not is_derived(use.sobject):
                reach(store, always_left_out("unpulled", f"{use.sobject.name} records"))
