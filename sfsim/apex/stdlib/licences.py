"""Licences for managed packages. Code asks for one to learn whether the package is installed."""

from sfsim.apex.registry import apex
from sfsim.apex.runtime.runtime import Runtime
from sfsim.errors import TypeException
from sfsim.setup.managed_packages import is_installed


@apex("static Boolean UserInfo.isCurrentUserLicensed(String)")
def is_current_user_licensed(rt: Runtime, namespace: str) -> bool:
    """Assumed: every user has a licence. The org's own namespace does not count as an installed package."""
    if not is_installed(rt.db.store, namespace):
        raise TypeException("Managed Package corresponding to namespace prefix not found")  # reported
    return True
