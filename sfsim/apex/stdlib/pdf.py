"""Blob.toPdf. The platform lays HTML out on pages; sfsim writes its plain text on one line."""

from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.strings.escapes import strip_html_tags
from sfsim.schema.unknowns import assumed


@apex("static Blob Blob.toPdf(String)", cpu_us=1_000)  # assumed
def to_pdf(rt: Runtime, html: str) -> bytes:
    rt.txn.reach(assumed("result of", "Blob.toPdf", "the plain text, so a real file has another size"))
    text = strip_html_tags(rt, html).encode("latin-1", errors="replace")
    rt.allocate(2 * len(text))
    content = b"BT /F1 12 Tf 72 720 Td <%s> Tj ET" % text.hex().encode()
    return _file(
        [
            b"<< /Type /Catalog /Pages 2 0 R >>",
            b"<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 612 792] >>",
            b"<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
            b"<< /Length %d >>\nstream\n%s\nendstream" % (len(content), content),
            b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        ]
    )


def _file(objects: list[bytes]) -> bytes:
    """Build a PDF file: the objects, numbered from 1, and then the table of their offsets."""
    body, count = b"%PDF-1.4\n", len(objects) + 1
    table = b"xref\n0 %d\n0000000000 65535 f \n" % count
    for number, each in enumerate(objects, start=1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, each)
    return (
        body + table + b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (count, len(body))
    )
