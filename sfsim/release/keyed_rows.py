"""Setup rows as metadata knows them: by their names, not their Ids."""

from sfsim.database.database import Database
from sfsim.store.table import Row


def find_row(db: Database, sobject: str, key: Row, namespace: str | None = None) -> Row | None:
    """Find a row by its key. With a `namespace`, rows of other packages do not match."""
    table, first = db.store.table(sobject), next(iter(key), "")
    rows = table.where(first, key[first], folded=True) if key else list(table.scan())
    if namespace is not None and "NamespacePrefix" in db.schema[sobject].by_name:
        rows = [
            row
            for row in rows
            if row.get("NamespacePrefix", db.schema.namespace).lower() == namespace.lower()
        ]
    return next(
        (row for row in rows if all(str(row.get(k)).lower() == v.lower() for k, v in key.items())), None
    )


def upsert_row(db: Database, sobject: str, key: Row, values: Row, namespace: str | None = None) -> Row:
    """Insert or update a row. Values that the object has no field for are ignored."""
    if namespace:
        values = values | {"NamespacePrefix": namespace}
    values = {name: value for name, value in (key | values).items() if name in db.schema[sobject].by_name}
    row = find_row(db, sobject, key, namespace) or db.writer(sobject, db.admin_id).add(**key)
    return db.store.table(sobject).change(row["Id"], **values)
