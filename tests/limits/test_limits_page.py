from pathlib import Path

from sfsim.limits.reference import brought_up_to_date


def test_the_tables_of_the_limits_page_are_current():
    written = Path(__file__).parents[2].joinpath("docs/reference/limits.md").read_text(encoding="utf-8")
    assert written == brought_up_to_date(written), (
        "run: python -m sfsim.limits.reference docs/reference/limits.md"
    )
