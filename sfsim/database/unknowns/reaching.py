"""What happens when a run reaches something that sfsim does not know. sfsim.schema.unknowns explains it."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from sfsim.database.configuration.stored_flows import FLOWS, as_unknown
from sfsim.errors import Unsupported
from sfsim.schema.objects import SObjectType
from sfsim.schema.unknowns import EVERY_OBJECT, Treatment, Unknown
from sfsim.store.states import ORG
from sfsim.store.store import Store
from sfsim.store.table import Row

PACKAGE_TRIGGERS = "triggers of the package"  # the kind of an Unknown whose name is a package's


def reach(store: Store, unknown: Unknown) -> None:
    """Note the unknown for the run's result, or stop the run with Unsupported."""
    if stops(store, unknown):
        cause = f"the {unknown.title} cannot run" + (f": {unknown.detail}" if unknown.detail else "")
        raise _stop(cause, unknown, unknown.fix)
    store.reached.add(unknown)


def reach_on(
    store: Store, sobject: SObjectType, operation: str, saves: Sequence[tuple[Row, Row]] = ()
) -> None:
    """Reach the object's unknowns that apply to this operation. `saves` has each record's old and new row."""
    held = unknowns_of(store, sobject)
    found = [each for each in held if operation in each.operations and _is_set(each.field, saves)]
    reach_all(
        store, found, f"{operation} {sobject.name}", by_save=operation in ("insert", "update", "publish")
    )


def reach_all(store: Store, found: Sequence[Unknown], action: str, *, by_save: bool = False) -> None:
    """Reach several unknowns. `action` says what reached them, such as "update Account"."""
    stopping = [each for each in found if stops(store, each)]
    if store.reached.stopping is not None:  # the save that is running will stop when it ends
        for each in stopping:
            store.reached.stopping.setdefault(each, action)
    elif stopping:
        raise stop_for(store, dict.fromkeys(stopping, action))
    for each in found:
        if each not in stopping:
            store.reached.add(each, by_save=by_save)


def stop_for(store: Store, met: Mapping[Unknown, str]) -> Unsupported:
    """Return one error for all these unknowns. Each maps to the action that reached it."""
    titles: dict[str, list[str]] = {}
    for each, action in met.items():
        titles.setdefault(action, []).append(f"the {each.title}")
    applied = "; and then ".join(
        f"to {action} records, Salesforce applies {', '.join(named)}" for action, named in titles.items()
    )
    cause = f"{applied}, which sfsim does not run"
    first = next((each for each in met if each.detail), next(iter(met)))
    fix = "; or, ".join(filter(None, (first.fix, way_to_leave_out(store, list(met)))))
    return _stop(f"{cause}: {first.detail}" if first.detail else cause, first, fix)


def reach_rows(store: Store, sobject: SObjectType, record_ids: Iterable[str | None]) -> bool:
    """Note the assumptions behind these rows of a setup object, and return whether there were any."""
    assumed = {each.record_id: each for each in sobject.unknowns if each.record_id}
    reached = [assumed[key] for key in record_ids if key in assumed] if assumed else []
    for each in reached:
        store.reached.add(each)
    return bool(reached)


def unknowns_of(store: Store, sobject: SObjectType) -> tuple[Unknown, ...]:
    """Return the object's own unknowns, and those that might apply to any object."""
    return sobject.unknowns + _without_absent(store, store.schema[EVERY_OBJECT].unknowns)


def absent_packages(store: Store) -> set[str]:
    return {name.lower() for name in store.state(ORG)["settings"].get("absent_packages", ())}


def _without_absent(store: Store, held: tuple[Unknown, ...]) -> tuple[Unknown, ...]:
    return held and tuple(
        each
        for each in held
        if each.kind != PACKAGE_TRIGGERS or each.name.lower() not in absent_packages(store)
    )


def stops(store: Store, unknown: Unknown) -> bool:
    return unknown.treatment is Treatment.STOPS and not is_named(unknown, _patterns(store))


def held_unknowns(store: Store) -> list[Unknown]:
    """List the unknowns of the org's objects, whether or not a run has reached them."""
    return [each for sobject in store.schema.own for each in _without_absent(store, sobject.unknowns)]


def can_be_left_out(store: Store) -> list[Unknown]:
    """The org's automation, whether or not sfsim can run it."""
    held = (each for each in held_unknowns(store) if each.treatment is not Treatment.ASSUMED)
    rules = (each.as_unknown() for sobject in store.schema.own for each in sobject.rules)
    return [*held, *rules, *(as_unknown(flow) for flow in store.state(FLOWS).scan() if flow["active"])]


def _is_set(field: str, saves: Sequence[tuple[Row, Row]]) -> bool:
    return not field or any(new.get(field) not in (None, old.get(field)) for old, new in saves)


def _stop(cause: str, unknown: Unknown, fix: str) -> Unsupported:
    return Unsupported(cause, file=unknown.file or None, line=unknown.line or None, fix=fix or None)


def way_to_leave_out(store: Store, unknowns: Sequence[Unknown]) -> str:
    new = dict.fromkeys(each.name for each in unknowns)
    options = " ".join(f"--leave-out {shlex.quote(name)}" for name in new)
    names = ",".join([*_patterns(store), *new])  # the setting is replaced whole
    return (
        f"to go on without, run `sfsim settings {shlex.quote(f'leave_out={names}')}`; "
        f"for `test` or `parity job`, add {options}"
    )


def is_named(unknown: Unknown, patterns: Iterable[str]) -> bool:
    """Whether a pattern matches the unknown's name. A rule may be named without its object."""
    names = unknown.name.lower(), unknown.name.rpartition(".")[2].lower()
    return any(
        fnmatchcase(name, pattern.lower().replace("[", "[[]")) for pattern in patterns for name in names
    )


def _patterns(store: Store) -> Sequence[str]:
    patterns: Sequence[str] = store.state(ORG)["settings"].get("leave_out", ())
    return patterns
