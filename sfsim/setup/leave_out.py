"""Checking the names that a user gives to `leave_out`."""

from collections.abc import Collection, Iterable

from sfsim.database.unknowns.reaching import can_be_left_out, is_named
from sfsim.database.unknowns.unmodelled import UNMODELLED
from sfsim.errors import InputError, did_you_mean
from sfsim.store.store import Store


def check_names(store: Store, names: Iterable[str], missing_classes: Collection[str] = ()) -> None:
    """Refuse a name that matches neither the org's automation nor a call into a missing class."""
    every = can_be_left_out(store)
    built_in = [each.unknown for own in UNMODELLED.values() for each in own]
    for name in names:
        is_call = "." in name and name.partition(".")[0].lower() in missing_classes
        if name != "*" and not is_call and not any(is_named(each, [name]) for each in (*every, *built_in)):
            known = sorted({each.name for each in every})
            fix = did_you_mean(name, known) or (f"use one of {', '.join(known[:20])}" if known else None)
            raise InputError(f"there is no active automation named {name!r} to leave out", fix=fix)
