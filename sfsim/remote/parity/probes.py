"""Probes, and the files that hold them.

A probe asks the platform one question, and says what answer we expect and how we know it. The shipped probes
are both sfsim's own platform tests and what `sfsim parity` puts to a real org.
docs/reference/parity.md has the format.
"""

import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial
from pathlib import Path

from sfsim.apex.syntax.source import ApexSource
from sfsim.decoding import unicode_text
from sfsim.errors import InputError
from sfsim.remote.parity.blocks import querying, rolled_back
from sfsim.schema.catalog import Schema
from sfsim.schema.standard import standard_schema
from sfsim.yamlfile import MAX_BYTES, Document, Section, read_yaml

SHIPPED = Path(__file__).with_name("shipped")
PROJECT = SHIPPED / "project"  # The user deploys this project to the other org.
PROJECT_OBJECT = "Query_Probe__c"  # an org that has this object has the project
EVIDENCE = ("documented", "reported", "assumed")
_YAML, _QUERY, _APEX = (".yaml", ".yml"), (".soql",), (".apex",)
_WRITING_CLAUSE = re.compile(
    r"'(?:[^'\\]|\\.)*+'|\b(FOR\s+(?:VIEW|REFERENCE)|UPDATE\s+(?:TRACKING|VIEWSTAT))\b", re.IGNORECASE
)
_ONLY_SHIPPED = {
    "commit": "use `sfsim parity job` for a job of your own",
    "needs_flows": "deploy your own flows to both orgs",
    "needs_empty": "filter on the records that your probe makes",
    "rows": "use expect",
    "files": "deploy your own code to both orgs",
    "org": "sfsim's side is your org file",
    "only_in_sfsim": "use `sfsim exec` to run Apex in sfsim alone",
}


class Commit(Section):
    """What a probe commits before its block reads the result. TAG stands for a unique name."""

    job: str  # a class named TAG
    trigger: str | None = None  # named TAG too. It must act on nothing but the probe's own records
    start: str  # anonymous Apex
    until: str | None = None  # A query to repeat until it finds a row.
    redeploy: bool = False


class Entry(Section):
    """One probe, as it is written."""

    documented: str | None = None
    reported: str | None = None
    assumed: str | None = None
    source: str | None = None
    only_in_sfsim: str | None = None  # why no real org can be asked
    needs_empty: tuple[str, ...] = ()  # objects whose records in the other org would change the answer
    commit: Commit | None = None
    apex: str | None = None
    query: str | None = None
    expect: str | None = None  # the logged values as JSON, on one line
    output: str | None = None  # the logged values as a debug log has them, one to a line
    rows: str | None = None  # what the query finds after the file's setup has run, as a table

    @property
    def evidence(self) -> str | None:
        return next((kind for kind in EVIDENCE if getattr(self, kind)), None)

    @property
    def claim(self) -> str | None:
        return self.documented or self.reported or self.assumed


class ProbeFile(Section):
    needs_flows: bool = False  # those of PROJECT
    needs_empty: tuple[str, ...] = ()  # for all of its probes
    org: dict[str, str] = {}  # noqa: RUF012  # the settings of the org in which sfsim's tests run its probes
    files: dict[str, str] = {}  # noqa: RUF012  # a project that is deployed to that org, by path
    setup: str = ""
    probes: dict[str, Entry]


@dataclass(frozen=True)
class Probe:
    name: str
    entry: Entry
    write_code: Callable[[], str]
    file: ProbeFile = field(default_factory=lambda: ProbeFile(probes={}))

    @cached_property
    def code(self) -> str:
        """The text that is sent.

        It is written on first use, because checking that a block is safe is slow.
        """
        return self.write_code()

    @property
    def is_api_query(self) -> bool:
        """Any other probe is sent as a block of Apex."""
        return bool(self.entry.query) and self.entry.rows is None

    @property
    def needs_empty(self) -> tuple[str, ...]:
        return (*self.file.needs_empty, *self.entry.needs_empty)

    @property
    def needs_project(self) -> bool:
        return self.file.needs_flows or PROJECT_OBJECT in self.needs_empty

    @property
    def fingerprint(self) -> str:
        steps = self.entry.commit.model_dump_json() if self.entry.commit else ""
        return hashlib.sha256(f"{self.code}{steps}".encode()).hexdigest()[:16]


@cache
def shipped_probes() -> Sequence[Probe]:
    return tuple(read_probes([SHIPPED], standard_schema()))


def read_probes(paths: Iterable[Path], schema: Schema, trusted: Collection[str] = ()) -> list[Probe]:
    found: dict[str, Probe] = {}
    for file in dict.fromkeys(file for path in paths for file in _files(path)):
        for probe in _read(file, schema, trusted):
            if found.setdefault(probe.name, probe) is not probe:
                raise InputError(f"another file has a probe named {probe.name}", file=file, fix="rename one")
    return list(found.values())


