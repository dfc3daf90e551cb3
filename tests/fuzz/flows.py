"""Flows, from a grammar and from real files. They are deployed, set off in every way, and left to wait."""

import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from flows import kit
from flows.kit import Ref
from fuzz.markup import Markup
from fuzz.mutation import CLEAR_ERRORS, corpus_files
from support import THING, org_with, write_files

from sfsim.remote import parity

APEX = """public class Box {
    @AuraEnabled @InvocableVariable public String text;
    @AuraEnabled @InvocableVariable public Integer count;
    @AuraEnabled @InvocableVariable public Date day;
    @AuraEnabled @InvocableVariable public List<Account> rows;
    @InvocableMethod public static List<Box> echo(List<Box> boxes) { return boxes; }
}"""
VARIABLES = [
    kit.variable("text", default="a"),
    kit.variable("count", "Number", 2, scale=2),
    kit.variable("flag", "Boolean"),
    kit.variable("day", "Date", Ref("$Flow.CurrentDate")),
    kit.variable("moment", "DateTime", Ref("$Flow.CurrentDateTime")),
    kit.variable("row", "Account"),
    kit.variable("thing", "Thing__c"),
    kit.variable("box", "Apex", apexClass="Box"),
    kit.variable("texts", many=True),
    kit.variable("counts", "Number", many=True),
    kit.variable("rows", "Account", many=True),
    kit.variable("boxes", "Apex", many=True, apexClass="Box"),
]
FIRST = [
    kit.assign("Fill", ("texts", "Add", "b"), ("counts", "Add", 1), ("box.text", "Assign", "c"), then="More"),
    kit.assign("More", ("boxes", "Add", Ref("box")), ("thing.Name", "Assign", "d"), then="One"),
    kit.get("One", "Account", outputReference="row", then="All"),
    kit.get("All", "Account", first=False, outputReference="rows", then="E0"),
]
COLLECTIONS = "texts counts rows boxes box.rows"
TARGETS = f"""{COLLECTIONS} text count flag day moment row thing box box.text box.count box.day
    row.Name row.Id row.ParentId row.NumberOfEmployees row.BillingAddress
    thing.Tags__c thing.Time__c thing.At__c thing.Done__c"""
NAMES = f"""{TARGETS} sum note E0 E1 E1.Name $Record $Record.Name $Record__Prior.Id row.Parent.Name row.Owner
    $User.Id $Flow.FaultMessage $GlobalConstant.EmptyString $Label.None thing.Absent__c"""
LITERALS = ["", "b", "{!row} {!counts} {!moment}", "a@b.example", "001000000000001", "1e999999", "9999-12-31"]
LITERALS += [
    0,
    1,
    -1,
    0.5,
    10**18,
    1e300,
    True,
    None,
    {"dateValue": "9999-12-31"},
    {"timeValue": "01:00:00Z"},
]
LITERALS += [{"dateValue": "0001-01-01"}, {"dateTimeValue": "9999-12-31T23:59:59Z"}]
FIELDS = {
    "Account": "Id Name ParentId NumberOfEmployees CreatedDate BillingAddress Industry",
    "Thing__c": "Id Text__c Tags__c Done__c Amount__c Day__c At__c Time__c Account__c Notes__c",
}
CHANGES = """Assign Assign Assign Add Add Add Subtract AddItem AddAtStart AssignCount RemoveFirst RemoveAll
    RemovePosition RemoveUncommon RemoveAfterFirst"""
FILTERS = "EqualTo EqualTo NotEqualTo GreaterThan LessThanOrEqualTo StartsWith Contains In NotIn IsNull"
TESTS = f"{FILTERS} IsBlank IsEmpty IsChanged WasSet WasVisited HasError"
FORMULAS = ["{!@}", "{!@} + {!@}", "{!@} * {!@}", "TEXT({!@})", "ISBLANK({!@})", "{!@} = {!@}", "{!@} & {!@}"]
FORMULAS += ["ISCHANGED({!@})", "PRIORVALUE({!@})", "ISPICKVAL({!@}, 'a')", "YEAR({!@})", "LEN({!@})"]
ACTIONS = {
    ("apex", "Box"): "text count day rows",
    ("flow", "Other"): "text count rows",
    ("emailSimple", None): "emailAddresses emailSubject emailBody sendRichBody recipientId",
    ("chatterPost", None): "text subjectNameOrId",
    ("customNotificationAction", None): "customNotifTypeId recipientIds title body targetId",
}
_ELEMENTS = 4
_FILE_BYTES_MAX = 40_000  # A larger flow costs much, and reaches no more of the readers.
_TARGET = re.compile(rb"(?<=<targetReference>)\w+")
_STARTING_OBJECT = re.compile(rb"(?s)<start>.*?<object>(\w+)</object>.*?</start>")


