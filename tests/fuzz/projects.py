"""Small projects whose files are damaged, dropped and renamed. Each is deployed, and used."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from fuzz.flows import save_and_delete
from fuzz.markup import ODD_VALUES, Markup, damaged_text
from fuzz.mutation import CLEAR_ERRORS, corpus_files
from fuzz.whole_project import FILES, PROJECT_FILE
from metadata.kit import BASE
from support import NOW, write_files

from sfsim import Org

ODD_NAMES = ["", "a", "a.b", "a b", "A__c", "a__b__c", "Account", "Id", "é", "%", "%2E", "__c", "a__e", "a-1"]
ODD_JSON = [None, 0, 1.5, True, "", ".", "a b", "\x00", "\ud800", [], {}, [None], [[]], [{}], {"a": 1}]
_FILE_BYTES_MAX = 20_000  # A larger file costs much, and reaches no more of the readers.
_FILES_A_KIND = 60
_OBJECTS_USED = 3


class Projects:
    def __init__(self):
        self._org = Org(NOW)
        self._own = {path: text.encode() for path, text in FILES.items()}
        self._real = _real_files()
        everything = [*self._own.values(), *(data for kind in self._real for _, data in kind)]
        self._markup = Markup(everything)

    def make(self, chance):
        share = chance.choice([0.1, 0.3, 0.6, 1])
        files = {path: data for path, data in self._own.items() if chance.random() < share}
        chosen = list(files)
        if self._real and chance.random() < 0.5:
            real = dict(chance.choice(chance.choice(self._real)) for _ in range(4))
            files, chosen = files | real, list(real)
        for path in chance.sample(chosen, min(len(chosen), chance.choice([0, 1, 2, 4]))):
            if chance.random() < 0.2:
                files[_renamed(chance, path, list(self._own))] = files.pop(path)
            else:
                damage = self._markup.damaged if files[path].startswith(b"<") else damaged_text
                files[path] = damage(chance, files[path])
        folders = {str(parent) for path in files for parent in PurePosixPath(path).parents}
        files = {f"{BASE}/{path}": data for path, data in files.items() if path not in folders}
        return files | _project_files(chance)

    def attempt(self, files):
        """True if the project went in."""
        org = self._org.fork()
        with TemporaryDirectory() as folder:
            try:
                org.deploy(write_files(Path(folder), files), accept_errors=True)
            except CLEAR_ERRORS:
                return False
            _use(org)
            if len(files) % 4 == 0:  # A second deployment meets what the first one assumed.
                with suppress(*CLEAR_ERRORS):
                    org.deploy(folder)
        return True


def _use(org):
    names = [each.name for each in org.database.schema.own if each.name.endswith(("__c", "__e", "__mdt"))]
    steps = []
    for name in [*names[:_OBJECTS_USED], "Account", "Case"]:
        selected = ", ".join(org.database.schema[name].by_name)
        steps += [partial(save_and_delete, org, name), partial(org.query, f"SELECT {selected} FROM {name}")]
    for step in (*steps, partial(org.execute, "Use.all();"), partial(org.advance, "1d")):
        with suppress(*CLEAR_ERRORS):
            step()


def _real_files():
    """Some of each kind, as their paths below the source folder and their bytes."""
    kinds = {}
    for path in corpus_files("*.xml") + corpus_files("*.object") + corpus_files("*.workflow"):
        parts = path.parts[-4:] if "objects" in path.parts[-4:] else path.parts[-2:]
        start = parts.index("objects") if "objects" in parts else 0
        if path.stat().st_size < _FILE_BYTES_MAX:
            kinds.setdefault(path.name.removesuffix("-meta.xml").rpartition(".")[2], []).append(
                (parts[start:], path)
            )
    read = {PurePosixPath(path.removesuffix("-meta.xml")).suffix[1:] for path in FILES} - {"cls", "trigger"}
    spread = (each[:: len(each) // _FILES_A_KIND + 1] for kind, each in kinds.items() if kind in read)
    return [[("/".join(parts), path.read_bytes()) for parts, path in each] for each in spread]


def _renamed(chance, path, others):
    """One folder's name, or one part of the file's, is changed."""
    steps, other = path.split("/"), chance.choice(others).split("/")
    at = chance.randrange(len(steps))
    words, donor = steps[at].split("."), other[min(at, len(other) - 1)].split(".")
    word = chance.randrange(len(words))
    words[word] = chance.choice([chance.choice(ODD_NAMES), chance.choice(donor), words[word].swapcase()])
    steps[at] = ".".join(words)
    return "/".join(step for step in steps if step.strip(".")) or "a"


def _project_files(chance):
    if chance.random() < 0.75:
        return {
            "sfdx-project.json": json.dumps(PROJECT_FILE | {"namespace": chance.choice(["", "", "acme"])})
        }
    scratch = {"features": ["MultiCurrency", "PersonAccounts"], "settings": {"currencySettings": {"a": True}}}
    name, values = chance.choice(
        [*[("sfdx-project.json", PROJECT_FILE)] * 3, ("config/project-scratch-def.json", scratch)]
    )
    data = json.dumps(_damaged_json(chance, values)).encode()
    return chance.choice(
        [
            {},
            *[{"sfdx-project.json": json.dumps(PROJECT_FILE), name: data}] * 4,
            {name: damaged_text(chance, data)},
            {".forceignore": damaged_text(chance, b"**/fields/[a-z]*\n!*.xml\n\\#a\n")},
            {
                "cumulusci.yml": damaged_text(
                    chance, b"project:\n  package:\n    namespace: acme\n  dependencies: [a]"
                )
            },
        ]
    )


def _damaged_json(chance, value):
    """One value somewhere in it is replaced. No path that this makes leads out of the project's folder."""
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.15:
        return chance.choice(chance.choice([ODD_JSON, ODD_VALUES]))
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed = value.copy()
    changed[key] = _damaged_json(chance, value[key])
    return changed
