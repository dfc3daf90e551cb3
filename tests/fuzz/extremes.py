"""Input that would be costly if taken at its word. It runs by itself, since it caps its process."""

import os
import resource
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
import requests
from flows import kit
from history.test_reading import JOBS_PAGE
from logs.kit import chunk
from metadata.kit import deployed, field
from support import NOW, write_files

from sfsim import InputError, Org, PlatformError, Unsupported
from sfsim.check.baseline import read_baseline
from sfsim.remote.parity.probes import read_probes

MEMORY_BYTES = 2**30
CPU_SECONDS = 60


def refused(cause):
    return pytest.raises((InputError, PlatformError, Unsupported), match=cause)


def queries(org, folder):
    org.insert("Account", [{"Name": "b"}])
    select = "SELECT COUNT() FROM Account WHERE "
    assert org.query(select + " AND ".join(f"Name > '{n}'" for n in range(1_300))) == 1
    assert (
        org.query(select + " OR ".join(f"Name IN ('{n}', '{'ab'[n == 0]}')" for n in range(1_100, -1, -1)))
        == 1
    )
    assert len(org.query("SELECT Name FROM Account GROUP BY " + "Name," * 5_000 + "Name")) == 1
    with refused("longer than"):
        org.query(select + "(" * 10**7)
    with refused("parentheses deep"):
        org.query(select + "(" * 10**4)


def apex(org, folder):
    assert org.execute("String s = '9'.repeat(20000); System.debug(s.replaceAll(s, 'a'));").debug == ["a"]
    for pattern, cause in [
        ("'(|)'.repeat(99) + '(?!)'", "backtracks for so long"),
        ("'a'.repeat(999999)", "characters"),
    ]:
        with refused(cause):
            org.execute(f"Pattern.matches({pattern}, 'a');")
    with refused("extend one another"):
        org.execute("".join(f"class C{n} extends C{n + 1} {{}}" for n in range(2_000)) + "class C2000 {}")
    with refused("did you mean value0"):
        org.execute("".join(f"Integer value{n}; valeu{n} = 1;" for n in range(3_000)))
    with refused("finally blocks are nested"):
        org.execute("try {} finally {" * 40 + "}" * 40)
    with refused("words and symbols"):
        org.execute("n++;" * 700_000)


def formulas(org, folder):
    pattern = "(|)" * 99 + "(?!)"
    org = deployed(folder, field("User.F__c", "Checkbox", formula=f"REGEX(LastName, '{pattern}')"))
    with refused("backtracks for so long"):
        org.query("SELECT F__c FROM User")


def markup(org, folder):
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    for text, cause in [
        (aliases, "with aliases"),
        (f"[&a {'x' * 100_000}{', *a' * 20_000}]", "with aliases"),
        ("[" * 10**5, "nested"),
        ("#" * 10**7, "larger than"),
    ]:
        with refused(cause):
            org.generate(write_files(folder, {"recipe.yaml": text}) / "recipe.yaml")
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    for text in (f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><a b="&e12;">&e12;</a>', "<a>" * 10**6):
        with refused("not well-formed|DOCTYPE"):
            deployed(folder, dict.fromkeys(field("Account.F__c", "Text"), text))


def loads(org, folder):
    with refused("nested"):
        org.load(write_files(folder, {"Account.json": "[" * 10**6}) / "Account.json")
    with refused("a row has over"):
        org.load(write_files(folder, {"Account.csv": "Name\n" + "," * 30_000_000}) / "Account.csv")
    with ZipFile(folder / "export.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("Account.json", "refused, were it read before the next file is counted")
        archive.writestr("Contact.csv", "LastName\n")
        archive.getinfo("Contact.csv").file_size = 2**40
    with refused("one load takes at most"):
        org.load(folder / "export.zip")


def flows(org, folder):
    with refused("at most 3,000 elements"):
        deployed(folder / "large", kit.flow("Try", None, *(kit.variable(f"v{n}") for n in range(3_001))))
    with refused("not well-formed"):
        deployed(folder / "damaged", {"flows/Try.flow-meta.xml": "<start>" * 10**5})
    with refused("did you mean element0"):
        typos = (kit.assign(f"Element{n}", (f"Elemnet{n}", "Assign", "a")) for n in range(1_000))
        deployed(folder / "typos", kit.flow("Try", None, *typos))
    doubling = [("textTemplates", {"name": f"t{n}", "text": f"{{!t{n + 1}}}" * 2}) for n in range(35)]
    mail = kit.action("Mail", "emailSimple", {"emailBody": kit.Ref("t0"), "sendRichBody": True})
    again = kit.element("subflows", "Again", flowName="Endless")
    note = kit.assign("Note", ("t35", "Assign", kit.Ref("$Flow.InterviewGuid")), then="Again")
    org = deployed(
        folder / "endless",
        kit.flow("Doubling", None, mail, *doubling, kit.variable("t35")),
        kit.flow("Endless", None, note, again, kit.variable("t35")),
    )
    for name in ("Doubling", "Endless"):
        with refused("CPU time"):
            org.execute(f"Flow.Interview.createInterview('{name}', new Map<String, Object>()).start();")


def large_files(org, folder):
    """Each is twice as large as the memory that this process may have. It takes no room on the disk."""
    for name, start, read in [
        ("job.log", chunk(1), org.load),
        ("pages.txt", JOBS_PAGE, org.load),
        ("baseline.json", "{", read_baseline),
        ("probes.yaml", "probes:", lambda path: read_probes([path], org.database.schema)),
        ("probe.apex", "//", lambda path: read_probes([path], org.database.schema)),
        ("flows/Try.flow-meta.xml", "<Flow>", lambda path: org.deploy(path.parent)),
    ]:
        path = write_files(folder, {name: start}) / name
        os.truncate(path, 2 * MEMORY_BYTES)
        with refused("at most|larger than"):
            read(path)
        path.unlink()


def bodies(org, folder):
    with org.serve() as server, requests.Session() as session:
        session.trust_env, session.headers["Authorization"] = False, f"Bearer {server.token}"
        accounts, login = "/services/data/v62.0/sobjects/Account", "/services/Soap/u/62.0"
        for path, body, answer in [
            (accounts, b" " * 10**8, "larger than"),
            (accounts, b"[" * 10**6, "nested more than"),
            (accounts, b"[" + b"[]," * 10**7, "commas and brackets"),
            (login, b"<a>" * 10**6, "levels"),
            (login, b"<a>" + b"<a/>" * 10**6, "elements"),
            (f"{accounts}?{'a' * 50_000}", b"", "URI is longer"),
        ]:
            assert answer in session.post(server.url + path, body).text, answer


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    for attempt in (queries, apex, formulas, markup, loads, flows, large_files, bodies):
        attempt(Org(NOW, fast_path=False), Path(sys.argv[1], attempt.__name__))
