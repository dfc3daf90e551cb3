"""The README and the manual do what they show. A page's blocks run in order, in an empty folder.

| The fence says | The block is                                                                  |
| console        | run; each other line must be in the output, and `# exits N` gives the status  |
| python         | run, with the names that the page's earlier blocks made                       |
| KIND FILE      | saved as that file                                                            |
| sh, py         | for the reader's own files or org, so only its commands or imports are checked |
"""

import ast
import io
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from sfsim.cli import TASKS, _app, main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SFSIM = get_command(_app())


def page_id(page):
    return page.relative_to(ROOT).with_suffix("").as_posix()


each_page = pytest.mark.parametrize("page", PAGES, ids=page_id)


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", read(page))


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    """Runs one line, and gives its status and output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")  # no example may find the sf CLI, and with it a real org
    for name in ("SFSIM_ORG", "SFSIM_PACKAGES", "SF_ACCESS_TOKEN", "SF_CLIENT_ID"):
        monkeypatch.delenv(name, raising=False)

    def run(words):
        match words:
            case ["cd", folder]:
                return monkeypatch.chdir(folder) or 0, ""
            case ["echo", text, "|", *rest]:
                monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
                return run(rest)
            case ["sfsim", *args]:
                capsys.readouterr()
                return main(args), "".join(capsys.readouterr())
        done = subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True)
        return done.returncode, done.stdout

    return run


@each_page
def test_the_examples_run(page, shell):
    names = {}
    for kind, file, text in FENCE.findall(read(page)):
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(text, names)
        elif kind == "py":
            imports = [node for node in ast.parse(text).body if isinstance(node, ast.ImportFrom)]
            exec("\n".join(map(ast.unparse, imports)), {})
        elif kind == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                line, *shown = step.splitlines()
                status, output = shell(shlex.split(line, comments=True))
                assert status == int(line.partition("# exits ")[2] or 0), f"{line}\n{output}"
                for each in shown:
                    assert " ".join(each.split()) in " ".join(output.split()), line


@each_page
def test_the_commands_and_options_exist(page):
    blocks = "".join(text for kind, _, text in FENCE.findall(read(page)) if kind == "sh").replace("\\\n", "")
    for line in re.findall(r"^sfsim (.*)", blocks, re.MULTILINE) + re.findall("`sfsim ([^`]*)`", prose(page)):
        command, words = SFSIM, shlex.split(line, comments=True)
        while hasattr(command, "commands") and words and re.fullmatch("[a-z]+", words[0]):
            command = command.commands[words.pop(0)]
        known = {"--help", *(name for each in command.params for name in each.opts + each.secondary_opts)}
        assert {word for word in words if re.fullmatch("--?[a-z-]+", word)} <= known, line


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=page_id)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall("^#+ (.*)", prose(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], file


def test_every_page_is_in_its_index():
    for page in PAGES[1:]:
        in_readme = page.parent.name == "guide" or page.name == "README.md"
        index = ROOT / "README.md" if in_readme else page.with_name("README.md")
        assert f"({page.relative_to(index.parent).as_posix()})" in read(index), page


def test_the_guide_is_short():
    guide = [read(page) for page in PAGES if page.parent.name == "guide"]
    assert 0 < len(guide) <= 8
    assert len(" ".join(guide).split()) <= 8_000


def test_no_page_installs_sfsim_by_name():
    """sfsim is on no registry, so its name there could be anybody's."""
    by_name = re.compile(r"""pip install ["']?sfsim(?!\S* @ )""")
    assert [page.name for page in PAGES if by_name.search(read(page))] == []


def test_the_paths_that_contributing_names_exist():
    paths = re.findall(r"`([\w.]+/[\w./]*)`", prose(ROOT / "docs/internals/contributing.md"))
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


def test_the_pages_that_source_and_messages_name_exist():
    folders = ("sfsim", "jobs", "limits", "scenarios", "soql", "benchmarks", "tests")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    named = {path for file in [*files, *PAGES] for path in re.findall(r"\bdocs/[\w/-]+\.md", read(file))}
    assert named and [path for path in named if not (ROOT / path).exists()] == []


def test_the_generated_tables_are_current():
    brought_up_to_date = runpy.run_path(str(ROOT / "docs/generate.py"))["brought_up_to_date"]
    assert [page.name for page in PAGES if brought_up_to_date(read(page)) != read(page)] == [], (
        "run: make docs"
    )


def test_the_help_lists_each_command_under_one_task(shell):
    assert sorted(name for names in TASKS.values() for name in names) == sorted(SFSIM.commands)
    _, output = shell(["sfsim", "--help"])
    assert re.findall(r"^(\w[\w ]+):$", output, re.MULTILINE) == ["Options", *TASKS]
