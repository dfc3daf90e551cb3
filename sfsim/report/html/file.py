"""The report's file. It replaces an earlier report, and nothing else."""

from pathlib import Path

from sfsim.errors import InputError
from sfsim.files import check_replaceable, replace_file

OPENING = '<!DOCTYPE html>\n<!-- sfsim report -->\n<html lang="en"'
_CURRENT, _OUTDATED = f"{OPENING}>".encode(), f'{OPENING} class="outdated">'.encode()


def check_page_path(path: Path) -> None:
    check_replaceable(path, "an sfsim report", OPENING.encode())
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError("a report is a web page", file=path, fix="give a name that ends in .html")


def save_page(path: Path, content: bytes) -> None:
    check_page_path(path)
    replace_file(path, [content])


def mark_outdated(path: Path) -> None:
    """Keeps an earlier report, but marks it to say that it is not from the latest run."""
    if path.is_file() and (content := path.read_bytes()).startswith(_CURRENT):
        save_page(path, _OUTDATED + content.removeprefix(_CURRENT))
