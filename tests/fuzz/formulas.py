"""Formulas, deployed as a field, a default or a validation rule, then saved with and queried."""

from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz.mutation import CLEAR_ERRORS, corpus, mutated
from metadata.kit import field, project, rule
from support import org_with

from sfsim.formulas.functions import FUNCTIONS
from sfsim.packages import Field

INPUTS = [Field("Blank__c", "number"), Field("Share__c", "percent"), Field("Tags__c", "multipicklist")]
VALUES = {
    "Number": "0 1 -1 0.5 12 55296 999999 1e18 -1e99 1e-99 (1e99*1e26) Blank__c Share__c NumberOfEmployees",
    "Text": "Name Site Id Industry Tags__c Parent.Name $User.Email '' '(' 'ß😀' '1e99' '2027-02-30' "
    "'0001-01-01' '23:59:59.9999' '(a*)*b' '(a{999}){999}' '(?au)' LPAD('a',999999,'a')",
    "Boolean": "TRUE FALSE IsPartner $Permission.Any",
    "Date": "TODAY() DATE(1,1,1) DATE(9999,12,31) DATE(1700,1,1) DATE(4000,12,31)",
    "DateTime": "NOW() CreatedDate DATETIMEVALUE('0001-01-01') DATETIMEVALUE('9999-12-31') FROMUNIXTIME(-1)",
    "Time": "TIMENOW() TIMEVALUE('23:59:59.999999')",
}
ABOUT_THE_SAVE = "ISNEW() || ISCHANGED(Name) && PRIORVALUE(Share__c) > 0"
PLACES = [*["formula"] * 6, "defaultValue", "rule"]
PYTHON_TYPES = {"Text": str, "Checkbox": bool, "Date": date, "DateTime": datetime, "Time": time}
FIELD_TYPES = {"Boolean": ["Checkbox"], "Number": ["Number", "Percent", "Currency"]}


class Formulas:
    def __init__(self):
        self._org = org_with(fields={"Account": INPUTS}, timezone="Pacific/Auckland")
        (parent,) = self._org.insert("Account", [{"Name": "Parent"}])
        self._row = {
            "Name": "Acme",
            "ParentId": parent,
            "NumberOfEmployees": 7,
            "Share__c": 25,
            "Tags__c": "a;b",
        }
        self._org.insert("Account", [self._row])
        self._samples = [*corpus("*-meta.xml", r"(?s)[fF]ormula>(.+?)</"), *VALUES.values(), ABOUT_THE_SAVE]

    def make(self, chance):
        """One damaged formula or, since deploying is the slow part, several sound ones."""
        if chance.random() < 0.5:
            return [_definition(chance) for _ in range(8)]
        kind, place, text = _definition(chance)
        text = chance.choice([text, chance.choice(self._samples)])
        return [(kind, place, mutated(chance, text, self._samples))]

    def attempt(self, given):
        org = self._org.fork()
        try:
            with TemporaryDirectory() as folder:
                org.deploy(project(Path(folder), *(_files(f"F{n}", *each) for n, each in enumerate(given))))
        except CLEAR_ERRORS:
            return False
        with suppress(*CLEAR_ERRORS):
            org.insert("Account", [self._row])
        for n, (kind, _, _) in enumerate(given):
            soql = f"SELECT F{n}__c FROM Account WHERE F{n}__c != null ORDER BY F{n}__c"
            with suppress(*CLEAR_ERRORS):
                rows = _rows(org, soql, fast_path=True)
                assert rows == _rows(org, soql, fast_path=False), "the query paths differ"
                assert all(type(row[f"F{n}__c"]) is PYTHON_TYPES.get(kind, Decimal) for row in rows)
        return True


def _rows(org, soql, fast_path):
    org.configure(fast_path=fast_path)
    return org.query(soql)


def _files(name, kind, place, text):
    if place == "rule":
        condition = text if kind == "Checkbox" else f"ISNULL({text})"
        files = field(f"Account.{name}__c", kind) | rule(f"Account.{name}", condition)
    else:
        files = field(f"Account.{name}__c", kind, **{place: text})
    return {path: content.encode(errors="surrogatepass") for path, content in files.items()}


def _definition(chance):
    kind, place = chance.choice(sorted(VALUES)), chance.choice(PLACES)
    return chance.choice(FIELD_TYPES.get(kind, [kind])), place, _formula(chance, kind, chance.randint(1, 3))


def _formula(chance, kind, depth):
    if kind == "Location":  # only a function's argument can be one
        return f"GEOLOCATION({_formula(chance, 'Number', depth)}, {_formula(chance, 'Number', 0)})"
    if not depth or chance.random() < 0.15:
        return chance.choice([*VALUES[kind].split() * 3, "NULL"])
    other = chance.choice(sorted(VALUES))
    forms = [
        ("IF({}, {}, {})", ["Boolean", kind, kind]),
        ("CASE({}, {}, {}, {})", [other, other, kind, kind]),
        ("BLANKVALUE({}, {})", [kind, kind]),
        *[(f"({{}} {symbol} {{}})", kinds) for symbol, kinds in _operators(kind, other)],
    ]
    for name, overloads in FUNCTIONS.items():
        for each in (each for each in overloads if each.result == kind):
            kinds = [one.strip("?=*") for one in each.parameters]
            forms.append((f"{name}({', '.join(['{}'] * len(kinds))})", kinds))
    form, kinds = chance.choice(forms)
    return form.format(*(_formula(chance, each, depth - 1) for each in kinds))


def _operators(kind, other):
    return {
        "Number": [*[(symbol, [kind, kind]) for symbol in "+-*/^^"], ("-", [other, other])],
        "Text": [("&", [kind, kind]), ("+", [kind, kind])],
        "Boolean": [("=", [other, other]), ("<", [other, other]), ("&&", [kind, kind])],
    }.get(kind, [("+", [kind, "Number"]), ("-", [kind, "Number"])])
