"""Finding the data files in a file, folder or zip."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import IO

from sfsim.data.load.sheet import TooLarge
from sfsim.data.load.source import InputFile, LargeInputFile, Opener
from sfsim.data.wording import listed, quoted
from sfsim.errors import InputError, did_you_mean
from sfsim.store.scratch import full_disk_explained
from sfsim.words import counted

BYTES_MAX = 64 * 1024**3  # of all files together, unpacked
SMALL_FILE_BYTES = 10_000_000  # A larger file is read as a stream.
FILES_MAX = 20_000
ZIP_DEPTH_MAX = 2  # a Data Export comes as several zips, which users zip again
DATABASE_SUFFIXES = (".sql", ".db", ".sqlite", ".sqlite3")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
TEXT_SUFFIXES = (".txt", ".log")  # in a folder, these are loaded only if they are logs or pasted pages
_DATA_SUFFIXES = (".csv", ".tsv", ".json", ".zip", *TEXT_SUFFIXES, *DATABASE_SUFFIXES, *WORKBOOK_SUFFIXES)
_OTHER_WORKBOOK_SUFFIXES = (".xlsb", ".xls", ".ods", ".numbers")
_Listed = tuple[str, int, Opener]  # a file's name, its size, and how to open it


def is_mapping_name(name: str) -> bool:
    path = PurePath(name.lower())
    return path.suffix in (".yml", ".yaml") and "mapping" in path.stem


class FileFinder:
    """Reads files within the limits. No file is ever written under a name that a zip gives."""

    def __init__(
        self, notes: list[str], suffixes: tuple[str, ...] = _DATA_SUFFIXES, file_bytes_max: int = BYTES_MAX
    ) -> None:
        self._notes = notes
        self._suffixes = suffixes  # of the files to take from a folder or a zip
        self._file_bytes_max = file_bytes_max
        self._bytes = 0
        self._files = 0
        self._skipped: list[str] = []

    def sources(self, path: Path) -> Iterator[InputFile]:
        try:
            if path.is_dir():
                found = filter(Path.is_file, sorted(path.rglob("*")))
                files = [file for file in found if self._wanted(file.relative_to(path).as_posix())]
            else:
                files = [path]
            yield from self._open_all(
                [(str(file), file.stat().st_size, partial(_opened, file)) for file in files], 0
            )
        except FileNotFoundError:
            fix = did_you_mean(path.name, sorted(other.name for other in path.parent.glob("*")))
            raise InputError("there is no such file or folder", file=path, fix=fix) from None
        except OSError as error:
            raise _unreadable(error, path) from None
        if self._skipped:
            self._notes.append(
                f"Skipped {counted(len(self._skipped), 'other file')}: {listed(self._skipped)}."
            )
            self._skipped.clear()

    def skip(self, source: InputFile) -> None:
        self._skipped.append(quoted(PurePath(source.name).name))

    def _wanted(self, name: str) -> bool:
        path = PurePosixPath(name)
        if any(part.startswith((".", "__MACOSX", "~$", "Thumbs.db")) for part in path.parts):
            return False
        if path.suffix.lower() in self._suffixes or is_mapping_name(name):
            return True
        self._skipped.append(quoted(name))
        return False

    def _open_all(self, files: list[_Listed], depth: int) -> Iterator[InputFile]:
        """All are counted before any is read, so that a refusal comes at once."""
        for name, size, _ in files:
            self._count(name, size)
        saved_as_csv = {name[:-4].lower() for name, _, _ in files if name.lower().endswith(".csv")}
        for name, size, opener in files:
            if name.lower().endswith(WORKBOOK_SUFFIXES) and name[:-5].lower() in saved_as_csv:
                self._notes.append(f"{name}: skipped, because a CSV file of the same name is beside it.")
            else:
                yield from self._open(name, size, opener, depth)

    def _count(self, name: str, size: int) -> None:
        self._bytes += size
        self._files += 1
        if self._bytes > BYTES_MAX or self._files > FILES_MAX:
            cause = f"one load takes at most {FILES_MAX:,} files and {BYTES_MAX // 1024**3} GB, unpacked"
            raise TooLarge(cause, file=name, fix="load only the objects that your jobs use")
        if size > self._file_bytes_max:
            cause = f"a file can have at most {self._file_bytes_max:,} bytes, unpacked"
            raise TooLarge(cause, file=name, fix="split it into several")

    def _open(self, name: str, size: int, opener: Opener, depth: int) -> Iterator[InputFile]:
        if name.lower().endswith(_OTHER_WORKBOOK_SUFFIXES):
            raise _workbook(name)
        if size > SMALL_FILE_BYTES:
            source: InputFile = LargeInputFile(name, size, opener)
        else:
            with opener() as stream:
                source = InputFile(name, stream.read(size + 1 if depth else -1))  # A pipe has no size.
        is_zip = name.lower().endswith(".zip") or source.head.startswith(b"PK\x03\x04")
        if is_zip and not name.lower().endswith(WORKBOOK_SUFFIXES):
            with _seekable(source, is_packed=depth > 0) as stream:
                yield from self._unzip(name, stream, depth + 1)
        elif source.suffix in DATABASE_SUFFIXES or is_mapping_name(name):  # These are read after all others.
            yield InputFile(name, source.data)
        else:
            yield source

    def _unzip(self, name: str, stream: IO[bytes], depth: int) -> Iterator[InputFile]:
        if depth > ZIP_DEPTH_MAX:
            raise InputError(
                f"zips are nested more than {ZIP_DEPTH_MAX} deep", file=name, fix="unpack it first"
            )
        with _damage_explained(name), zipfile.ZipFile(stream) as archive:
            if "[Content_Types].xml" in archive.namelist():
                raise _workbook(name)
            files: list[_Listed] = []
            for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
                inner = inner_path(entry.filename, name)
                if not entry.is_dir() and self._wanted(inner):
                    files.append(
                        (f"{name}/{inner}", entry.file_size, partial(_unpacked, name, archive, entry))
                    )
            yield from self._open_all(files, depth)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise
    except OSError as error:
        raise _unreadable(error, path) from None


def _unreadable(error: OSError, path: Path) -> InputError:
    return InputError(f"cannot read this: {error.strerror}", file=error.filename or path)


@contextmanager
def _seekable(source: InputFile, *, is_packed: bool) -> Iterator[IO[bytes]]:
    """A nested zip is copied out, because each backward seek would unpack it from its start."""
    with source.open() as stream, SpooledTemporaryFile(SMALL_FILE_BYTES) as copy:
        if is_packed:
            with full_disk_explained():
                copyfileobj(stream, copy)
        yield copy if is_packed else stream


@contextmanager
def _damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        raise InputError(f"this zip is damaged: {error}", file=name, fix="download it again") from None


def is_plainly_packed(entry: zipfile.ZipInfo) -> bool:
    """Whether it is unencrypted, and uses a method that stops unpacking at the declared size."""
    return not entry.flag_bits & 1 and entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@contextmanager
def _unpacked(name: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    if not is_plainly_packed(entry):
        cause = f"{quoted(entry.filename)} is encrypted, or packed in an unusual way"
        raise InputError(cause, fix="unpack the zip, and load the folder")
    with _damage_explained(name), archive.open(entry) as stream:
        yield stream


def inner_path(name: str, holder: str) -> str:
    """Resolves a path from a zip or a plan, and refuses one that leads outside it."""
    path = PureWindowsPath(name)
    if path.anchor or ".." in path.parts or not name.isprintable():
        raise InputError(f"{quoted(name)} is not a path inside its folder", file=holder)
    return path.as_posix()


def _workbook(name: str) -> InputError:
    fix = 'in the spreadsheet, choose Save As and .xlsx or "CSV UTF-8", and load that file'
    return InputError("this is a spreadsheet workbook, but not an .xlsx file", file=name, fix=fix)
