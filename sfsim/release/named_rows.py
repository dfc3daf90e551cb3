"""Setup rows that the source code proves to exist.

An org's code works in that org. So if it asks for a record type, a queue or a profile by a fixed name, and
would throw an exception without it, the real org has that row. Code that allows for the row's absence proves
nothing, and neither does code that makes the row itself.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from sfsim.apex.syntax.tokens import without_comments
from sfsim.project.problems import Place
from sfsim.project.project import CodeFile, Project, SetupRow, Values
from sfsim.project.rows import assumed
from sfsim.schema.flow_definitions import StoredFlow, metadata_of
from sfsim.schema.ids import to_id

_TEXT = r"'((?:[^'\\\n])+)'"
_VALUE = rf"({_TEXT}|[\w.]+)"  # a literal or a constant
_CONSTANT = re.compile(
    rf"\b(?:static\s+final|final\s+static|static|final)\s+String\s+(\w+)\s*=\s*{_TEXT}\s*;", re.I
)
_DESCRIBE = re.compile(
    r"""(?:\bSObjectType\s*\.\s*(\w+)|\b(\w+)\s*\.\s*(?:SObjectType|getSObjectType\(\))\s*\.\s*getDescribe\([\w.]*\))
    \s*\.\s*getRecordTypeInfosBy(Name|DeveloperName)\(\)\s*\.\s*get\(\s*"""
    + rf"{_VALUE}\s*\)\s*\.",
    re.I | re.VERBOSE,
)
# A project's own helper, as in getRecordTypeId('Case', 'Refund') or recordTypes.get('Case').get('Refund').
_THROUGH_HELPER = re.compile(
    rf"RecordType\w*\s*(?:\.get)?\(\s*'(\w+)'\s*(?:,|\)\s*\.get\()\s*{_VALUE}\s*\)", re.I
)
# By object: the fields that name a row, the others that a query may give, and how to assume one.
_ASSUMABLE: dict[str, tuple[tuple[str, ...], tuple[str, ...], Callable[[Values, Place], SetupRow]]] = {
    "recordtype": (("DeveloperName", "Name"), ("SobjectType",), assumed.assumed_record_type),
    "group": (("DeveloperName", "Name"), ("Type",), assumed.assumed_group),
    "userrole": (("DeveloperName", "Name"), (), assumed.assumed_role),
    "profile": (("Name",), (), assumed.assumed_profile),
    "permissionset": (("Name",), (), assumed.assumed_permission_set),
    "permissionsetgroup": (("DeveloperName",), (), assumed.assumed_permission_set_group),
    "customnotificationtype": (("DeveloperName",), (), assumed.assumed_notification_type),
    "emailtemplate": (("DeveloperName", "Name"), (), assumed.assumed_email_template),
    "orgwideemailaddress": (("Address", "DisplayName"), (), assumed.assumed_sender),
    "folder": (("DeveloperName", "Name"), (), assumed.assumed_folder),
    "user": (("Username",), (), assumed.assumed_user),
}
_QUERY = re.compile(
    rf"\[\s*SELECT\s[^\[\]()]+?\sFROM\s+({'|'.join(_ASSUMABLE)})\s+(?:(?P<alias>\w+)\s+)?"
    r"WHERE\s(?P<where>[^\[\]]+?)(?:\sLIMIT\s+\d+)?\s*\]",
    re.I,
)
_CONDITION = re.compile(rf"\s*(\w+)\s*=\s*:?\s*{_VALUE}\s*")
_ASSIGNED = re.compile(r"(\w+)\s*=\s*$")
_HINT = re.compile(rf"RecordType|from\s+(?:{'|'.join(_ASSUMABLE)})\s", re.I)
_OWNING_QUEUE = re.compile(
    r'"field":"OwnerId","value":\{"stringValue":"(00G[A-Za-z0-9]{12}(?:[A-Z0-5]{3})?)"'
)
_LOOK_BACK = 80  # characters before a query, in which to find the variable that it is assigned to


def rows_named_in(project: Project) -> list[SetupRow]:
    code = project.code
    hinting = [file for file in code if _HINT.search(file.text)]
    constants = _constants(code) if hinting else {}
    with_record_types = {
        row.key["SobjectType"].lower()
        for row in project.rows
        if row.sobject == "RecordType" and not row.assumption
    }
    rows: list[SetupRow] = []
    for file in hinting:
        finder = _Finder(without_comments(file.text), Place(file.path, 1), constants)
        rows += [*finder.described(), *finder.queried()]
        # A helper may allow for a missing record type, and surely does in a package, which is made for many
        # orgs. And a project that has some of an object's record types most likely has them all.
        if not (project.namespace or file.source.namespace):
            rows += (
                row for row in finder.looked_up() if row.key["SobjectType"].lower() not in with_record_types
            )

    for flow in project.flows.values():
        rows += [*_looked_up_by(flow), *_queues_by_id(flow)] if flow["active"] else []
    return [row for row in rows if not _is_made_by_code(row, code)]


def _looked_up_by(flow: StoredFlow) -> Iterator[SetupRow]:
    """The rows that a flow gets by fixed names, and uses without asking whether it found them."""
    metadata = metadata_of(flow)
    rules = (rule for decision in metadata.parts("decisions") for rule in decision.parts("rules"))
    tested = {
        each.text("leftValueReference").partition(".")[0].lower()
        for rule in rules
        for each in rule.parts("conditions")
        if each.text("operator") in ("IsNull", "IsBlank", "IsEmpty")
    }
    for lookup in metadata.parts("recordLookups"):
        results = [lookup.text("name"), lookup.text("outputReference")]
        results += (each.text("assignToReference") for each in lookup.parts("outputAssignments"))
        if lookup.text("object").lower() in _ASSUMABLE and tested.isdisjoint(map(str.lower, results)):
            naming, others, assume = _ASSUMABLE[lookup.text("object").lower()]
            key = {
                each.text("field"): each.text("operator") == "EqualTo"
                and each.part("value").text("stringValue")
                for each in lookup.parts("filters")
                if each.text("field") != "IsActive"
            }
            is_fixed = all(value and "{!" not in value for value in key.values())
            if is_fixed and key.keys() <= {*naming, *others} and _names_one_row(key, naming, others):
                yield assume(key, Place(flow.get("file", ""), 1))


def _queues_by_id(flow: StoredFlow) -> Iterator[SetupRow]:
    """Process Builder writes the Id of the queue that it assigns a record to."""
    for queue_id in _OWNING_QUEUE.findall(flow["metadata"]):
        key = {"Id": to_id(queue_id), "DeveloperName": f"Queue_{to_id(queue_id)}"}
        yield replace(assumed.assumed_group(key, Place(flow.get("file", ""), 1)), key={"Id": key["Id"]})


def _names_one_row(key: Values, naming: Sequence[str], others: Sequence[str]) -> bool:
    is_whole = any(field in key for field in naming) and ("SobjectType" in key) == ("SobjectType" in others)
    return is_whole and key.get("Type", "Queue").title() in ("Queue", "Regular")


def _constants(code: Sequence[CodeFile]) -> dict[str, str]:
    """Return the code's string constants, by Class.NAME in lower case."""
    return {
        f"{_class_name(file.path)}.{name}".lower(): value
        for file in code
        for name, value in _CONSTANT.findall(file.text)
    }


def _class_name(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _is_made_by_code(row: SetupRow, code: Sequence[CodeFile]) -> bool:
    """Whether some file constructs rows of this object, and mentions this row's name outside a query."""
    if row.sobject in ("RecordType", "Profile"):  # code cannot insert these
        return False
    if row.sobject == "User":  # Tests often build a username from parts, so any mention in one counts.
        texts = (file.text.lower() for file in code)
        return any(row.key["Username"].lower() in text and "@istest" in text for text in texts)
    names = [f"'{row.key[field]}'".lower() for field in ("DeveloperName", "Name") if field in row.key]
    making = re.compile(rf"\bnew\s+(?:Schema\.)?{row.sobject}\s*\(", re.I)
    texts = (
        _QUERY.sub("", file.text).lower()
        for file in code
        if row.sobject in file.text and making.search(file.text)
    )
    return any(name in text for text in texts for name in names)


class _Finder:
    def __init__(self, text: str, place: Place, constants: dict[str, str]) -> None:
        self._text = text
        self._place = place
        self._constants = constants

    def described(self) -> Iterator[SetupRow]:
        for match in _DESCRIBE.finditer(self._text):
            token_owner, owner, by, written, _ = match.groups()
            is_optional = re.search(rf"containsKey\(\s*{re.escape(written)}", self._text, re.I)
            if (name := self._value(written)) and not is_optional:
                field = "Name" if by.lower() == "name" else "DeveloperName"
                yield assumed.assumed_record_type(
                    {field: name, "SobjectType": token_owner or owner}, self._place
                )

    def looked_up(self) -> Iterator[SetupRow]:
        for sobject, written, _ in _THROUGH_HELPER.findall(self._text):
            if name := self._value(written):
                field = "DeveloperName" if re.fullmatch(r"\w+", name) else "Name"
                yield assumed.assumed_record_type({field: name, "SobjectType": sobject}, self._place)

    def queried(self) -> Iterator[SetupRow]:
        for match in _QUERY.finditer(self._text):
            naming, others, assume = _ASSUMABLE[match[1].lower()]
            where = re.sub(rf"(?<!\S){match['alias'] or match[1]}\.", "", match["where"], flags=re.I)
            key = self._key(where, (*naming, *others))
            if _names_one_row(key, naming, others) and self._needs_a_row(match):
                yield assume(key, self._place)

    def _key(self, where: str, fields: Sequence[str]) -> Values:
        """Return the row's key, or nothing unless the filter only compares these fields with fixed texts."""
        spellings = {field.lower(): field for field in fields}
        key: Values = {}
        for condition in re.split(r"\sAND\s(?=(?:[^']*'[^']*')*[^']*$)", where, flags=re.I):
            match = _CONDITION.fullmatch(condition)
            if match and (match[1].lower(), match[2].lower()) == ("isactive", "true"):
                continue
            if not (match and match[1].lower() in spellings and (value := self._value(match[2]))):
                return {}
            key[spellings[match[1].lower()]] = value
        return key

    def _value(self, written: str) -> str | None:
        if written.startswith("'"):
            return written[1:-1]
        name = written if "." in written else f"{_class_name(self._place.file)}.{written}"
        return self._constants.get(name.lower())

    def _needs_a_row(self, query: re.Match[str]) -> bool:
        """Whether its result is used as one record, or as a list whose first is taken without a check."""
        text = self._text
        if re.compile(r"\s*(?:\[\s*0\s*\]|\.\s*(?:get\(\s*0\s*\)|\w+\b(?!\s*\()))").match(text, query.end()):
            return True
        assigned = _ASSIGNED.search(text[max(query.start() - _LOOK_BACK, 0) : query.start()])
        if assigned is None:
            return False
        variable = assigned[1]
        if re.search(rf"\b{query[1]}\s+{variable}\b", text, re.I):
            return True
        is_checked = re.search(rf"\b{variable}\s*\.\s*(?:isEmpty|size)\(", text, re.I)
        return not is_checked and bool(
            re.search(rf"\b{variable}\s*(?:\[\s*0\s*\]|\.get\(\s*0\s*\))", text, re.I)
        )
