"""The org features that the source has, and its lists of states and countries."""

from collections.abc import Mapping

from sfsim.database.database import Database
from sfsim.database.features import module_of
from sfsim.database.features.countries import COUNTRIES
from sfsim.remote.pull.describes import dependencies
from sfsim.remote.pull.org_reader import Json
from sfsim.schema.features import Country, Features, features_shown_by


def features_of(listed: Mapping[str, Json], describes: Mapping[str, Json]) -> Features:
    """Several objects are looked at, as the user may not see one of them."""
    described = (describes[name] for name in ("Account", "Contact", "User") if name in describes)
    fields = [field["name"] for describe in described for field in describe["fields"]]
    return features_shown_by([*listed, *fields])


def set_up_features(db: Database, describes: Mapping[str, Json]) -> None:
    """After the records are in, so that a feature adds only the rows and values that did not come."""
    fields = {each["name"]: each for each in describes.get("Account", {}).get("fields", ())}
    if "BillingCountryCode" in fields and "BillingStateCode" in fields:
        for code, country in _countries(fields["BillingCountryCode"], fields["BillingStateCode"]).items():
            db.store.state(COUNTRIES).put(code, country)
    for feature in sorted(db.schema.features):
        module_of(feature).set_up(db)


def _countries(countries: Json, states: Json) -> dict[str, Country]:
    """Empty unless the describe says which country each state is in. Assumed: a label is the stored name."""
    found = {each["value"]: Country(name=each["label"], states={}) for each in countries["picklistValues"]}
    pairs = dependencies(states, countries)
    for country, state in pairs:
        found[country]["states"][state["value"]] = state["label"]
    return found if pairs else {}
