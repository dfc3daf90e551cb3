"""The values of the state and country picklists: a project's Address settings, or else ISO 3166."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from sfsim.schema.features import Country
from sfsim.schema.unknowns import assumed
from sfsim.store.states import StateTable
from sfsim.store.store import Store

COUNTRIES = StateTable[Country]("countries")  # the active ones of the Address settings, by their codes
# Documented: by default Salesforce has states only for these countries.
_WITH_STATES = ("AU", "BR", "CA", "CN", "IE", "IN", "IT", "JP", "MX", "US")
_ISO_LISTS = assumed(
    "state and country lists",
    "ISO 3166",
    "with the names in English",
    "add the org's Address settings to the project",
)


class Region(NamedTuple):
    code: str
    name: str  # its integration value, which is what the text field holds


class Regions:
    def __init__(self, places: Iterable[Region], other_names: Mapping[str, str] | None = None) -> None:
        """`other_names` maps further spellings to their codes."""
        self._by_code = {place.code.upper(): place for place in places}
        self._by_name = {name.lower(): self._by_code[code] for name, code in (other_names or {}).items()}
        self._by_name |= {place.name.lower(): place for place in self._by_code.values()}

    def __iter__(self) -> Iterator[Region]:
        return iter(self._by_code.values())

    def with_code(self, code: str) -> Region | None:
        return self._by_code.get(code.upper())

    def named(self, name: str) -> Region | None:
        return self._by_name.get(name.lower())


class Countries:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._own = store.state(COUNTRIES)

    @property
    def countries(self) -> Regions:
        if not len(self._own):
            self._store.reached.add(_ISO_LISTS)
            return _iso_countries()
        return _places(tuple((code, row["name"]) for code, row in self._own.items()))

    def states_of(self, country: Region) -> Regions:
        if not len(self._own):
            return _iso_states(country.code)
        return _places(tuple(self._own[country.code]["states"].items()))


@lru_cache(maxsize=256)
def _places(pairs: tuple[tuple[str, str], ...]) -> Regions:
    return Regions(map(Region._make, pairs))


@cache
def _iso_countries() -> Regions:
    import pycountry

    places = [Region(each.alpha_2, getattr(each, "common_name", each.name)) for each in pycountry.countries]
    return Regions(places, {each.name: each.alpha_2 for each in pycountry.countries})


@cache
def _iso_states(country: str) -> Regions:
    import pycountry

    parts = (
        [each for each in pycountry.subdivisions if each.country_code == country]
        if country in _WITH_STATES
        else []
    )
    regions = {each.parent_code for each in parts}  # such as Italy's, whose provinces are the states
    return Regions(Region(each.code[3:], _in_ascii(each.name)) for each in parts if each.code not in regions)


def _in_ascii(name: str) -> str:
    return unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
