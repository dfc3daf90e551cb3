"""SOQL, from its grammar and from the probes. Both query paths must give one outcome."""

from datetime import UTC, date, datetime, time
from decimal import Decimal
from random import Random

from fuzz.mutation import CLEAR_ERRORS, mutated
from probes.kit import QUERIES
from support import THING, org_with

TEXTS = ["a", "A", "a b", "a_", "b%", "é", "ß", "ẞ", "İ", "ﬁ", "😀", "a\nb", "a\\", "it's", "a\x00", "\uffff"]
ROWS = {
    "Text__c": TEXTS,
    "Size__c": ["Small", "Large", "Tiny"],
    "Tags__c": ["Red", "Red;Blue", "Redwood"],
    "Done__c": [True, False],
    "Amount__c": [-1, 0, 0.1, 2, 10**15],
    "Day__c": ["1700-01-01", "2027-01-04", "2027-01-05", "4000-12-31"],
    "At__c": ["1700-01-01T00:00:00Z", "2027-01-04T00:00:00Z", "4000-12-31T00:00:00Z"],
    "Time__c": ["00:00:00", "23:59:59.999"],
}
BINDS = {
    "texts": [*TEXTS, "", "\ud800", "%\\", None],
    "text": "\udc00%",
    "numbers": [0, -1, 10**40, 1e308, float("inf"), Decimal("1e-400"), None],
    "n": 1,
    "nan": float("nan"),
    "days": [date.min, date.max, date(2027, 1, 4), None],
    "first": datetime.min.replace(tzinfo=UTC),
    "last": datetime.max,
    "noon": time(12, tzinfo=UTC),
    "none": None,
    "empty": [],
    "rows": [{"Id": 5}, {}],
}
_PERIODS = "TODAY LAST_WEEK THIS_FISCAL_QUARTER LAST_N_DAYS:0 N_YEARS_AGO:327 NEXT_N_WEEKS:99999999999999"
_TEXT = (
    r"'a' 'A%' '' '%' '_' '\_' '%\\' 'ß' 'ss' 'İ' '\u0000' '%\uD83D%' '\uFFFF' '%_%a' 'Small' :text :texts"
)
_NUMBER = f"0 1 -1 2 2027 0.1 .5 {'9' * 40} -{'9' * 40} 0.{'0' * 30}1 :n :numbers :nan"
_DAY = f"2027-01-04 1700-01-01 4000-12-31 :days {_PERIODS}"
_MOMENT = f"2027-01-04T00:00:00Z 1700-01-01T00:00:00+23:59 4000-12-31T23:59:59-12:00 :first :last {_PERIODS}"
_ID = "'001000000000001' '001000000000002AAA' '' :text :texts :rows"
LITERALS = {
    **dict.fromkeys(["Name", "Text__c", "Code__c", "Size__c", "Account__r.Name", "Owner.Name"], _TEXT),
    **dict.fromkeys(["Id", "Account__c", "Account__r.ParentId", "OwnerId"], _ID),
    **dict.fromkeys(["Amount__c", "Account__r.NumberOfEmployees"], _NUMBER),
    **dict.fromkeys(["Done__c", "IsDeleted", "Account__r.IsPartner"], "true false"),
    **dict.fromkeys(["At__c", "Account__r.CreatedDate"], _MOMENT),
    "Day__c": _DAY,
    "Time__c": "00:00:00Z 23:59:59.999Z :noon",
    "Tags__c": "'Red' 'red;Blue' ';' '%' '' :texts",
}
_TOTALS = "COUNT COUNT_DISTINCT MIN MAX MIN MAX SUM AVG GROUPING"
_PARTS = "CALENDAR_YEAR CALENDAR_QUARTER DAY_IN_WEEK DAY_IN_YEAR FISCAL_YEAR FISCAL_MONTH WEEK_IN_MONTH"
_PARTS += " WEEK_IN_YEAR HOUR_IN_DAY DAY_ONLY"


class Queries:
    def __init__(self):
        self._orgs = [org_of_things(fast_path) for fast_path in (True, False)]
        texts = [probe.entry.query.strip() for probe in QUERIES]
        self._cases = [text.replace("Query_Probe", "Thing") for text in texts]

    def make(self, chance):
        grammar = Grammar(chance)
        text = chance.choice([grammar.records, grammar.totals, grammar.family])()
        if chance.random() < 0.6:
            return text
        return mutated(chance, chance.choice([text, chance.choice(self._cases)]), self._cases)

    def attempt(self, text):
        fast, duckdb = (_outcome(org, text) for org in self._orgs)
        assert fast == duckdb, "the query paths differ"
        return not isinstance(fast, str)


