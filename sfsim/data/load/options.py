"""What the user can say about files that do not say it themselves."""

from dataclasses import dataclass
from pathlib import Path

from sfsim.clock import typed_zone
from sfsim.errors import InputError


@dataclass(frozen=True)
class LoadOptions:
    dates: str | None
    decimal: str | None
    encoding: str | None
    timezone: str | None
    mapping: Path | None = None

    def __post_init__(self) -> None:
        if self.dates not in (None, "dmy", "mdy", "ymd"):
            fix = "use --dates dmy, --dates mdy or --dates ymd"
            raise InputError(f"unknown date order {self.dates!r}", fix=fix)
        if self.decimal not in (None, "comma", "point"):
            fix = "use --decimal comma or --decimal point"
            raise InputError(f"unknown decimal mark {self.decimal!r}", fix=fix)
        if self.timezone is not None:
            typed_zone(self.timezone)
        try:
            "a".encode(self.encoding or "utf-8")  # unlike a lookup, this refuses codecs such as zlib
        except (LookupError, ValueError):
            fix = "use a name such as utf-8 or cp1252"
            raise InputError(f"unknown encoding {self.encoding!r}", fix=fix) from None
