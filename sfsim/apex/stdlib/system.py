"""The System and UserInfo methods about the clock, the org and the running user."""

from sfsim.apex.registry import apex, declare, declare_enum, declare_interface
from sfsim.apex.runtime.hashing import hash_code
from sfsim.apex.runtime.operators import equal
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.types import EnumValue
from sfsim.database.configuration.currencies import Currencies
from sfsim.schema.features import Feature

declare("System.UserInfo")
declare_interface("System.Callable", "Object Callable.call(String, Map<String,Object>)")
_READ_WRITE_MODE = declare_enum("System.ApplicationReadWriteMode", "DEFAULT READ_ONLY")

_USER_FIELDS = {
    "getFirstName": "FirstName",
    "getLanguage": "LanguageLocaleKey",
    "getLastName": "LastName",
    "getName": "Name",
    "getProfileId": "ProfileId",
    "getUserEmail": "Email",
    "getUserId": "Id",
    "getUserName": "Username",
    "getUserRoleId": "UserRoleId",
    "getUserType": "UserType",
}
for _getter, _field in _USER_FIELDS.items():
    apex(f"static String UserInfo.{_getter}()")(lambda rt, field=_field: rt.user.row.get(field))

for _getter, _field in {"getOrganizationId": "Id", "getOrganizationName": "Name"}.items():
    apex(f"static String UserInfo.{_getter}()")(lambda rt, field=_field: rt.db.organization[field])


@apex("static Long System.currentTimeMillis()")
def current_time_millis(rt: Runtime) -> int:
    return rt.txn.now_ms


apex("static Boolean System.isFunctionCallback()", "static Boolean System.isRunningElasticCompute()")(
    lambda: False
)
apex("static Boolean System.equals(Object, Object)")(equal)
apex("static Integer System.hashCode(Object)")(hash_code)


@apex("static ApplicationReadWriteMode System.getApplicationReadWriteMode()")
def read_write_mode() -> EnumValue:
    return _READ_WRITE_MODE.info.constants["default"]


@apex("static String UserInfo.getLocale()")
def locale(rt: Runtime) -> str:
    return rt.user.locale


@apex("static Boolean UserInfo.isMultiCurrencyOrganization()")
def is_multi_currency(rt: Runtime) -> bool:
    return Feature.MULTI_CURRENCY in rt.db.schema.features


@apex("static String UserInfo.getDefaultCurrency()")
def default_currency(rt: Runtime) -> str:
    return Currencies(rt.db.store).of_user(rt.user.row)


@apex("static String UserInfo.getUiTheme()", "static String UserInfo.getUiThemeDisplayed()")
def ui_theme() -> str:
    """Reported: what code sees when no page has called it."""
    return "Theme3"


@apex("static String UserInfo.getSessionId()")
def session_id(rt: Runtime) -> str | None:
    """It looks like a real session Id, but gives access to nothing. The Automated Process user has none."""
    if rt.user.id == rt.db.automated_process_id:
        return None
    token = "ApexTestSession" if rt.in_test else f"sfsim.{rt.user.id}"  # reported
    return f"{rt.db.organization['Id'][:15]}!{token}"