class Flows:
    def __init__(self):
        self._org = org_with(objects=[THING], timezone="Pacific/Auckland")
        other = kit.flow("Other", None, kit.assign("Do", ("text", "Add", "!")), *VARIABLES)
        _deploy(self._org, other | {"classes/Box.cls": APEX})
        self._org.insert("Account", [{"Name": "One"}, {"Name": "Two", "NumberOfEmployees": 2}])
        paths = [*sorted(Path(parity.__file__).parent.rglob("*.flow-meta.xml")), *corpus_files("*.flow*")]
        files = dict.fromkeys(path.read_bytes() for path in paths)
        self._files = [each for each in files if len(each) < _FILE_BYTES_MAX]
        self._markup = Markup(self._files)

    def make(self, chance):
        if chance.random() < 0.35:
            return self._markup.damaged(chance, _entered_anywhere(chance, chance.choice(self._files)))
        data = _Grammar(chance).flow().encode()
        return self._markup.damaged(chance, data) if chance.random() < 0.3 else data

    def attempt(self, data):
        """True if every way to set it off ended without an error."""
        org, clean = self._org.fork(), True
        try:
            _deploy(org, {"flows/Try.flow-meta.xml": data})
        except CLEAR_ERRORS:
            return False
        for step in _steps(org, data):
            try:
                step()
            except CLEAR_ERRORS:
                clean = False
        return clean


def _deploy(org, files):
    with TemporaryDirectory() as folder:
        org.deploy(write_files(Path(folder), files), accept_errors=True)


def _steps(org, data):
    if b"<triggerType>Scheduled" not in data:
        if b"<triggerType>" in data or b"ObjectType" in data:
            name = found[1].decode() if (found := _STARTING_OBJECT.search(data)) else "Account"
            yield lambda: save_and_delete(org, name)
        else:
            yield lambda: org.execute(
                "Flow.Interview.createInterview('Try', new Map<String, Object>()).start();"
            )
    yield lambda: org.advance("1d")


def save_and_delete(org, name):
    """One record of any object, with the texts that it needs."""
    sobject = org.database.schema.get(name)
    needed = [each for each in ("Name", "LastName", "Company", "Subject") if sobject and sobject.field(each)]
    row = dict.fromkeys(needed[1:] if "LastName" in needed else needed, "a")
    if name.endswith("__e"):
        org.execute(f"EventBus.publish(new {name}());")
        return
    keys = org.insert(name, [row, row])
    with suppress(*CLEAR_ERRORS):
        org.update(name, [{"Id": key} | dict.fromkeys(row, "b") for key in keys])
    org.delete(keys[:1])


def _entered_anywhere(chance, data):
    """A real flow, made active and without screens. Few of its elements would be reached from its start."""
    data = re.sub(rb"(?s)<screens>.*?(<name>\w+</name>).*?</screens>", rb"<decisions>\1</decisions>", data)
    data = re.sub(rb"<status>\w+", b"<status>Active", data)
    targets = _TARGET.findall(data) or [b"None"]
    return re.sub(
        rb"(?s)<start>.*?</start>", lambda start: _TARGET.sub(chance.choice(targets), start[0]), data
    )


