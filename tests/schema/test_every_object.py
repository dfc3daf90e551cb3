"""Any standard object can be described, generated, saved, queried, loaded and kept in an org file.

The test takes a seeded sample of the plain objects. Those with behaviour have tests of their own.
"""

import json
from random import Random

import pytest
from support import NOW

from sfsim import Org
from sfsim.database.unknowns.plain_objects import is_plain
from sfsim.schema.fields import FieldType
from sfsim.schema.objects import ObjectKind
from sfsim.schema.standard import index, standard_schema

SAMPLE_SIZE = 12
_IN_EVERY_ORG = ("User", "Profile", "Organization", "PermissionSet")


def lineage(name, children=()):
    """The objects to make, parents first. None if a required parent is not ours to make."""
    sobject = standard_schema()[name]
    if name in children or not (sobject.createable and sobject.modelled) or sobject.kind is ObjectKind.EVENT:
        return None
    names = []
    for field in sobject.required_fields:
        if field.reference_to and field.createable and field.name != "OwnerId":
            if (parent := field.reference_to[0]) not in _IN_EVERY_ORG:
                if (ancestors := lineage(parent, (*children, name))) is None:
                    return None
                names += ancestors
        elif field.type is FieldType.ID:
            return None
    return list(dict.fromkeys([*names, name]))


def plain_objects():
    """In a seeded order. Each is read only when it is reached."""
    store = Org(NOW).database.store
    names = sorted(entry.name for entry in index.entries().values() if not entry.features)
    Random(12).shuffle(names)
    return (name for name in names if is_plain(store, store.schema[name]) and lineage(name))


def all_rows(org, name):
    fields = ", ".join(field.name for field in org.database.schema[name].fields)
    return [dict(record) for record in org.query(f"SELECT {fields} FROM {name} ORDER BY Id")]


def round_trip(name, folder):
    org, sobject = Org(NOW), standard_schema()[name]
    described = org.execute(
        f"System.debug(Schema.describeSObjects(new String[]{{'{name}'}})[0].fields.getMap().size());"
    )
    assert described.debug == [str(len(sobject.fields))]

    recipe = folder / "recipe.yaml"
    recipe.write_text(
        json.dumps({"objects": [{"object": each, "count": 1} for each in ("Account", *lineage(name))]})
    )
    org.generate(recipe)
    generated = all_rows(org, name)[-1]
    values = {f.name: generated[f.name] for f in sobject.required_fields if f.createable}
    (new_id,) = org.insert(name, [values])
    rows = all_rows(org, name)
    assert [row["Id"] for row in rows[-2:]] == [generated["Id"], new_id]

    org.save(folder / "saved.org")
    assert all_rows(Org.open(folder / "saved.org"), name) == rows

    stored = [field.name for field in sobject.stored_fields if field.type is not FieldType.BASE64]
    export = org.salesforce().query(f"SELECT {', '.join(stored)} FROM {name} WHERE Id = '{new_id}'")
    (folder / f"{name}.json").write_text(json.dumps(export))
    other = Org(NOW)
    other.load(folder / f"{name}.json")
    loaded = next(row for row in all_rows(other, name) if row["Id"] == new_id)
    assert {key: loaded[key] for key in stored} == {key: rows[-1][key] for key in stored}


@pytest.fixture(scope="module")
def sample():
    return [name for name, _ in zip(plain_objects(), range(SAMPLE_SIZE), strict=False)]


@pytest.mark.parametrize("position", range(SAMPLE_SIZE))
def test_a_plain_object_comes_through_everything_unchanged(sample, position, tmp_path):
    round_trip(sample[position], tmp_path)
