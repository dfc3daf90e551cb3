"""State and country picklists: in each address, a code and its name fill each other."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from sfsim.database.behaviour import Behaviour
from sfsim.database.database import Database
from sfsim.database.dml.save import Save
from sfsim.database.features.countries import Countries, Region, Regions
from sfsim.database.rows import assign
from sfsim.errors import RowError
from sfsim.schema.objects import SObjectType
from sfsim.store.store import Store
from sfsim.store.table import Row

_NO_COUNTRY = "A country/territory must be specified before specifying a state value for field"
_MISMATCH = "Mismatched integration value and ISO code for field"
_BAD_COUNTRY = (
    "There's a problem with this country, even though it may appear correct. "
    "Please select a country/territory from the list of valid countries."
)
_BAD_STATE = (
    "There's a problem with this state, even though it may appear correct. "
    "Please select a state from the list of valid states."
)


class _Address(NamedTuple):
    """The names of an address's fields. Its code fields have the same names with Code added."""

    country: str
    state: str

    @property
    def names(self) -> tuple[str, ...]:
        return self.country, f"{self.country}Code", self.state, f"{self.state}Code"


class _Refusal(Exception):
    def __init__(self, message: str, field: str) -> None:
        self.message = message
        self.field = field


def set_up(db: Database) -> None:
    """Fill in the codes of the org's existing addresses, where their names are known."""
    for sobject, table in db.store.objects_with_rows():
        for address in _addresses(sobject):
            for row in [row for row in table.scan() if address.country in row]:
                table.change(row["Id"], **{k: v for k, v in _filled(address, row, {}, db.store).items() if v})


def behaviour(sobject: SObjectType) -> Behaviour:
    addresses = list(_addresses(sobject))
    return Behaviour(
        derivations=[(address.names, partial(_filled, address)) for address in addresses],
        before_triggers=partial(_fill_for_triggers, addresses),
        before_checks=partial(_check, addresses),
    )


def _addresses(sobject: SObjectType) -> Iterator[_Address]:
    for name in sobject.by_name:
        start = name.removesuffix("CountryCode")
        address = _Address(f"{start}Country", f"{start}State")
        if start != name and all(each in sobject.by_name for each in address.names):
            yield address


def _filled(address: _Address, row: Row, old: Row, store: Store) -> Row:
    """Return the filled-in names and codes, or nothing for an invalid address, which a load can bring."""
    try:
        return _resolved(address, row, old, Countries(store))
    except _Refusal:
        return {}


def _fill_for_triggers(addresses: list[_Address], save: Save) -> None:
    for change in save.passing:
        for address in addresses:
            if _is_touched(address, change.new, change.old):
                assign(change.new, _filled(address, change.new, change.old, save.store))


def _check(addresses: list[_Address], save: Save) -> None:
    countries = Countries(save.store)
    for change in save.passing:
        for address in (each for each in addresses if _is_touched(each, change.new, change.old)):
            try:
                assign(change.new, _resolved(address, change.new, change.old, countries))
            except _Refusal as refusal:
                label = save.sobject.by_name[refusal.field].label
                change.fail(
                    RowError("FIELD_INTEGRITY_EXCEPTION", f"{refusal.message}: {label}", (refusal.field,))
                )


def _is_touched(address: _Address, row: Row, old: Row) -> bool:
    return any(row.get(name) != old.get(name) for name in address.names)


def _resolved(address: _Address, row: Row, old: Row, countries: Countries) -> Row:
    country = _place(address.country, row, old, countries.countries, _BAD_COUNTRY)
    if country is None and _is_given(address.state, row, old):
        raise _Refusal(_NO_COUNTRY, address.state)
    state = _place(
        address.state, row, old, countries.states_of(country) if country else Regions(()), _BAD_STATE
    )
    values: Row = {}
    for name, place in ((address.country, country), (address.state, state)):
        values |= {name: place and place.name, f"{name}Code": place and place.code}
    return values


def _is_given(name: str, row: Row, old: Row) -> bool:
    """Whether the state or country has a value. Clearing either its name or its code clears both."""
    pair = name, f"{name}Code"
    changed = [each for each in pair if row.get(each) != old.get(each)]
    return any(each in row for each in changed or pair)


def _place(name: str, row: Row, old: Row, known: Regions, problem: str) -> Region | None:
    """Documented: if a name and a code disagree, the code wins on insert, and an update fails."""
    if not _is_given(name, row, old):
        return None
    code, text = row.get(f"{name}Code"), row.get(name)
    has_new_text = text is not None and text != old.get(name)
    has_new_code = code is not None and code != old.get(f"{name}Code")
    by_text = known.named(text) if text else None
    place = known.with_code(code) if code and (has_new_code or not has_new_text) else by_text
    if place is None:
        raise _Refusal(problem, name)
    if old and has_new_code and has_new_text and place != by_text:
        raise _Refusal(_MISMATCH, name)
    return place
