"""`sfsim data generate`: fills an org with made-up records from a recipe.

Start at `generate`. `recipe` defines the file format. A `Block` is one entry of a recipe, and makes the rows
of one object. `arrivals` makes rows over time, for scenarios.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from math import isfinite
from os import PathLike, fspath

from sfsim.data.generate.block import Block, check_size
from sfsim.data.generate.columns import ROWS_AT_ONCE
from sfsim.data.generate.parents import id_list
from sfsim.data.generate.recipe import Recipe, read_recipe, shipped_recipes, with_includes
from sfsim.database.behaviour import behaviour_of
from sfsim.database.calculated.recalculation import Written, refresh_summaries
from sfsim.database.database import Database
from sfsim.errors import InputError
from sfsim.schema.objects import SObjectType
from sfsim.store.states import PACKAGES
from sfsim.store.table import Row
from sfsim.yamlfile import Document

__all__ = ["GenerateSummary", "generate", "plan", "shipped_recipes"]


@dataclass(frozen=True)
class GenerateSummary:
    recipe: str
    rows: dict[str, int]  # by object, in the recipe's order


def generate(db: Database, recipe: str | PathLike[str], scale: float = 1) -> GenerateSummary:
    """Add a recipe's rows as a restored snapshot: no trigger fires. After an error, nothing was added."""
    document = read_recipe(fspath(recipe))
    planned = plan(db, document, scale)
    random = db.random(f"recipe {document.value.seed}")
    made: dict[str, Sequence[str]] = {}
    written = Written(db.store)
    totals: Counter[str] = Counter()
    with db.store.atomic():
        for block, count in planned:
            first = len(db.store.table(block.sobject.name)) + 1
            ids = _store(db, block, _completed(db, block, block.rows(count, random, made, first)))
            if block.spec.name:
                made[block.spec.name] = id_list(db, ids)
            totals[block.sobject.name] += (
                len(made[block.spec.name]) if block.spec.name else sum(1 for _ in ids)
            )
            check_size(totals.total())
        refresh_summaries(db, written=written)
    return GenerateSummary(document.file.stem, dict(totals))


def plan(db: Database, recipe: Document[Recipe], scale: float) -> list[tuple[Block, int]]:
    """The recipe's blocks, checked against the org, and their counts. Nothing is added."""
    if not (isfinite(scale) and scale > 0):
        raise InputError(f"the scale must be above 0, not {scale}", fix="0.1 makes a tenth, 10 ten times")
    planned = list(_planned(db, recipe, scale))
    sizes: dict[str | None, int] = {}
    total = 0
    for block, count in planned:
        sizes[block.spec.name] = size = count or block.expected_children(sizes)
        with block.located():
            check_size(total := total + size)
    return planned


def _planned(db: Database, recipe: Document[Recipe], scale: float) -> Iterator[tuple[Block, int]]:
    named: dict[str, SObjectType] = {}
    for document, own_scale in with_includes(recipe, scale, set()):
        _check_packages(db, document)
        for position, spec in enumerate(document.value.objects):
            path = ("objects", position)
            block = Block(db, spec, named, document, path)
            if spec.name in named:
                raise document.error([*path, "name"], f"two blocks are named {spec.name!r}", "rename one")
            if spec.name:
                named[spec.name] = block.sobject
            yield block, block.count(own_scale)


def _check_packages(db: Database, document: Document[Recipe]) -> None:
    installed = {name.lower() for name in db.store.state(PACKAGES)}
    for position, name in enumerate(document.value.packages):
        if name.lower() not in installed:
            cause = f"this recipe needs the package {name!r}, which this org lacks"
            fix = f"make the org with it: sfsim init --package {name}, or Org(packages=[{name!r}])"
            raise document.error(("packages", position), cause, fix)


def _completed(db: Database, block: Block, rows: Iterable[Row]) -> Iterator[Row]:
    complete = behaviour_of(block.sobject).complete_generated
    with block.located() if complete else nullcontext():
        yield from complete(db, rows) if complete else rows


def _store(db: Database, block: Block, rows: Iterable[Row]) -> Iterator[str]:
    """Stores the rows, and yields their Ids."""
    writer, table = db.writer(block.sobject, db.admin_id), db.store.table(block.sobject.name)
    unchanged_since = [name for name in ("LastModifiedDate", "SystemModstamp") if name in writer.modified]
    flags = {name: False for name, default in writer.defaults.items() if isinstance(default, bool)}
    for number, given in enumerate(rows):
        if number % ROWS_AT_ONCE == 0:
            db.store.condense_undo_log()
            unique = [
                (each, table.index(each.name, folded=each.ignores_case))
                for each in block.sobject.unique_fields
            ]
        row = writer.defaults | given
        if None in given.values():
            row = flags | {name: value for name, value in row.items() if value is not None}
        if "CreatedDate" in row:
            for name in unchanged_since:
                row.setdefault(name, row["CreatedDate"])
        for field, index in unique:
            if field.name in row and index.find(row[field.name]):
                with block.located(field.name):
                    cause = f"{field.name} must be unique, but {str(row[field.name])!r} comes twice"
                    raise InputError(cause, fix="put {n} in the value")
        writer.complete_new(row)
        table.put(row["Id"], row)
        yield row["Id"]
