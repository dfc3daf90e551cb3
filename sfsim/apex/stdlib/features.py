"""FeatureManagement: custom permissions, and a package's feature parameters."""

from collections.abc import Callable
from datetime import date

from sfsim.apex.registry import apex, declare
from sfsim.apex.runtime.frames import running_package
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.holders import shown
from sfsim.database.dml.permissions import mixed_dml_error
from sfsim.errors import DmlException, FailedRow, Unsupported
from sfsim.limits.table import Limit
from sfsim.schema.unknowns import assumed
from sfsim.setup.feature_parameters import FEATURE_PARAMETERS

declare("System.FeatureManagement")


@apex("static Boolean FeatureManagement.checkPermission(String)", cpu_us=20)
def check_permission(rt: Runtime, name: str) -> bool:
    return rt.user.has_custom_permission(name, running_package())


def _declare_parameter(kind: str, read: Callable[[str], object], unset: object) -> None:
    @apex(f"static {kind} FeatureManagement.checkPackage{kind}Value(String)", cpu_us=20)
    def check(rt: Runtime, name: str) -> object:
        parameter = rt.db.store.state(FEATURE_PARAMETERS).get(name.lower())
        if parameter is None:
            rt.txn.reach(assumed("feature parameter", name, shown(unset), "add its file to the project"))
        try:
            return read(parameter["text"]) if parameter and "text" in parameter else unset
        except ValueError:
            raise Unsupported(f"reading the feature parameter {name} as a {kind}, which it is not") from None

    @apex(f"static void FeatureManagement.setPackage{kind}Value(String, {kind}?)")
    def set_value(rt: Runtime, name: str, value: object) -> None:
        """Documented: this is DML on a setup object."""
        txn, sobject = rt.txn, f"FeatureParameter{kind}"
        txn.meter.charge(Limit.DML_STATEMENTS)
        txn.meter.charge(Limit.DML_ROWS)
        if not txn.may_mix_dml and (error := mixed_dml_error(txn, sobject, is_setup=True)):
            raise DmlException.of("Update", [FailedRow(0, None, (error,), sobject)])
        rt.db.store.state(FEATURE_PARAMETERS).put(
            name.lower(), {} if value is None else {"text": shown(value)}
        )


_declare_parameter("Boolean", lambda text: text == "true", False)
_declare_parameter("Integer", int, 0)
_declare_parameter("Date", lambda text: date.fromisoformat(text[:10]), None)
