"""What a job's code asks of the user who runs it, and whether it reaches other systems.

This reads the source, so it tells what a job may do, whichever branches a rehearsal would take.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from sfsim.apex.classes import USER_MODE_FROM
from sfsim.apex.code import ApexCode
from sfsim.apex.syntax.tokens import without_comments
from sfsim.database.code import Interface
from sfsim.release.locks import classes_used

_CALLS_OUT = "calls out"
_SIGNS = {
    "obeys sharing rules": r"\b(with|inherited)\s+sharing\b",
    "checks object and field permissions": (
        r"\b(USER_MODE|SECURITY_ENFORCED|stripInaccessible|is(Accessible|Createable|Updateable|Deletable))\b"
        r"|\b(insert|update|upsert|delete|undelete|merge)\s+as\s+user\b"
    ),
    "checks a custom permission": r"\bcheckPermission\b",
    "needs a session": r"\b(getSessionId|ConnectApi)\b",
    "sends email as its user": r"\bsendEmail\b",
    "depends on who runs it": r"\bUserInfo\s*\.\s*get(User|Name|Profile)|\bgetInstance\s*\(\s*UserInfo\b",
    _CALLS_OUT: r"\b(HttpRequest|WebServiceCallout|AllowsCallouts)\b|\bcallout\s*=\s*true\b",
}
_READS_LOCAL_TIME = "reads dates in its user's time zone"
_SIGNS[_READS_LOCAL_TIME] = r"\b(TODAY|YESTERDAY|TOMORROW|(LAST|NEXT|THIS)_(N_DAYS|WEEK|MONTH|YEAR))\b"


def user_needs(apex: ApexCode, class_name: str, *, in_other_zone: bool) -> list[str]:
    """List why the job may work differently as Automated Process. Each reason names the nearest class."""
    unwanted = (_CALLS_OUT,) if in_other_zone else (_CALLS_OUT, _READS_LOCAL_TIME)
    nearest: dict[str, str] = {}
    for name, sign in _signs_in_reach(apex, class_name):
        nearest.setdefault(sign, name)
    return [f"{name} {sign}" for sign, name in nearest.items() if sign not in unwanted]


def calls_out(apex: ApexCode, class_name: str) -> bool:
    return any(sign == _CALLS_OUT for _, sign in _signs_in_reach(apex, class_name))


def _signs_in_reach(apex: ApexCode, class_name: str) -> Iterator[tuple[str, str]]:
    db = apex.scheduler.db
    for name in classes_used(db, class_name):
        if row := apex.files.get(name.lower()):
            yield from ((name, sign) for sign in _signs_in(row["text"]))
            if row["api_version"] >= USER_MODE_FROM:
                yield name, "runs in user mode by default"
            is_packaged = "package" in row
        elif model := db.code.find(name):
            if model.unit.access.sharing or model.unit.access.permissions:
                yield name, "obeys its user's access"
            if Interface.ALLOWS_CALLOUTS in model.interfaces:
                yield name, _CALLS_OUT
            is_packaged = bool(model.unit.namespace)
        else:
            is_packaged = True
        if is_packaged:
            yield name, "is in a package, which may need a licence"


@lru_cache(maxsize=4096)
def _signs_in(source: str) -> list[str]:
    code = without_comments(source)
    return [sign for sign, pattern in _SIGNS.items() if re.search(pattern, code, re.IGNORECASE)]
