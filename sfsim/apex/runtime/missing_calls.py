"""A call into a class that the org lacks. If its result is unused, the setting leave_out can skip it."""

import shlex
from fnmatch import fnmatchcase

from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.types import MissingClass
from sfsim.errors import Unsupported
from sfsim.schema.unknowns import Treatment, Unknown


def skip_or_stop(rt: Runtime, owner: MissingClass, method: str) -> None:
    """Only a pattern with a dot, such as SBQQ.*, skips a call. A plain * leaves out automation only."""
    name = f"{owner.name}.{method}"
    patterns = (each.lower() for each in rt.db.settings.leave_out if "." in each)
    if not any(fnmatchcase(name.lower(), pattern) for pattern in patterns):
        stop, pattern = owner.as_unsupported(), shlex.quote(f"{name.partition('.')[0]}.*")
        raise Unsupported(stop.cause, fix=f"{stop.fix}; or, to skip such calls, add {pattern} to leave_out")
    rt.reach(Unknown("call to", name, treatment=Treatment.LEFT_OUT))
