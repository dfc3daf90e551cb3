"""Takes out of an answer what two orgs cannot have in common: their new Ids, and the present time."""

import json
import re
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from sfsim.org import Org
from sfsim.schema.ids import to_id

Span = tuple[datetime, datetime]

_ID = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]{15}(?:[A-Z0-5]{3})?(?![A-Za-z0-9])")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{3})?(?:Z|\+0000)?")
_SECOND = timedelta(seconds=1)  # stored times have no milliseconds


def canonical(value: Any) -> str:
    """JSON with sorted keys and exact numbers, and without each record's URL."""
    if isinstance(value, dict):
        if isinstance(about := value.get("attributes"), dict) and about.keys() <= {"type", "url"}:
            value = value | {"attributes": about.get("type")}
        return "{" + ", ".join(f"{canonical(key)}: {canonical(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(canonical, value))}]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)


def without_current_time(text: str, span: Span) -> str:
    """Replaces the times that fall within the run with <now>."""

    def replaced(found: re.Match[str]) -> str:
        try:
            moment = datetime.fromisoformat(f"{found[0][:19]}Z")
        except ValueError:
            return found[0]
        return "<now>" if span[0] - _SECOND <= moment <= span[1] + _SECOND else found[0]

    return _TIME.sub(replaced, text)


class IdNormaliser:
    """Finds the Ids that an org generated itself, which differ between orgs, and replaces them."""

    def __init__(self, org: Org, *, is_copy: bool) -> None:
        self._schema = org.database.schema
        tables = [table for _, table in org.database.store.objects_with_rows() if is_copy]
        self._shared = {key[:15] for table in tables for key in table}

    def _is_own(self, text: str) -> bool:
        is_id = "00" in text[5:15] and not text.isdecimal() and self._schema.of_id(text) is not None
        return is_id and (to_id(text[:15]) or "").startswith(text) and text[:15] not in self._shared

    def replaced(self, text: str, label: Callable[[str], str]) -> str:
        """`label` is given an Id's first 15 characters."""

        def labelled(found: re.Match[str]) -> str:
            short = ", 15 characters" if len(found[0]) == 15 else ""
            return f"<{label(found[0][:15])}{short}>" if self._is_own(found[0]) else found[0]

        return _ID.sub(labelled, text)

    def numbered(self, texts: Iterable[str], expected: str = "") -> list[str]:
        """Replaces Ids with numbers. These follow the Ids' order, so that rows in another order still differ.

        If the expected answer spells out an Id, the probe is about Ids as text, and none is replaced.
        """
        if any(map(self._is_own, _ID.findall(expected))):
            return list(texts)
        texts = list(texts)
        labels: dict[str, str] = {}
        counts: dict[str, int] = {}
        for key in sorted({each[:15] for text in texts for each in _ID.findall(text) if self._is_own(each)}):
            counts[key[:3]] = counts.get(key[:3], 0) + 1
            labels[key] = f"Id {key[:3]} #{counts[key[:3]]}"
        return [self.replaced(text, labels.__getitem__) for text in texts]
