"""Other layers use the store through `Store` and `Table`, so that how rows are kept can change."""

import re
from pathlib import Path

import sfsim

ROOT = Path(sfsim.__file__).parent
INSIDES = re.compile(
    r"(?<!\bself)\._rows\b"  # a class elsewhere may have an attribute of its own by this name
    r"|store\.(tables|undo_log|find_table)\b"
    r"|\.unsaved\b"
    r"|sfsim\.store(\.| import )(overlay|journal|merging|spilling)\b"
)


def test_no_other_layer_reaches_into_the_store():
    found = [
        f"{path.relative_to(ROOT.parent)}: {match[0]}"
        for folder in (ROOT, *(ROOT.parent / name for name in ("jobs", "scenarios")))
        for path in folder.rglob("*.py")
        if path.parent != ROOT / "store"
        for match in INSIDES.finditer(path.read_text(encoding="utf-8"))
    ]
    assert found == [], "use a method of Store or Table, or add one"
