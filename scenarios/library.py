"""The scenarios that ship with sfsim, and how a scenario is found."""

from pathlib import Path

from sfsim.errors import InputError, did_you_mean

FOLDER = Path(__file__).with_name("shipped")
SCHEMA = FOLDER / "scenario.schema.json"


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.yaml"))}


def find(given: str) -> dict[str, Path]:
    """A file, or else a shipped scenario, by the name to report it under."""
    if Path(given).is_file():
        return {given: Path(given)}
    return {given.lower(): _shipped(given, "there is no file or shipped scenario")}


def _shipped(name: str, lack: str) -> Path:
    known = shipped()
    if name.lower() not in known:
        fix = did_you_mean(name, known) or "`sfsim run --list` shows the shipped ones"
        raise InputError(f"{lack} named {name!r}", fix=fix)
    return known[name.lower()]


def copy_out(name: str, folder: Path) -> list[Path]:
    """Copies a shipped scenario, its folder of files and the JSON Schema. Returns the new paths."""
    scenario = _shipped(name, "there is no shipped scenario")
    needed = sorted(path for path in scenario.with_suffix("").rglob("*") if path.is_file())
    copies = {folder / path.relative_to(FOLDER): path.read_bytes() for path in (scenario, *needed)}
    for target in copies:
        if target.exists() or target.is_symlink():
            raise InputError(
                "this file exists already", file=target, fix="move it, or copy --to another folder"
            )
    if not (folder / SCHEMA.name).exists():
        copies[folder / SCHEMA.name] = SCHEMA.read_bytes()
    for target, content in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(content)
    return list(copies)
