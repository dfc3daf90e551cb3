"""A local Salesforce org in which to rehearse scheduled and batch jobs."""

from pathlib import Path
from typing import TYPE_CHECKING

from sfsim.errors import InputError, PlatformError, Unsupported

if TYPE_CHECKING:
    from sfsim.org import Org

__all__ = ["InputError", "Org", "PlatformError", "Unsupported"]

# In a clone, jobs, limits, scenarios and soql stand beside this folder; an installation has them inside it.
# `python -m` imports from the current folder first, so it gets the clone even where sfsim is installed.
if not Path(__file__).with_name("soql").is_dir():
    __path__.append(str(Path(__file__).parent.parent))


def __getattr__(name: str) -> object:
    # Org is imported late because it loads DuckDB and sqlglot, which would slow down `sfsim --help`.
    if name == "Org":
        from sfsim.org import Org

        return Org
    raise AttributeError(f"module 'sfsim' has no attribute {name!r}")
