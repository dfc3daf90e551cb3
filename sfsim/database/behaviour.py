"""The one interface through which a standard object does something by itself.

An object's fields are data, in sfsim.schema.standard. If the platform also acts when its records are saved,
the object has a module in sfsim.database.objects, named after it in snake case (OpportunityLineItem has
opportunity_line_item.py). That module defines BEHAVIOUR, and the first line of its docstring is what the
manual says about the object. Nothing else lists it: it is imported when the object is first saved.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from sfsim.database.database import Database
from sfsim.database.row_behaviour import RowBehaviour, row_behaviour_of
from sfsim.database.rows import Move
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.schema.objects import SObjectType
from sfsim.store.store import Store
from sfsim.store.table import Row

if TYPE_CHECKING:  # A save calls these hooks, and hands itself to them.
    from sfsim.database.dml.change import Change
    from sfsim.database.dml.save import Save

Rule = Callable[[Database, Row, Row], RowError | None]  # takes the new row and the old one
Hook = Callable[["Save"], None]


@dataclass(frozen=True)
class Behaviour(RowBehaviour):
    """Each part is optional. The hooks stand in the order in which a save reaches them.

    A hook refuses a record with `change.fail`, and saves other records, with their triggers, through
    sfsim.database.dml.related.
    """

    divert: Hook | None = None  # on update and delete: takes out the records that are saved in another way
    before_triggers: Hook | None = None  # on insert and update: values that the before triggers can see
    before_checks: Hook | None = None  # on insert and update: values that required fields and rules can see
    rules: Sequence[Rule] = ()  # system validation, for each row
    before_store: Callable[[Transaction, "Change"], None] | None = None  # sees the rows stored ahead of it
    before_delete: Hook | None = None  # after the before delete triggers
    # Changes to other rows that fire no trigger. It also gets the rows that a cascade deleted or restored.
    # An undeleted row's old one is that from the Recycle Bin.
    follow: Callable[[Transaction, Sequence[Move]], None] | None = None
    after_store: Hook | None = None  # on every operation, before the after triggers
    after_triggers: Hook | None = None  # on every operation, before the roll-up summaries
    # New values for a detail's master, by Id. They are saved together with its roll-up summaries.
    master_values: Callable[[Transaction, Sequence[Move]], dict[str, Row]] | None = None

    # Takes a child of a merged record, as it would be under the winner and as it is. Gives the row to store,
    # None if it is to be deleted with the loser, or the error that refuses the merge.
    in_merge: Callable[[Store, Row, Row], Row | RowError | None] | None = None
    # Gives generated rows whatever they need to be valid. Each is stored before the next is asked for.
    complete_generated: Callable[[Database, Iterable[Row]], Iterator[Row]] | None = None
    after_load: Callable[[Database], None] | None = None  # after rows came past the save path
    # What makes two rows the same one, or None. A loaded row replaces the org's own that has its identity.
    identity: Callable[[Row], object] | None = None

    status_field: str = ""  # the picklist whose value decides IsClosed
    followed_fields: tuple[str, ...] = ()  # set only on insert, and then kept current by the platform
    skips_recycle_bin: bool = False  # a row can be undeleted only together with its parent
    cascade_max: int = 0  # the most rows that one delete may cascade to, if fewer than the general ceiling


# Every module gives a whole Behaviour. The lower layers know only its first part.
behaviour_of = cast(Callable[[SObjectType], Behaviour], row_behaviour_of)
