"""The patterns with which a project picks files, in .forceignore and in sfdx-project.json."""

import re
from collections.abc import Iterable

from pathspec import GitIgnoreSpec

WILDCARDS_MAX = 8  # in one pattern, since each multiplies the ways in which a path must be tried
_STARS = re.compile(r"\*+")


def file_patterns(lines: Iterable[str]) -> GitIgnoreSpec:
    """Raises ValueError for a pattern that cannot be used. A row of stars means the same as two."""
    patterns = [_STARS.sub(lambda stars: stars[0][:2], line) for line in lines if not line.startswith("#")]
    for each in patterns:
        if len(_STARS.findall(each)) > WILDCARDS_MAX:
            raise ValueError(f"the pattern {each[:80]!r} has more than {WILDCARDS_MAX} wildcards")
    return GitIgnoreSpec.from_lines(patterns)
