"""SOSL, from its grammar and from the probes, as the API and Apex write it."""

from fuzz.mutation import CLEAR_ERRORS, corpus, mutated
from fuzz.queries import BINDS, TEXTS, Grammar, org_of_things
from probes.kit import QUERIES

from sfsim.soql.search_terms import matches, parse_terms, words_of

WORDS = [
    *TEXTS,
    "ab",
    "a*",
    "a?",
    "*",
    "?b",
    "ss",
    "fi",
    "Red",
    "1\\+1",
    "555 0100",
    "a\\@b.c",
    "\\",
    "½",
    "㍿",
]
WORDS += ['"a b"', '""', '"a*', "AND", "OR", "AND NOT", "NOT", "(", ")", "a" + "*a" * 30 + "b", "\u0301"]
NAMES = ["ab " + "a" * 70, "ab fi", "Red Straße", "1+1 a@b.c", "(555) 0100", "½ ㍿ ab"]
GROUPS = ["", "", *(f" IN {name} FIELDS" for name in ("ALL", "NAME", "EMAIL", "PHONE", "SIDEBAR"))]
OBJECTS = ["Account", "Contact(LastName, Account.Name)", "Task(Subject, What.Name)", "User", "CronTrigger"]
OBJECTS += ["Account(toLabel(Industry), FORMAT(CreatedDate) d)", "Account(COUNT(Id))", "Thing__Share"]
OPTIONS = [
    "SNIPPET",
    "SNIPPET(target_length=9)",
    "HIGHLIGHT",
    "METADATA='LABELS'",
    "SPELL_CORRECTION = false",
]
OPTIONS += ["USER_MODE", "SYSTEM_MODE", "DIVISION = 'a'", "SECURITY_ENFORCED"]
LIMITS = ["", "", "", " LIMIT 0", " LIMIT 1", " LIMIT 3", " LIMIT :n", " LIMIT :none", " UPDATE TRACKING"]


class Searches:
    def __init__(self):
        self._orgs = [org_of_things(fast_path) for fast_path in (True, False)]
        for org in self._orgs:
            org.insert("Account", [{"Name": name} for name in NAMES])
            org.insert("Thing__c", [{"Name": name} for name in NAMES])
        self._accounts = self._orgs[0].query("SELECT Name FROM Account ORDER BY Id")
        self._cases = [text for probe in QUERIES if (text := probe.entry.query.strip()).startswith("FIND")]
        self._cases += corpus("*.cls", r"(?is)\[\s*(FIND\s.*?)\]")

    def make(self, chance):
        """Where it runs, and the search or only its terms."""
        terms = " ".join(chance.choices(WORDS, k=chance.choice([1, 1, 2, 3, 6])))
        terms = chance.choice([*[terms] * 40, f"{terms} " * 400, "(" * 60 + terms])
        place = chance.choice(["api", "api", "api", "terms", "terms", "inline", "dynamic"])
        if place == "terms":
            return place, chance.choice([terms, mutated(chance, terms, WORDS)])
        found = f"{{{terms}}}" if place == "api" else chance.choice([_quoted(terms), ":text", ":n", ":none"])
        objects = chance.sample([Grammar(chance).returning(), *OBJECTS[:2]], chance.choice([1, 1, 2]))
        objects += chance.choice([[], [], [], [chance.choice(OBJECTS)]])
        text = f"FIND {found}{chance.choice(GROUPS)}"
        text += chance.choice(["", *[f" RETURNING {', '.join(objects)}"] * 5])
        text += chance.choice(["", "", f" WITH {chance.choice(OPTIONS)}"]) + chance.choice(LIMITS)
        if chance.random() < 0.5:
            text = mutated(chance, chance.choice([text, text, chance.choice(self._cases)]), self._cases)
        return place, text

    def attempt(self, given):
        place, text = given
        try:
            if place == "terms":
                self._compare_with_a_scan(text)
            elif place == "api":
                fast, duckdb = (_outcome(org, text) for org in self._orgs)
                assert fast == duckdb, "the query paths differ"
                return not isinstance(fast, str)
            else:
                search = f"[{text}]" if place == "inline" else f"Search.query({_quoted(text)})"
                declared = "String text = 'ab', none; Integer n = 1;"
                self._orgs[0].fork().execute(f"{declared} System.debug({search});")
        except CLEAR_ERRORS:
            return False
        return True

    def _compare_with_a_scan(self, text):
        """The index must find what looking at every record finds."""
        apex = "System.debug([FIND :terms IN NAME FIELDS RETURNING Account(Name)][0].size());"
        terms = parse_terms(text)
        expected = sum(matches(terms, [words_of(each["Name"])]) for each in self._accounts)
        debug = self._orgs[0].fork().execute(f"String terms = {_quoted(text)}; {apex}").debug
        assert debug == [str(expected)], "the index and a scan differ"


def _quoted(text):
    """As a string of Apex."""
    escaped = (each if each.isprintable() and each not in "'\\" else f"\\u{ord(each):04x}" for each in text)
    return f"'{''.join(escaped)}'".replace("\\u005c", "\\\\").replace("\\u0027", "\\'")


def _outcome(org, text):
    try:
        return [each.records for each in org.search(text, **BINDS)]
    except CLEAR_ERRORS as error:
        return str(error)
