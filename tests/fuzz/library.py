"""Calls of the Apex library's members, written from their declarations, on edge arguments."""

import re

from fuzz.mutation import CLEAR_ERRORS
from support import NOW

from sfsim import Org
from sfsim.apex import stdlib  # noqa: F401  # declares the library
from sfsim.apex.registry import LIBRARY, parse_type
from sfsim.apex.types import VOID, TypeKind

_INTEGERS = "0 1 -1 2 12 13 33 100 55296 1114112 999999999 2147483647 (-2147483647-1)"
_STRINGS = r"""
    '' 'a' 'Name' 'Account' 'Owner.Name' '\u0020' '\u0000' '\uD800' 'a\uDC00\uD83D\uDE00' '\u0130\u00DF'
    '\u0663\u00B2' '-1' '1e999999999' 'NaN' '2027-13-45' '9999-12-31\u002023:59:59'
    '0001-01-01T00:00:00+14:00' '1/1/0' '001000000000001' 'America/New_York' 'GMT+99' '../x' '(' '\\' '$9'
    '${a' '(a*)*b' '{0}{9' '{0,date}' '%' '%C3' '&#xD800;&#99999999999;' '\\uD8' 'yyyyyyGwWzZXXXX\''
    '{"a":[1e999,null,{}]}' '[[1]]' '{"Name":1}' 'null' '<a\u0020b="c">d</a>' 'https://[x:99999/'
    'https://example.com/a?b' 'AES128' 'SHA-256' 'hmacSHA1' 'RSA' 'UTF-8' 'UTF-16' 'idna' 'hex'
    'SELECT\u0020Id\u0020FROM\u0020Account' 'List<' 'local.a.b' '9'.repeat(5000) 'a'.repeat(500000)
    '['.repeat(20000) '<a>'.repeat(20000)
"""
VALUES = {
    "Boolean": "true false",
    "Integer": _INTEGERS,
    "Long": "0L -1L 253402300800000L 9223372036854775807L (-9223372036854775807L-1)",
    "Double": "0.0d -1.5d 0.5d Math.pow(10,308) Math.pow(10,-320) Math.exp(1000.0d) Math.sqrt(-1.0d)",
    "Decimal": "0.0 -1.5 0.001 9999999999999999999.5 Decimal.valueOf('1e30000') Decimal.valueOf('-1e-30000')",
    "String": _STRINGS,
    "Id": "UserInfo.getUserId() record.Id (Id)'000000000000000' (Id)'707000000000001'",
    "Blob": r"Blob.valueOf('') Blob.valueOf('0123456789abcdef') EncodingUtil.convertFromHex('ff00d8')",
    "Date": "Date.today() Date.newInstance(1,1,1) Date.newInstance(9999,12,31) Date.newInstance(2028,2,29)",
    "Datetime": "System.now() Datetime.newInstanceGmt(1,1,1) Datetime.newInstanceGmt(9999,12,31,23,59,59)",
    "Time": "Time.newInstance(0,0,0,0) Time.newInstance(23,59,59,999)",
    "SObject": "record Account.SObjectType.newSObject() Event.SObjectType.newSObject(null,true) "
    "Database.query('SELECT\\u0020COUNT(Id)\\u0020FROM\\u0020User')[0]",
    "System.Type": "String.class Account.class List<Date>.class Map<Id,Blob>.class Set<Long>.class Own.class",
    "Schema.SObjectType": "Account.SObjectType User.SObjectType AsyncApexJob.SObjectType",
    "Schema.SObjectField": "Account.Name Account.Id Contact.Birthdate Account.AnnualRevenue Account.OwnerId",
    "Object": "own ring",
}
PRELUDE = """class Own { Own next; Date day; List<Integer> items; }
Own own = new Own(); own.next = own; List<Object> ring = new List<Object>(); ring.add(ring);
Account record = new Account(Name = 'a');
"""
USES = ["System.debug({});", "JSON.serialize({});", "System.hashCode({});", "Object o = '' + {};"]


