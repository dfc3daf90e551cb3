"""What a job did to an org's records, in a form that can be compared between orgs."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from sfsim.remote.parity.normalising import IdNormaliser, Span, canonical, without_current_time
from sfsim.remote.parity.parity_org import ParityOrg
from sfsim.remote.pull.org_reader import Json

Values = dict[str, str]  # by field, without the empty ones
Rows = dict[str, Values]  # by Id

_NUMBERS = ("double", "currency", "percent")
_NOT_READ = ("address", "location", "base64")  # the first two repeat other fields
_STAMPS = ("LastModifiedDate", "LastModifiedById", "SystemModstamp", "LastViewedDate", "LastReferencedDate")


@dataclass(frozen=True)
class RecordWatcher:
    """The fields of each object, as one org describes them."""

    side: ParityOrg
    fields: dict[str, list[Json]]

    @classmethod
    def of(cls, side: ParityOrg, objects: Iterable[str]) -> "RecordWatcher":
        listed = {each["name"] for each in side.source.get("sobjects")["sobjects"]}
        described = {name: side.source.get(f"sobjects/{name}/describe") for name in objects if name in listed}
        return cls(
            side, {name: list(filter(_is_watched, each["fields"])) for name, each in described.items()}
        )

    def read(self) -> dict[str, Rows]:
        return {name: dict(self._rows(name, fields)) for name, fields in self.fields.items()}

    def _rows(self, sobject: str, fields: list[Json]) -> Iterator[tuple[str, Values]]:
        for key, *cells in self.side.source.read(sobject, ["Id", *(field["name"] for field in fields)]):
            yield (
                key,
                {
                    field["name"]: f"{Decimal(cell).normalize():f}" if field["type"] in _NUMBERS else cell
                    for field, cell in zip(fields, cells, strict=True)
                    if cell
                },
            )


def _is_watched(field: Json) -> bool:
    is_own = field["name"] in ("Id", "PhotoUrl", *_STAMPS) or field.get("autoNumber")
    return not is_own and field["type"] not in _NOT_READ


def changes(
    before: dict[str, Rows], after: dict[str, Rows], ids: IdNormaliser, span: Span
) -> dict[str, Counter[str]]:
    """By object, a line for each record that is changed, deleted or new."""
    new = {
        key[:15]: row for name, rows in after.items() for key, row in rows.items() if key not in before[name]
    }

    def kind(key: str) -> str:
        return f"new {key[:3]}"

    def label(key: str) -> str:
        """A new record is identified by its values, so that a lookup to the wrong one differs."""
        if key not in new:
            return kind(key)
        values = ids.replaced(without_current_time(canonical(new[key]), span), kind)
        return f"{kind(key)} {hashlib.sha256(values.encode()).hexdigest()[:8]}"

    def shown(values: Values) -> str:
        return ids.replaced(without_current_time(canonical(values), span), label)

    def lines(old: Rows, now: Rows) -> Iterator[str]:
        yield from (f"{key} deleted" for key in old if key not in now)
        for key, row in now.items():
            if key not in old:
                yield f"new {shown(row)}"
            elif row != (was := old[key]):
                changed = {name: row.get(name, "") for name in was | row if row.get(name) != was.get(name)}
                yield f"{key} changed to {shown(changed)}"

    return {name: Counter(lines(before[name], rows)) for name, rows in after.items()}


def differing_fields(ours: Counter[str], theirs: Counter[str]) -> list[str]:
    """The fields whose values differ between the two sets of changes."""

    def values(lines: Counter[str]) -> Counter[tuple[str, str]]:
        rows = (json.loads(line[line.index("{") :]) for line in lines.elements() if "{" in line)
        return Counter(pair for row in rows for pair in row.items())

    local, other = values(ours), values(theirs)
    return sorted({name for name, _ in (local - other) + (other - local)})