def matching(probes: Sequence[Probe], patterns: Sequence[str]) -> list[Probe]:
    """A pattern may match any part of a name."""
    names: set[str] = set()
    for pattern in patterns or ["*"]:
        if not (found := {p.name for p in probes if fnmatchcase(p.name.lower(), f"*{pattern.lower()}*")}):
            raise InputError(f"no probe's name matches {pattern!r}", fix="`sfsim parity list` shows them")
        names |= found
    return [probe for probe in probes if probe.name in names]


def _files(path: Path) -> list[Path]:
    suffixes = (*_YAML, *_QUERY, *_APEX)
    if not path.exists():
        raise InputError("there is no such file or folder", file=path)
    within = sorted(path.rglob("[!.]*")) if path.is_dir() else [path]
    if not (files := [file for file in within if file.suffix.lower() in suffixes and file.is_file()]):
        raise InputError("this holds no probes", file=path, fix=f"their files end in {', '.join(suffixes)}")
    return files


def _read(file: Path, schema: Schema, trusted: Collection[str]) -> Iterator[Probe]:
    if file.suffix.lower() in _QUERY:
        text = _text(file)
        yield Probe(file.stem, Entry(query=text), lambda: _query(text, file))
    elif file.suffix.lower() in _APEX:
        text = _text(file)
        body = ApexSource(str(file), text)
        yield Probe(
            file.stem, Entry(apex=text), lambda: rolled_back(ApexSource("", ""), body, schema, trusted)
        )
    else:
        document = read_yaml(file, ProbeFile)
        if not document.value.probes:
            raise document.error(["probes"], "this holds no probes")
        _refuse_shipped_keys(document, document.value)
        for name, entry in document.value.probes.items():
            _check(document, name, entry)
            write_code = partial(_code, document, name, schema, trusted)
            yield Probe(f"{file.stem}/{name}", entry, write_code, document.value)


def _check(document: Document[ProbeFile], name: str, entry: Entry) -> None:
    path = ["probes", name]
    expected = [key for key in ("expect", "output", "rows") if getattr(entry, key) is not None]
    if bool(entry.apex) == bool(entry.query):
        raise document.error(path, "a probe takes either apex or query")
    if len(expected) > 1:
        raise document.error(path, f"a probe takes either {expected[0]} or {expected[1]}")
    if (wrong := "output" if entry.query else "rows") in expected:
        raise document.error([*path, wrong], f"{wrong} is not for this kind of probe", "use expect")
    _refuse_shipped_keys(document, entry, *path)
    if document.file.parent != SHIPPED:
        return
    if sum(bool(getattr(entry, kind)) for kind in EVIDENCE) != 1:
        raise document.error(path, f"a shipped probe takes one of {', '.join(EVIDENCE)}")
    if not (entry.assumed or entry.source):
        fix = "name the guide and its section, or the public repository; or else call it assumed"
        raise document.error(path, f"this is {entry.evidence}, but has no source", fix)
    if not expected:
        raise document.error(path, "a shipped probe takes one of expect, output, rows")


def _refuse_shipped_keys(document: Document[ProbeFile], section: Section, *path: str) -> None:
    if document.file.parent != SHIPPED:
        for key in sorted(section.model_fields_set & _ONLY_SHIPPED.keys()):
            raise document.error([*path, key], f"only shipped probes may have {key}", _ONLY_SHIPPED[key])


def _code(document: Document[ProbeFile], name: str, schema: Schema, trusted: Collection[str]) -> str:
    def source(text: str, *path: str) -> ApexSource:
        return ApexSource(str(document.file), "\n" * (document.text_line(path) - 1) + text)

    entry = document.value.probes[name]
    apex = entry.apex
    if apex is None or entry.query:
        query = _query(entry.query or "", document.file)
        if entry.rows is None:
            return query
        apex = querying(query)
    setup, body = source(document.value.setup, "setup"), source(apex, "probes", name, "apex")
    return rolled_back(setup, body, schema, trusted, as_text=entry.output is not None)


def _query(text: str, file: Path) -> str:
    if writing := next((found[1] for found in _WRITING_CLAUSE.finditer(text) if found[1]), None):
        raise InputError(f"a query with {writing} changes the org", file=file, fix="take that out")
    return text.strip().removesuffix(";").strip()


def _text(file: Path) -> str:
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"this file is larger than {MAX_BYTES:,} bytes", file=file)
    text = unicode_text(file, file.read_bytes()).replace("\r\n", "\n")  # a recording holds on any system
    if not text.strip():
        raise InputError("this file is empty", file=file)
    return text