class _Grammar:
    """Its values are often of the wrong type, as only a real org would have refused them."""

    def __init__(self, chance):
        self._chance = chance

    def flow(self):
        kinds = [self._assignment] * 3 + [self._decision, self._records, self._records, self._collection]
        kinds += [self._call, self._wait, self._transform]
        parts = []
        for number in range(_ELEMENTS):
            after = f"E{number + 1}" if number + 1 < _ELEMENTS else None
            parts.append(self._chance.choice(kinds)(f"E{number}", then=after, fault=after))
        formula = kit.formula("sum", self._word("String Number Boolean Date DateTime"), self._formula())
        template = "textTemplates", {"name": "note", "text": f"{{!{self._word(NAMES)}}}"}
        (text,) = kit.flow("Try", self._start(), *FIRST, *parts, formula, template, *VARIABLES).values()
        return text

    def _word(self, words):
        return self._chance.choice(words.split())

    def _value(self):
        return self._chance.choice([Ref(self._word(NAMES)), self._chance.choice(LITERALS)])

    def _tests(self, names, operators):
        return [
            (self._word(names), self._word(operators), self._value())
            for _ in range(self._chance.randint(1, 2))
        ]

    def _formula(self):
        return re.sub("@", lambda _: self._word(NAMES), self._chance.choice(FORMULAS))

    def _offset(self):
        return self._word("0 1 -1 2 99999999999 -99999"), self._word("Minutes Hours Days Months")

    def _start(self):
        amount, unit = self._offset()
        later = {"name": "Later", "connector": kit.to("Fill"), "offsetNumber": amount, "offsetUnit": unit}
        later |= {"timeSource": self._word("RecordField RecordTriggerEvent"), "recordField": "CreatedDate"}
        criteria = {"filters": kit.filters(*self._tests(FIELDS["Account"], f"{FILTERS} IsChanged"))}
        criteria = self._chance.choice([{}, {}, criteria, {"filterFormula": self._formula()}])
        schedule = {
            "frequency": self._word("Once Daily"),
            "startDate": "2027-01-04",
            "startTime": "23:00:00Z",
        }
        return self._chance.choice(
            [
                None,
                None,
                kit.on("Account", self._word("RecordBeforeSave RecordAfterSave"), **criteria),
                kit.on("Account", "RecordBeforeDelete", "Delete", **criteria),
                kit.on("Account", change="Create", scheduledPaths=later, **criteria),
                {"triggerType": "Scheduled", "schedule": schedule, "object": "Account"} | criteria,
            ]
        )

    def _assignment(self, name, **links):
        return kit.assign(name, *self._tests(TARGETS, CHANGES)[:1], **links)

    def _decision(self, name, then, fault):
        logic = self._chance.choice(["and", "or", "NOT 1", "1 OR (2 AND 1)"])
        return kit.decide(name, *self._tests(NAMES, TESTS), yes=then, no=then, logic=logic)

    def _records(self, name, **links):
        sobject, held = self._word("Account Thing__c"), Ref(self._word("row rows thing $Record text boxes"))
        tests, fields = self._tests(FIELDS[sobject], FILTERS), FIELDS[sobject]
        values = {"Name": "new", self._word(fields): self._value()}
        order = {"sortField": self._word(fields), "sortOrder": "Desc", "limit": kit.value(self._value())}
        into = {"outputAssignments": {"field": self._word(fields), "assignToReference": self._word(TARGETS)}}
        options = self._chance.choice([{}, order, into, {"outputReference": self._word(TARGETS)}])
        return self._chance.choice(
            [
                kit.get(name, sobject, *tests, first=self._chance.random() < 0.5, **options, **links),
                kit.get(name, sobject, **options, **links),
                kit.create(name, sobject, values, assignRecordIdToReference=self._word(TARGETS), **links),
                kit.update(name, sobject, values, *tests, **links),
                kit.update(name, held, self._chance.choice([None, values]), **links),
                kit.delete(name, sobject, *tests, **links),
                self._chance.choice([kit.create, kit.delete])(name, held, **links),
            ]
        )

    def _collection(self, name, then, fault):
        source = self._word(self._chance.choice([COLLECTIONS, COLLECTIONS, NAMES]))
        if self._chance.random() < 0.3:
            return kit.loop(name, source, each=then, assignNextValueToReference=self._word(TARGETS))
        return kit.element(
            "collectionProcessors",
            name,
            then,
            collectionProcessorType=self._word("FilterCollectionProcessor SortCollectionProcessor"),
            collectionReference=source,
            assignNextValueToReference=self._word("row text box count"),
            conditions=kit.conditions(*self._tests(NAMES, TESTS)),
            sortOptions={"sortField": self._chance.choice([None, "Name", "text", "BillingAddress", "Owner"])},
        )

    def _call(self, name, **links):
        (kind, called), inputs = self._chance.choice(list(ACTIONS.items()))
        values = {each: self._value() for each in inputs.split() if self._chance.random() < 0.8}
        outputs = {"name": self._word(inputs), "assignToReference": self._word(TARGETS)}
        if kind == "flow" and self._chance.random() < 0.6:
            given = {"inputAssignments": kit.named_values(values), "outputAssignments": outputs}
            return kit.element("subflows", name, flowName=self._word("Other Other Try"), **given, **links)
        return kit.action(name, kind, values, called, outputParameters=outputs if called else None, **links)

    def _wait(self, name, then, fault):
        amount, unit = self._offset()
        given = {"AlarmTime": self._value(), "TimeOffset": amount, "TimeOffsetUnit": unit}
        given |= {"EntityObjectId": Ref("row.Id"), "TimeFieldColumnEnumOrId": self._word(FIELDS["Account"])}
        event = {"name": f"{name}_Due", "eventType": self._word("AlarmEvent DateRefAlarmEvent")}
        event |= {"inputParameters": kit.named_values(given), "connector": kit.to(then)}
        return kit.element("waits", name, fault=fault, waitEvents=event)

    def _transform(self, name, **links):
        each = Ref(f"{self._word(COLLECTIONS)}[$EachItem]{self._chance.choice(['', '.Name', '.text'])}")
        action = {"transformType": self._word("Map Map Count Sum")}
        action["value"] = kit.value(self._chance.choice([each, self._value()]))
        action["outputFieldApiName"] = self._chance.choice([None, "Name", "text", "rows[$EachItem].Name"])
        result = self._chance.choice(VARIABLES)[1] | {"name": name, "value": None}
        return kit.element("transforms", transformValues={"transformValueActions": action}, **result, **links)
