"""Text files that a command writes."""

from collections.abc import Mapping
from pathlib import Path

from sfsim.errors import InputError
from sfsim.files import replace_file


def write_files(texts: Mapping[Path, str], *, force: bool, org: Path) -> None:
    """Replaces no file without --force, because it may be the only record of an aborted schedule."""
    contents = {path: text.encode() for path, text in texts.items()}
    for path, content in contents.items():
        if path.exists() and path.samefile(org):
            raise InputError("this is the org file", file=path, fix="name another file")
        if path.exists() and not force and path.read_bytes() != content:
            fix = "name another, or give --force to replace it"
            raise InputError("this file exists already, and holds something else", file=path, fix=fix)
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, [content])