class Library:
    def __init__(self):
        self._org = Org(NOW, "Pacific/Auckland")
        self._members = {info: list(_members(info)) for info in LIBRARY.values()}
        self._all = [member for members in self._members.values() for member in members]
        self._makers = {}
        for member in self._all:
            self._makers.setdefault(member[1].returns.info, []).append(member)

    def make(self, chance):
        """A few calls on one receiver, so that they meet each other's effects."""
        first = chance.choice(self._all)
        owner, bindings = first[1].owner, self._bindings(chance, first[1].owner)
        lines = [chance.choice(["", "insert record;"])]
        if not first[1].is_static:
            lines.append(f"{bindings['Self']} it = {self._value(chance, bindings['Self'], 3)};")
        alike = [each for each in self._members[owner] if each[1].is_static or not first[1].is_static]
        for member in [first, *chance.choices(alike, k=3)]:
            call = self._call(chance, member, bindings, 2, "it")
            use = "{};" if member[1].returns == VOID else chance.choice(USES)
            lines.append(f"try {{ {use.format(call)} }} catch (Exception e) {{}}")
        return "\n".join(lines)

    def attempt(self, text):
        try:
            self._org.fork().execute(PRELUDE + text)
        except CLEAR_ERRORS:
            return False
        return True

    def _bindings(self, chance, owner):
        pool = [parse_type(name) for name in ("String", "Object", "Decimal", "SObject", "Id", "Double")]
        bindings = {name: chance.choice(pool) for name in ("T", "K", "V")}
        generic = f"{owner.name}<{','.join(owner.parameters)}>" if owner.parameters else owner.name
        return bindings | {"Self": parse_type(generic).bound(bindings), "Triggered": parse_type("SObject")}

    def _call(self, chance, member, bindings, depth, receiver=None):
        form, method = member
        values = [self._value(chance, each.bound(bindings), depth - 1) for each in method.parameters]
        target = bindings["Self"] if form.startswith("new") else method.owner.name
        if not method.is_static:
            target = receiver or f"({self._value(chance, bindings['Self'], depth - 1)})"
        return form.format(target, ", ".join(values))

    def _value(self, chance, of, depth):
        name = of.info.name
        makers = self._makers.get(of.info, [])
        if chance.random() < 0.06 or depth < -2:
            return f"({of}) null"
        if name == "Object" and chance.random() < 0.9:
            other = chance.choice(
                [*VALUES, *VALUES, "List<Object>", "Map<Object,Object>", "Set<Object>", *LIBRARY]
            )
            return f"(Object) ({self._value(chance, parse_type(other).bound({}), depth)})"
        if name in ("List", "Set", "Map", "Iterable") and of.args:
            items = [
                " => ".join(self._value(chance, each, depth - 1) for each in of.args)
                for _ in range(chance.randrange(4))
            ]
            return f"new {re.sub('^Iterable', 'List', str(of))}{{{', '.join(items)}}}"
        if name in VALUES and (depth < 1 or chance.random() < 0.9):
            return f"({of}) ({chance.choice(VALUES[name].split())})"
        if of.kind is TypeKind.ENUM and of.info.constants:
            return f"{name}.{chance.choice(list(of.info.constants.values())).name}"
        if not makers:
            return f"({of}) null"
        maker = chance.choice([each for each in makers if each[1].is_static or depth > 1] or makers)
        return self._call(chance, maker, self._bindings(chance, maker[1].owner), depth)


def _members(info):
    """Each with the form of its use, which takes the receiver and the arguments."""
    yield from (("new {}({})", each) for each in info.constructors)
    for overloads in info.methods.values():
        yield from ((f"{{}}.{each.name}({{}})", each) for each in overloads if each.function)
    for each in info.variables.values():
        forms = [(f"{{}}.{each.name}", each.getter), (f"{{}}.{each.name} = {{}}", each.setter)]
        yield from ((form, accessor) for form, accessor in forms if accessor)
