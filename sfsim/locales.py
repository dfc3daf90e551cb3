"""How the running user's locale writes numbers and dates: the ICU formats, which Babel carries."""

import re
from decimal import Decimal, localcontext
from functools import cache
from typing import TYPE_CHECKING

from sfsim.errors import Unsupported

if TYPE_CHECKING:
    from babel import Locale

_OTHER_CALENDAR = ("th", "fa")


@cache
def locale_named(key: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse("_".join(key.split("_")[:2]))  # without a variant such as EURO
    except (UnknownLocaleError, ValueError):
        locale = None
    if locale is None or locale.default_numbering_system != "latn" or locale.language in _OTHER_CALENDAR:
        raise Unsupported(f"dates and numbers in the locale {key}")
    return locale


def number_text(number: Decimal, key: str) -> str:
    """Format a number with the locale's digit grouping and at most three decimals."""
    locale = locale_named(key)
    with localcontext(prec=max(number.adjusted(), 0) + len(number.as_tuple().digits) + 4):
        return str(locale.decimal_formats[None].apply(number, locale))


@cache
def date_pattern(key: str) -> str:
    """Return the locale's short date pattern, with the four-digit year that Salesforce uses."""
    return re.sub("y+", "yyyy", locale_named(key).date_formats["short"].pattern)


@cache
def datetime_pattern(key: str, time_style: str) -> str:
    locale = locale_named(key)
    clock = locale.time_formats[time_style].pattern.replace("\N{NARROW NO-BREAK SPACE}", " ")
    if "B" in clock:
        raise Unsupported(f"times in the locale {key}")
    return str(locale.datetime_formats["short"]).format(clock, date_pattern(key))


@cache
def halves_of_day(key: str) -> tuple[str, str]:
    names = locale_named(key).day_periods["format"]["abbreviated"]
    return names["am"], names["pm"]
