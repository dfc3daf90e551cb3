"""Finding the data files in a file, folder or zip, and opening them as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from sfsim.data.load.sheet import TooLarge
from sfsim.data.load.summary import listed, quoted
from sfsim.decoding import unicode_text
from sfsim.errors import InputError, did_you_mean
from sfsim.words import counted

BYTES_MAX = 2 * 1024**3  # of all files together, unpacked
FILES_MAX = 20_000
ZIP_DEPTH_MAX = 2  # a Data Export comes as several zips, which users zip again
DATABASE_SUFFIXES = (".sql", ".db", ".sqlite", ".sqlite3")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
TEXT_SUFFIXES = (".txt", ".log")  # in a folder, these are loaded only if they are logs or pasted pages
_DATA_SUFFIXES = (".csv", ".tsv", ".json", ".zip", *TEXT_SUFFIXES, *DATABASE_SUFFIXES, *WORKBOOK_SUFFIXES)
_OTHER_WORKBOOK_SUFFIXES = (".xlsb", ".xls", ".ods", ".numbers")
_SHOWN_BYTES = 28  # on each side of a byte that is not in the encoding
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_Listed = tuple[str, int, Callable[[], bytes]]  # a file's name, its size, and how to read it


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def text(self, encoding: str | None) -> str:
        return unicode_text(self.name, self.data, encoding or "utf-8", self._encoding_advice)

    def _encoding_advice(self, error: UnicodeDecodeError) -> str:
        """Only the user can tell whether an encoding gives the right letters, so this shows them."""
        if len(error.object) < len(self.data):  # its byte order mark has named the encoding
            return "correct this line, or export the file again"
        is_utf_8 = error.encoding == "utf-8"
        offer = "cp1252" if is_utf_8 else "iso-8859-1"
        whose = "the usual one for Excel and Data Export" if is_utf_8 else "which Data Export offers"
        advice = (
            f"name the file's encoding. With --encoding {offer}, {whose}, "
            f"this line reads {self._excerpt(error.start, offer)}"
        )
        if is_utf_8 and (earlier := _NOT_ASCII.search(self.data, 0, error.start)):
            garbled = self._excerpt(earlier.start(), offer)
            return f"{advice}, but earlier text reads {garbled}. If that is wrong, correct this line instead"
        return f"{advice}. If those letters are wrong, name another, or save the file as UTF-8"

    def _excerpt(self, position: int, encoding: str) -> str:
        before = re.split(rb"[\r\n]", self.data[max(position - _SHOWN_BYTES, 0) : position])[-1]
        after = re.split(rb"[\r\n]", self.data[position : position + _SHOWN_BYTES])[0]
        return quoted((before + after).decode(encoding, "replace"))


def is_mapping_name(name: str) -> bool:
    path = PurePath(name.lower())
    return path.suffix in (".yml", ".yaml") and "mapping" in path.stem


class Finder:
    """Reads files within the limits. Nothing in a zip is ever written to disk."""

    def __init__(
        self, notes: list[str], suffixes: tuple[str, ...] = _DATA_SUFFIXES, file_bytes_max: int = BYTES_MAX
    ) -> None:
        self._notes = notes
        self._suffixes = suffixes  # of the files to take from a folder or a zip
        self._file_bytes_max = file_bytes_max
        self._bytes = 0
        self._files = 0
        self._skipped: list[str] = []

    def sources(self, path: Path) -> Iterator[Source]:
        try:
            if path.is_dir():
                found = filter(Path.is_file, sorted(path.rglob("*")))
                files = [file for file in found if self._wanted(file.relative_to(path).as_posix())]
            else:
                files = [path]
            yield from self._open_all(
                [(str(file), file.stat().st_size, file.read_bytes) for file in files], 0
            )
        except FileNotFoundError:
            fix = did_you_mean(path.name, sorted(other.name for other in path.parent.glob("*")))
            raise InputError("there is no such file or folder", file=path, fix=fix) from None
        except OSError as error:
            raise InputError(f"cannot read this: {error.strerror}", file=error.filename or path) from None
        if self._skipped:
            self._notes.append(
                f"Skipped {counted(len(self._skipped), 'other file')}: {listed(self._skipped)}."
            )
            self._skipped.clear()

    def skip(self, source: Source) -> None:
        self._skipped.append(quoted(PurePath(source.name).name))

    def _wanted(self, name: str) -> bool:
        path = PurePosixPath(name)
        if any(part.startswith((".", "__MACOSX", "~$", "Thumbs.db")) for part in path.parts):
            return False
        if path.suffix.lower() in self._suffixes or is_mapping_name(name):
            return True
        self._skipped.append(quoted(name))
        return False

    def _open_all(self, files: list[_Listed], depth: int) -> Iterator[Source]:
        """All are counted before any is read, so that a refusal comes at once."""
        for name, size, _ in files:
            self._count(name, size)
        saved_as_csv = {name[:-4].lower() for name, _, _ in files if name.lower().endswith(".csv")}
        for name, _, read in files:
            if name.lower().endswith(WORKBOOK_SUFFIXES) and name[:-5].lower() in saved_as_csv:
                self._notes.append(f"{name}: skipped, because a CSV file of the same name is beside it.")
            else:
                yield from self._open(name, read, depth)

    def _count(self, name: str, size: int) -> None:
        self._bytes += size
        self._files += 1
        if self._bytes > BYTES_MAX or self._files > FILES_MAX:
            cause = f"one load takes at most {FILES_MAX:,} files and {BYTES_MAX // 1024**3} GB, unpacked"
            raise TooLarge(cause, file=name, fix="load only the objects that your jobs use")
        if size > self._file_bytes_max:
            cause = f"a file can have at most {self._file_bytes_max:,} bytes, unpacked"
            raise TooLarge(cause, file=name, fix="split it into several")

    def _open(self, name: str, read: Callable[[], bytes], depth: int) -> Iterator[Source]:
        if name.lower().endswith(_OTHER_WORKBOOK_SUFFIXES):
            raise _workbook(name)
        data = read()
        is_zip = name.lower().endswith(".zip") or data.startswith(b"PK\x03\x04")
        if is_zip and not name.lower().endswith(WORKBOOK_SUFFIXES):
            yield from self._unzip(name, data, depth + 1)
        else:
            yield Source(name, data)

    def _unzip(self, name: str, data: bytes, depth: int) -> Iterator[Source]:
        if depth > ZIP_DEPTH_MAX:
            raise InputError(
                f"zips are nested more than {ZIP_DEPTH_MAX} deep", file=name, fix="unpack it first"
            )
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if "[Content_Types].xml" in archive.namelist():
                    raise _workbook(name)
                files: list[_Listed] = []
                for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
                    inner = inner_path(entry.filename, name)
                    if not entry.is_dir() and self._wanted(inner):
                        files.append((f"{name}/{inner}", entry.file_size, partial(_unpacked, archive, entry)))
                yield from self._open_all(files, depth)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
            raise InputError(f"this zip is damaged: {error}", file=name, fix="download it again") from None


def is_plainly_packed(entry: zipfile.ZipInfo) -> bool:
    """Not encrypted, and by one of the two methods that stop unpacking at the size that the zip declares."""
    return not entry.flag_bits & 1 and entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if not is_plainly_packed(entry):
        cause = f"{quoted(entry.filename)} is encrypted, or packed in an unusual way"
        raise InputError(cause, fix="unpack the zip, and load the folder")
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def inner_path(name: str, holder: str) -> str:
    """A path that a zip or a plan names. It has to stay inside."""
    path = PureWindowsPath(name)
    if path.anchor or ".." in path.parts or not name.isprintable():
        raise InputError(f"{quoted(name)} is not a path inside its folder", file=holder)
    return path.as_posix()


def _workbook(name: str) -> InputError:
    fix = 'in the spreadsheet, choose Save As and .xlsx or "CSV UTF-8", and load that file'
    return InputError("this is a spreadsheet workbook, but not an .xlsx file", file=name, fix=fix)
