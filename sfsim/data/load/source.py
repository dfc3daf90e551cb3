"""One file of a load, as bytes or as text. A large one is read as a stream."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, partial
from pathlib import PurePath
from typing import IO

from sfsim.data.load.sheet import TooLarge
from sfsim.data.wording import quoted
from sfsim.decoding import check_start, undecodable, unicode_text

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

WHOLE_BYTES_MAX = 2 * 1024**3  # of a file that is not CSV, and so is held in memory
BLOCK_BYTES = 1_000_000
_HEAD_BYTES = 100_000
_SHOWN_BYTES = 28  # on each side of a byte that is not in the encoding
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class InputFile:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.size = len(data)
        self.head = data  # enough to tell what kind of file it is
        self.open: Opener = partial(io.BytesIO, data)

    @property
    def data(self) -> bytes:
        return self.head

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def check_bytes(self, most: int, kind: str) -> None:
        """For a kind of file that has a limit of its own. A large file has not been read yet."""
        if self.size > most:
            raise TooLarge(
                f"{kind} can have at most {most:,} bytes", file=self.name, fix="split it into several"
            )

    def text(self, encoding: str | None) -> str:
        return unicode_text(self.name, self.data, encoding or "utf-8", lambda error: self._advice(error, 0))

    @contextmanager
    def reading(self, encoding: str | None) -> Iterator[IO[str]]:
        """The text as a stream, with its line ends as they are."""
        yield io.StringIO(self.text(encoding), newline="")

    @property
    def _mark(self) -> bytes:
        return next(filter(self.head.startswith, _MARKS), b"")

    def _advice(self, error: UnicodeDecodeError, offset: int) -> str:
        """Only the user can tell whether an encoding gives the right letters, so this shows them."""
        if self._mark:  # which has named the encoding
            return "correct this line, or export the file again"
        is_utf_8, position = error.encoding == "utf-8", offset + error.start
        offer = "cp1252" if is_utf_8 else "iso-8859-1"
        whose = "the usual one for Excel and Data Export" if is_utf_8 else "which Data Export offers"
        advice = (
            f"name the file's encoding. With --encoding {offer}, {whose}, "
            f"this line reads {self._excerpt(position, offer)}"
        )
        if is_utf_8 and (earlier := self._first_not_ascii()) < position:
            garbled = self._excerpt(earlier, offer)
            return f"{advice}, but earlier text reads {garbled}. If that is wrong, correct this line instead"
        return f"{advice}. If those letters are wrong, name another, or save the file as UTF-8"

    def _blocks(self, start: int = 0) -> Iterator[bytes]:
        with self.open() as stream:
            stream.seek(start)
            yield from iter(partial(stream.read, BLOCK_BYTES), b"")

    def _first_not_ascii(self) -> int:
        found = enumerate(map(_NOT_ASCII.search, self._blocks()))
        return next(number * BLOCK_BYTES + match.start() for number, match in found if match)

    def _excerpt(self, position: int, encoding: str) -> str:
        with self.open() as stream:
            start = stream.seek(max(position - _SHOWN_BYTES, 0))
            before = re.split(rb"[\r\n]", stream.read(position - start))[-1]
            after = re.split(rb"[\r\n]", stream.read(_SHOWN_BYTES))[0]
        return quoted((before + after).decode(encoding, "replace"))


class LargeInputFile(InputFile):
    """A file that is read as a stream. One in a zip is readable only until the next file is opened."""

    def __init__(self, name: str, size: int, opener: Opener) -> None:
        with opener() as stream:
            super().__init__(name, stream.read(_HEAD_BYTES))
        self.open = opener
        self.size = size

    @cached_property
    def data(self) -> bytes:
        if self.size > WHOLE_BYTES_MAX:
            cause = f"only a CSV file can have more than {WHOLE_BYTES_MAX:,} bytes"
            raise TooLarge(cause, file=self.name, fix="export it as CSV")
        with self.open() as stream:
            return stream.read()

    @contextmanager
    def reading(self, encoding: str | None) -> Iterator[IO[str]]:
        codec = _MARKS.get(self._mark, encoding or "utf-8")
        self._check_text(codec)
        with self.open() as stream:
            stream.read(len(self._mark))
            yield io.TextIOWrapper(stream, codec, newline="")

    def _check_text(self, codec: str) -> None:
        """Checks the encoding first, so that a wrong one is not reported after minutes of reading."""
        decoder, start = codecs.getincrementaldecoder(codec)(), ""
        end, feeds, returns = len(self._mark), 0, 0
        try:
            for block in self._blocks(end):
                end += len(block)
                text = decoder.decode(block)
                start += text[: 10 - len(start)]
                feeds, returns = feeds + block.count(b"\n"), returns + (0 if feeds else block.count(b"\r"))
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            before = error.object[: error.start]
            line = (feeds + before.count(b"\n") or returns + before.count(b"\r")) + 1
            advice = self._advice(error, end - len(error.object))
            raise undecodable(self.name, self.head, codec, error, line, advice) from None
        except UnicodeError:  # The codec says nothing of the place, so the usual message will do.
            self.text(codec)
        check_start(self.name, start)
