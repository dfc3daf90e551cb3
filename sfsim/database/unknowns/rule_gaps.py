"""Rules that the user has left out, and rules that cannot run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sfsim.database.unknowns.reaching import reach, stops, way_to_leave_out
from sfsim.errors import InputError, Unsupported
from sfsim.schema.rules import Definition
from sfsim.store.store import Store


def is_left_out(store: Store, definition: Definition) -> bool:
    """Whether the user has left this rule out.

    If so the result lists it, so ask only when it would have acted.
    """
    unknown = definition.as_unknown()
    if stops(store, unknown):
        return False
    reach(store, unknown)
    return True


@contextmanager
def evaluating(store: Store, definition: Definition) -> Iterator[None]:
    """Handle a rule that the block cannot evaluate: stop the run or, if the rule is left out, end the block.

    The block must not save records, or a gap in their triggers would be blamed on the rule.
    """
    try:
        yield
    except (InputError, Unsupported) as gap:
        held = store.schema[definition.sobject].unknowns
        found = (each for each in held if each.title == definition.title and each.detail)
        unknown = next(found, None) or definition.as_unknown(gap.cause, gap.fix)
        fix = "; or, ".join(filter(None, (unknown.fix, way_to_leave_out(store, [unknown]))))
        reach(store, replace(unknown, fix=fix))
