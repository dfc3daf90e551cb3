"""Id, UUID and Version."""

import re
import uuid
from dataclasses import dataclass
from typing import Any

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.exceptions import ApexError
from sfsim.apex.runtime.operators import checked_id, wrap_integer
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import BoxedId
from sfsim.apex.stdlib.randomness import generator
from sfsim.errors import StringException
from sfsim.schema.ids import code_id, restore_case

apex("static Id Id.valueOf(String)")(checked_id)
apex("String Id.to15()")(lambda record_id: record_id[:15])


@apex("static Id Id.valueOf(String, Boolean)")
def id_value_of(text: str, restores_case: bool) -> str | None:
    if not restores_case:
        return checked_id(text)
    if restored := restore_case(text.upper()):
        return restored
    raise StringException(f"Invalid id: {text}")


@apex("Boolean Id.equals(Object)", "Boolean String.equals(Id?)")
def id_equals(text: str, other: Any) -> bool:
    return isinstance(other, str) and code_id(text) == code_id(other)


@apex("Boolean String.equals(String?)", "Boolean String.equals(Object)")
def string_equals(text: str, other: Any) -> bool:
    """The String overload is needed, or a String argument would be converted to an Id."""
    return id_equals(text, other) if isinstance(other, BoxedId) else bool(text == other)


@dataclass(frozen=True)
class Uuid:
    text: str

    def __str__(self) -> str:
        return self.text


declare("System.UUID", python=Uuid)


@apex("static UUID UUID.randomUUID()", cpu_us=5)  # assumed
def random_uuid(rt: Runtime) -> Uuid:
    return Uuid(str(uuid.UUID(int=generator(rt).getrandbits(128), version=4)))


@apex("static UUID UUID.fromString(String)")
def uuid_from_string(text: str) -> Uuid:
    if not re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text.lower()):
        raise ApexError("System.IllegalArgumentException", f"Invalid UUID string: {text}")
    return Uuid(text.lower())


@apex("Integer UUID.hashCode()")
def uuid_hash_code(value: Uuid) -> int:
    bits = uuid.UUID(value.text).int
    return wrap_integer(bits ^ bits >> 32 ^ bits >> 64 ^ bits >> 96)


@dataclass(frozen=True)
class Version:
    major: int
    minor: int
    patch: int | None = None

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}" + ("" if self.patch is None else f".{self.patch}")


declare("System.Version", python=Version)
apex("new Version(Integer, Integer)", "new Version(Integer, Integer, Integer)")(Version)
apex("Integer Version.major()")(lambda version: version.major)
apex("Integer Version.minor()")(lambda version: version.minor)
apex("Integer Version.patch()")(lambda version: version.patch)


@apex("Integer Version.compareTo(Version)")
def compare_versions(version: Version, other: Version) -> int:
    """A version without a patch number equals all its patches."""
    patches = 0 if version.patch is None or other.patch is None else version.patch - other.patch
    return version.major - other.major or version.minor - other.minor or patches
