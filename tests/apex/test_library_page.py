from pathlib import Path

from sfsim.apex.reference import page


def test_the_library_page_is_current():
    written = Path(__file__).parents[2].joinpath("docs/reference/apex-library.md").read_text(encoding="utf-8")
    assert written == page(), "run: python -m sfsim.apex.reference > docs/reference/apex-library.md"
