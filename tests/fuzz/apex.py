"""Apex, from its grammar and from the case files: run as a script, or deployed as a class and tested."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz.library import VALUES
from fuzz.mutation import CLEAR_ERRORS, corpus, mutated
from probes.kit import APEX, FILES, org_of, topic_of

from sfsim.runbook.apex_text import string

TYPES = ["Integer", "Long", "Double", "Decimal", "String", "Boolean", "Date", "Datetime", "Id"]
NAMES = {name: f"a{name}" for name in TYPES} | {
    "Object": "anything",
    "Account": "record",
    "SObject": "some",
    "List<Integer>": "numbers",
    "List<Account>": "records",
    "Map<Object,String>": "texts",
    "Box": "box",
    "Kind": "kind",
}
PRELUDE = """enum Kind { A, B } class OwnException extends Exception {}
class Box { Integer n; Box next; Decimal d { get { return d; } set { d = value; } } static Long total; }
static Object same(Object given) { return given; }
Object anything = 1; Account record = new Account(Name = 'a'); SObject some = record; Box box = new Box();
List<Integer> numbers = new Integer[2]; List<Account> records = new List<Account>{record, null};
Map<Object,String> texts = new Map<Object,String>(); Kind kind;
""" + "".join(f"{name} a{name} = {VALUES[name].split()[1]};\n" for name in TYPES)

# Bars part the choices. A word in angle quotes is filled in: a type's name with an expression of that type,
# = with one of the form's own type, «place» with a variable of it, and «do» with a statement.
_COMMON = """(«Boolean» ? «=» : «=») | («=» ?? «=») | ((«type») («Object»)) | («place» = «=») |
    ((«type») same(«=»))"""
_NUMBER = """(«=» + «number») | («=» - «=») | («number» * «=») | («=» / «number») | (- «=») | «place»++ |
    (--«place») | («place» *= «number») | («place» /= «=») | («place» += «=») | ((«type») «number»)"""
_BITS = "(«=» << «Integer») | («=» >>> «Long») | («=» >> «=») | («=» ^ «=») | (~«=») | («place» &= «=»)"
FORMS = {
    "Integer": f"{_NUMBER} | {_BITS} | «Box»?.n | «List<Integer>»[«=»] | «Kind».ordinal()",
    "Long": f"{_NUMBER} | {_BITS} | «Integer»",
    "Double": f"{_NUMBER} | «Long» | «Decimal»",
    "Decimal": f"{_NUMBER} | «Double» | «Account».AnnualRevenue",
    "String": "(«=» + «any») | («any» + «=») | («place» += «any») | «Account»?.Parent.Name | «Id»",
    "Boolean": """(«Object» == «any») | («any» < «any») | («number» >= «number») | («Box» === «Box») |
        (!«=») | («=» && «=») | («=» ^ «=») | (same(«any») instanceof «any type») | («String» > «Id») |
        («Date» < «Datetime»)""",
    "Date": "(«=» + «Long») | («=» - «Integer») | «place»++",
    "Datetime": "(«=» + «number») | («=» - «number») | «Date»",
    "Id": "«String» | «SObject».Id",
    "Object": "((Object) («any»)) | «SObject».get(«String»)",
    "Account": """new Account(Name = «String», AnnualRevenue = «number») | «List<Account>»[«Integer»] |
        [SELECT Name FROM Account WHERE Name = :«any» LIMIT :«Integer»] | «=».Parent""",
    "SObject": "«Account»",
    "List<Integer>": "new Integer[«Integer»] | new Integer[]{«Integer», «Integer»} | new List<Integer>(«=»)",
    "List<Account>": "[SELECT Id FROM Account WHERE Id IN :«any» OR AnnualRevenue > :«number»] | «=».clone()",
    "Map<Object,String>": "new Map<Object,String>{«any» => «String», «any» => «String»}",
    "Box": "new Box() | «=»?.next",
    "Kind": "Kind.A | Kind.valueOf(«String»)",
}
PLACES = {
    "Integer": "«Box».n | numbers[«=»] | record.NumberOfEmployees",
    "Long": "Box.total",
    "Decimal": "box.d | record.AnnualRevenue",
    "String": "«Account».Name",
    "Account": "record.Parent | records[«Integer»]",
}
STATEMENTS = """System.debug(«any»); | anything = «any»; | if («Boolean») «do» else «do» | insert «Account»; |
    for (Object «new» : «List<Integer>») { «do» continue; } | do { «do» break; } while («Boolean»); |
    for (Integer «new» = 0; «Boolean»; aInteger++) { try { «do» } finally { break; } } |
    if («Boolean») throw new OwnException(«String»); | if («Boolean») return; | upsert «List<Account>»; |
    try { «do» } catch (Exception «new») { «do» } finally { «do» } | switch on «Kind» { when A, B { «do» } } |
    switch on «String» { when null, 'a' { «do» } when else { «do» } } | System.debug(«number»); |
    switch on «SObject» { when Account «new» { «do» } } |
    for (Account[] «new» : [SELECT Id FROM Account]) «do»"""
_CODE = (".cls", ".trigger")
_LITERAL = re.compile(r"'(?:[^'\\\n]|\\.)*'|\b[0-9]+(?:\.[0-9]+|L)?\b")


class Apex:
    def __init__(self):
        self._scripts, self._classes = (
            [],
            [("apex-language-classes", text) for text in corpus("*.cls", r"(?s).+")],
        )
        for topic, file in FILES.items():
            self._classes += [(topic, text) for path, text in file.files.items() if path.endswith(_CODE)]
        for probe in APEX:
            self._scripts.append(
                (topic_of(probe), probe.file.setup + re.split(r"(?m)^--", probe.entry.apex)[0])
            )
        self._samples = [text for _, text in self._scripts + self._classes]

    def make(self, chance):
        """The file of probes whose org it runs in, whether it is deployed, and the text."""
        way = chance.randrange(10)
        if way < 4:
            text = "\n".join(_filled(chance, "«do»", "", 4) for _ in range(chance.randint(1, 2)))
            return "apex-numbers", False, PRELUDE + (text if way else mutated(chance, text, self._samples))
        name, text = chance.choice(self._scripts if way < 8 else self._classes)
        if way in (4, 5):
            return name, False, _LITERAL.sub(lambda found: _edge(chance, found[0]), text)
        return name, way >= 8, mutated(chance, text, [text, chance.choice(self._samples)])

    def attempt(self, given):
        name, is_file, text = given
        org = org_of(name).fork()
        try:
            if is_file:
                _deploy_and_use(org, text)
            else:
                org.execute(text)
            org.advance("1m")
        except CLEAR_ERRORS:
            return False
        return True


def _deploy_and_use(org, text):
    kind, name = (re.findall(r"(?i)\b(class|interface|enum|trigger) (\w{1,40})", text) or [("", "None")])[0]
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.{'trigger' if kind == 'trigger' else 'cls'}")
        path.write_bytes(text.encode(errors="surrogatepass"))
        org.deploy(folder)
    org.insert("Account", [{"Name": "a"}])
    org.execute(f"System.debug(JSON.serialize(Type.forName('{name}')?.newInstance()));")
    if "@istest" in text.lower():
        org.run_tests()


def _edge(chance, literal):
    """Now and then, an edge value of the literal's type or, for a text, a damaged one."""
    if chance.random() < 0.8:
        return literal
    kind = (
        "String"
        if "'" in literal
        else "Decimal"
        if "." in literal
        else "Long"
        if "L" in literal
        else "Integer"
    )
    if kind == "String" and chance.random() < 0.6:
        inner = literal[1:-1].replace("\\\\", "\\")
        return string(mutated(chance, inner, [inner]))
    return chance.choice([f"(({kind}) null)", *VALUES[kind].split()])


def _filled(chance, form, of, depth):
    def part(match):
        word = match[1]
        if word in ("type", "any type", "new"):
            return {"type": of, "new": f"v{chance.randrange(10**6)}"}.get(word) or chance.choice(list(NAMES))
        if word == "do":
            return _filled(chance, _one(chance, STATEMENTS) if depth > 0 else "{}", "", depth - 1)
        if word == "place":
            return _filled(chance, chance.choice([NAMES[of], _one(chance, PLACES.get(of, NAMES[of]))]), of, 0)
        wanted = chance.choice({"=": [of], "any": list(NAMES), "number": TYPES[:4]}.get(word, [word]))
        if depth > 0 and chance.random() < 0.7:
            return _filled(
                chance, _one(chance, chance.choice([_COMMON, *[FORMS[wanted]] * 3])), wanted, depth - 1
            )
        edges = VALUES[wanted].split() if wanted in TYPES else [NAMES[wanted]]
        return chance.choice([NAMES[wanted], *[f"({chance.choice(edges)})"] * 6, f"(({wanted}) null)"])

    return re.sub("«(.+?)»", part, form)


def _one(chance, choices):
    return chance.choice(re.split(r" \|\s+", choices))
