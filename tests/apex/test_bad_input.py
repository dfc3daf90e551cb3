"""Apex that is wrong, very large, or named as Python's own things are."""

import warnings

import pytest
from support import NOW, write_files

from sfsim import InputError, Org, Unsupported
from sfsim.apex.syntax.source import CompileError
from sfsim.errors import SeveralErrors
from sfsim.runbook.apex_text import string


@pytest.fixture(scope="module")
def shared_org():
    return Org(now=NOW)


@pytest.fixture
def org(shared_org):
    return shared_org.fork()


def problems_of(action, argument):
    with pytest.raises(SeveralErrors) as caught:
        action(argument)
    return [(each.file, each.line, each.column, each.cause, each.fix) for each in caught.value.problems]


def test_all_syntax_errors_come_at_once_and_nothing_is_deployed(org, tmp_path):
    files = {
        "Good.cls": "public class Good {}",
        "One.cls": 'public class One {\r\n  void a() { Integer i = 1 }\r\n  void b() { f("x"); }\r\n}',
        "Two.cls": "\ufeffpublic class Two { String s = 'open; }",
    }
    assert problems_of(org.deploy, write_files(tmp_path, files)) == [
        ("One.cls", 2, 27, "expected ';' but found '}'", None),
        (
            "One.cls",
            3,
            16,
            "expected an expression but found '\"'",
            "Apex strings take straight single quotes",
        ),
        ("Two.cls", 1, 31, "this string is never closed", None),
    ]
    assert org.query("SELECT COUNT() FROM ApexClass") == 0


def test_a_slip_gets_a_suggestion(org):
    script = (
        "Integer total;\ntotl++;\nStrng s;\nnew Account().Nmae = '';\n'a'.lenght();\nDatabase.SaveResul r;"
    )
    assert [(line, fix) for _, line, _, _, fix in problems_of(org.execute, script)] == [
        (2, "did you mean total?"),
        (3, "did you mean String?"),
        (4, "did you mean Name?"),
        (5, "did you mean length?"),
        (6, "did you mean Database.SaveResult?"),
    ]


@pytest.mark.parametrize(
    "name",
    ["eval", "None", "lambda", "rt", "t1", "c0", "self", "def", "print", "routine"],
)
def test_python_names_are_ordinary_names(org, name):
    script = f"""
        class {name} {{
            public Integer {name} = 2;
            public Integer {name}(Integer {name}) {{ return {name}; }}
        }}
        {name} {name} = new {name}();
        System.debug({name}.{name}({name}.{name} + 1));
    """
    assert org.execute(script).debug == ["3"]


@pytest.mark.parametrize(
    "script", ["eval('1');", "'a'.__class__.mro();", "Object o = rt;", "Object o = new Account().sobject;"]
)
def test_python_is_out_of_reach(org, script):
    with pytest.raises(CompileError, match="does not exist"):
        org.execute(script)


@pytest.mark.parametrize(
    "text",
    ["'); import os #", '"""', "{rt.db}", "%s %(a)s", "\\", "\x00\x1b[2J", "\n/* //", "' OR Name != '"],
)
def test_a_literal_stays_text(org, text):
    org.insert("Account", [{"Name": "Acme"}])
    script = (
        f"String s = {string(text)}; System.debug(s); System.debug([SELECT Id FROM Account WHERE Name = :s]);"
    )
    assert org.execute(script).debug == [text, "()"]


def test_constants_where_python_expects_none_warn_of_nothing(org):
    with warnings.catch_warnings(action="error"):
        assert org.execute("System.debug('a'?.length() + '' + (1 == null));").debug == ["1false"]


LARGE = {
    "else if": ("".join(f"if (n == {i + 2}) n = 0; else " for i in range(2000)) + "n = 7;", 7),
    "when": ("switch on n + 1500 {" + "".join(f"when {i} {{ n = {i}; }}" for i in range(2000)) + "}", 1501),
    "sum": (f"n = {' + '.join(['n'] * 3000)};", 3000),
    "text": (f"n = ('' + {' + '.join(['n'] * 3000)}).length();", 3000),
    "and": (f"n = {' && '.join(['n > 0'] * 3000)} ? 5 : 0;", 5),
    "??": (f"Integer none; n = {'none ?? ' * 1000} 4;", 4),
    "calls": (f"n = 'ab'{'.trim()' * 290}.length();", 2),
    "safe calls": (f"n = 'ab'{'?.trim()' * 290}.length();", 2),
    "brackets": (f"n = {'(1 + ' * 45}n{')' * 45};", 46),
    "blocks": (f"{'if (n > 0) {' * 45} n = 9; {'}' * 45}", 9),
    "loops": ("".join(f"for (Integer i{i} = 0; i{i} < 1; i{i}++)" for i in range(15)) + "n = 3;", 3),
    "items": (f"n = new List<Integer>{{{', '.join(['1'] * 10_000)}}}.size();", 10_000),
}


@pytest.mark.parametrize("kind", LARGE)
def test_large_code_runs(org, kind):
    code, result = LARGE[kind]
    assert org.execute(f"Integer n = 1; {code} System.debug(n);").debug == [str(result)]


TOO_LARGE = {
    "nested more than 100 deep": f"Integer n = {'(' * 5000}1{')' * 5000};",
    "more than 10,000 operands": f"Integer n = {'1+' * 20_000}1;",
    "more than 300 links": f"'a'{'.trim()' * 5000};",
    "this number is too large": f"Decimal d = {'9' * 5000}.0;",
    "longer than 3,000,000 characters": " " * 3_000_001,
    "nested too deeply": "'a'" + ".remove('a'" * 40 + f"){'.trim()' * 290}" * 40 + ";",
}


@pytest.mark.parametrize("cause", TOO_LARGE)
def test_code_past_a_limit_is_refused(org, cause):
    with pytest.raises(InputError, match=cause):
        org.execute(TOO_LARGE[cause])


def test_more_loops_than_python_nests_are_unsupported(org):
    with pytest.raises(Unsupported, match="nested more deeply"):
        org.execute("Boolean b = false;" + "while (b) " * 25 + "{}")