def org_of_things(fast_path):
    org, pick = org_with(objects=[THING], fast_path=fast_path, timezone="Pacific/Apia"), Random(1).choice
    accounts = org.insert("Account", [{"Name": text, "NumberOfEmployees": len(text)} for text in TEXTS[:8]])
    pools = ROWS | {"Account__c": accounts}
    things = org.insert("Thing__c", [{key: pick([None, *pools[key]]) for key in pools} for _ in range(30)])
    org.insert("Task", [{"WhatId": key} for key in (accounts[0], None)])
    org.insert("Contact", [{"LastName": "C", "AccountId": key} for key in (accounts[0], None)])
    org.delete(things[:2])
    return org


def _outcome(org, text):
    try:
        return org.query(text, **BINDS)
    except CLEAR_ERRORS as error:
        return str(error)


class Grammar:
    def __init__(self, chance):
        self._chance = chance

    def records(self):
        selected = self._chance.choice([", ".join(self._fields()), "COUNT()", "FIELDS(STANDARD)", "Id"])
        rest = self._rest(self._fields()) + self._word("", "", "", "", " ALL ROWS", " FOR UPDATE")
        return f"SELECT {selected} FROM Thing__c{self._where()}{rest}"

    def returning(self):
        """For a search."""
        return f"Thing__c({', '.join(self._fields())}{self._where()}{self._rest(self._fields())})"

    def totals(self):
        groups = [self._group() for _ in range(self._chance.randrange(3))]
        totals = [(f"{self._word(*_TOTALS.split())}({name})", LITERALS[name]) for name in self._fields()[:2]]
        names = [name for name, _ in groups + totals]
        text = f"SELECT {', '.join(names)} FROM Thing__c{self._where()}"
        if groups:
            text += " GROUP BY " + self._word("{}", "ROLLUP({})", "CUBE({})").format(
                ", ".join(names[: len(groups)])
            )
            text += self._word(
                "", f" HAVING {self._condition([*groups, *totals, ('COUNT(Id)', _NUMBER)], 1)}"
            )
        return text + self._rest(names)

    def family(self):
        things = f"FROM Thing__c{self._where()}"
        children = f"FROM Things__r{self._where()}{self._rest(self._fields())}"
        return self._word(
            f"SELECT Name, (SELECT {', '.join(self._fields())} {children}) FROM Account",
            f"SELECT Name FROM Account WHERE Id {self._word('IN', 'NOT IN')} (SELECT Account__c {things})",
            f"SELECT COUNT(Id) FROM Task WHERE WhatId {self._word('IN', 'NOT IN')} (SELECT Id {things})",
        )

    def _word(self, *words):
        return self._chance.choice(words)

    def _fields(self):
        return self._chance.sample(sorted(LITERALS), self._chance.randint(1, 3))

    def _group(self):
        name, part = self._fields()[0], self._word(*_PARTS.split())
        moment = self._word("Day__c", "At__c", "convertTimezone(At__c)")
        return self._word((name, LITERALS[name]), (f"{part}({moment})", _DAY if "ONLY" in part else _NUMBER))

    def _where(self):
        return self._word("", *[f" WHERE {self._condition([*LITERALS.items(), self._group()], 2)}"] * 3)

    def _condition(self, terms, depth):
        if depth and self._chance.random() < 0.35:
            left, right = (self._condition(terms, depth - 1) for _ in range(2))
            return self._word(f"({left} AND {right})", f"({left} OR {right})", f"(NOT {left})")
        name, literals = self._chance.choice(terms)
        one, other = self._chance.choices([*literals.split(), "null", ":none", ":empty"], k=2)
        single = ["=", "!=", "<", "<=", ">", ">=", *["LIKE"] * 3 * (literals is _TEXT)]
        many = ["INCLUDES", "EXCLUDES"] if name == "Tags__c" else ["IN", "NOT IN"]
        listed = one if one.startswith(":") else f"({one}, {other})"
        return self._word(
            *[f"{name} {self._word(*single)} {one}"] * 2, f"{name} {self._word(*many)} {listed}"
        )

    def _rest(self, names):
        order = ", ".join(name + self._word("", " DESC") + self._word("", " NULLS LAST") for name in names)
        window = self._word("", "", " LIMIT 0", " LIMIT :n", " LIMIT 2147483647", " LIMIT 4 OFFSET 2")
        return self._word("", f" ORDER BY {order}") + window
