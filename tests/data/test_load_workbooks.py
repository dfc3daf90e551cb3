"""Excel workbooks."""

import io
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from data.load_support import load, refusal
from openpyxl import Workbook
from support import NOW, column, zipped

from sfsim import Org

FIRST_SHEET = "xl/worksheets/sheet1.xml"


def workbook(formats=None, hidden=(), **sheets):
    book, stream = Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    book.save(stream)
    return stream.getvalue()


def edited(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[FIRST_SHEET]
    return zipped(parts | {FIRST_SHEET: parts[FIRST_SHEET].replace(old, new)})


@pytest.fixture
def org():
    return Org(now=NOW)


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_cells_keep_their_values_whatever_their_display(org, tmp_path, decimal):
    header = ["Name", "Amount", "CloseDate", "CreatedDate", "Probability", "IsPrivate", "NextStep"]
    row = ["Zoë", 1.234, date(2026, 2, 1), datetime(2026, 1, 2, 9, 30), 0.07, True, 2134]
    formats = {"B5": "0", "C5": "d/m/yy", "E5": "0%", "G5": "00000"}
    content = workbook(formats, Sheet1=[["Open deals"], [], header, [], row, ["Short"]], Sheet2=[])
    assert load(org, tmp_path, {"Opportunity.xlsx": content}, decimal=decimal).added == 2
    [found] = org.query(f"SELECT {', '.join(header)} FROM Opportunity WHERE Name != 'Short'")
    assert [found[name] for name in header] == [
        *(
            "Zoë",
            Decimal("1.234"),
            date(2026, 2, 1),
            datetime(2026, 1, 2, 9, 30, tzinfo=UTC),
            7,
            True,
            "02134",
        )
    ]


def test_each_visible_worksheet_is_an_object(org, tmp_path):
    content = workbook(
        hidden=["Lead"],
        Contacts=[["Last Name", "Account Name"], ["Ash", "Elm"]],
        Accounts=[["Name"], ["Elm"]],
        Lead=[["LastName"], ["Old"]],
        Help=[["How to fill this in"], ["One row for each person"]],
    )
    summary = load(org, tmp_path, {"all.zip": zipped({"data.xlsx": content})})
    assert column(org, "SELECT LastName FROM Contact WHERE Account.Name = 'Elm'", "LastName") == ["Ash"]
    assert summary.added == 2
    assert "data.xlsx[Lead]: skipped, because it is hidden" in summary.notes[0]
    assert "data.xlsx[Help]: skipped" in summary.notes[1]


def test_numbers_typed_as_text_show_their_own_decimal_mark(org, tmp_path):
    load(
        org, tmp_path, {"a.xlsx": workbook(Account=[["Name", "AnnualRevenue"], ["A", "1.234,5"], ["B", 20]])}
    )
    assert column(org, "SELECT AnnualRevenue FROM Account ORDER BY Name", "AnnualRevenue") == [1234.5, 20]


def test_a_workbook_beside_its_csv_copy_is_not_loaded_twice(org, tmp_path):
    files = {"Account.xlsx": workbook(Sheet1=[["Name"], ["A"]]), "Account.csv": "Name\nA\n"}
    assert load(org, tmp_path, files).added == 1


def test_a_formula_gives_its_saved_result_and_is_refused_without_one(org, tmp_path):
    content = workbook(Account=[["Name", "AnnualRevenue"], ["A", 1], ["B", "=2*3"]])
    assert "[Account]:3: the formula in B3 has never" in refusal(org, tmp_path, {"a.xlsx": content})
    load(org, tmp_path, {"a.xlsx": edited(content, b"</f><v></v>", b"</f><v>6</v>")})
    assert column(org, "SELECT AnnualRevenue FROM Account ORDER BY Name", "AnnualRevenue") == [1, 6]


def test_rows_past_the_stated_size_are_read(org, tmp_path):
    content = edited(workbook(Account=[["Name"], ["A"], ["B"]]), b'ref="A1:A3"', b'ref="A1:A2"')
    assert load(org, tmp_path, {"a.xlsx": content}).added == 2


def test_a_bad_cell_gets_its_worksheet_and_row(org, tmp_path):
    content = workbook(Account=[["Name", "AnnualRevenue"], [], ["A", "#REF!"]])
    assert "a.xlsx[Account]:3:AnnualRevenue: '#REF!'" in refusal(org, tmp_path, {"a.xlsx": content})


@pytest.mark.parametrize(
    ("limit", "old", "new", "message"),
    [
        ("workbook.BYTES_MAX", b"<sheetData>", b"<sheetData>", "at most 100 bytes, unpacked"),
        ("sheet.HELD_ROWS_MAX", b'<row r="2"', b'<row r="999999999"', "at most 100 rows"),
        ("sheet.HELD_CELLS_MAX", b'r="A2"', b'r="ZZ2"', "and 100 cells"),
        ("sheet.HELD_ROWS_MAX", b'r="A2"', b'r="XFD2"', "at most 2,000 columns"),
        ("sheet.HELD_ROWS_MAX", b"<worksheet", b'<!DOCTYPE a [<!ENTITY a "a">]><worksheet', "damaged"),
        ("sheet.HELD_ROWS_MAX", b"</sheetData>", b"", "damaged"),
    ],
)
def test_a_workbook_past_the_limits_is_refused(org, tmp_path, monkeypatch, limit, old, new, message):
    monkeypatch.setattr(f"sfsim.data.load.{limit}", 100)
    content = edited(workbook(Account=[["Name"], ["A"]]), old, new)
    assert message in refusal(org, tmp_path, {"a.xlsx": content})
