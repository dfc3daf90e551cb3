"""Site and Network. No code in sfsim serves a site's request, so these answer as they do outside a site."""

from sfsim.apex.registry import apex, declare, declare_exception
from sfsim.apex.runtime.exceptions import ExceptionValue
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.stdlib.pages.references import PageReference
from sfsim.errors import Unsupported
from sfsim.schema.values import EMAIL

declare("System.Site", is_also_object=True)
declare("System.Network", is_also_object=True)
declare_exception("Site.ExternalUserCreateException")

_ANSWERS_OUTSIDE_A_SITE: dict[object, str] = {
    "": """String Site.getBaseUrl(); String Site.getBaseCustomUrl(); String Site.getBaseInsecureUrl();
        String Site.getBaseRequestUrl(); String Site.getBaseSecureUrl(); String Site.getPathPrefix();
        String Site.getErrorDescription(); String Site.getErrorMessage(); String Site.getAdminEmail()""",
    False: """Boolean Site.isLoginEnabled(); Boolean Site.isPasswordExpired();
        Boolean Site.isRegistrationEnabled()""",
    None: """Id Site.getSiteId(); Id Site.getAdminId(); String Site.getName(); String Site.getDomain();
        String Site.getMasterLabel(); String Site.getSiteType(); String Site.getSiteTypeLabel();
        String Site.getOriginalUrl(); String Site.getAnalyticsTrackingCode(); String Site.getPrefix();
        String Site.getCurrentSiteUrl(); String Site.getCustomWebAddress(); Id Network.getNetworkId();
        PageReference Network.communitiesLanding(); PageReference Network.forwardToAuthPage(String?);
        PageReference Network.forwardToAuthPage(String?, String?)""",
}

# Reported: the tests that Salesforce generates for a site's controllers assert that these do nothing.
_ACTIONS_OF_A_VISITOR: dict[object, str] = {
    False: "Boolean Site.forgotPassword(String?); Boolean Site.forgotPassword(String?, String?)",
    None: """PageReference Site.login(String?, String?, String?);
        PageReference Site.changePassword(String?, String?);
        PageReference Site.changePassword(String?, String?, String?);
        Id Site.createPortalUser(SObject?, String?); Id Site.createPortalUser(SObject?, String?, String?);
        Id Site.createPortalUser(SObject?, String?, String?, Boolean?);
        Id Site.createExternalUser(SObject?, String?); Id Site.createExternalUser(SObject?, String?, String?);
        Id Site.createExternalUser(SObject?, String?, String?, Boolean?);
        Id Site.createPersonAccountPortalUser(SObject?, String?, String?);
        Id Site.createPersonAccountPortalUser(SObject?, String?, String?, String?);
        String Network.createExternalUserAsync(SObject?, SObject?, SObject?);
        void Site.setExperienceId(String?)""",
}


def _declare_answer(signature: str, answer: object) -> None:
    apex(f"static {signature}")(lambda *_: answer)


def _declare_action(signature: str, answer: object) -> None:
    name = signature.split()[1].partition("(")[0]

    @apex(f"static {signature}")
    def act(rt: Runtime, *_: object) -> object:
        if not rt.in_test or rt.user.row.get("UserType") == "Guest":
            raise Unsupported(f"{name} acts for a visitor of a site, and sfsim serves no site")
        return answer


for _table, _declare in (_ANSWERS_OUTSIDE_A_SITE, _declare_answer), (_ACTIONS_OF_A_VISITOR, _declare_action):
    for _implementation, _signatures in _table.items():
        for _signature in _signatures.split(";"):
            _declare(_signature.strip(), _implementation)


@apex("static PageReference Site.getTemplate()")
def default_template() -> PageReference:
    return PageReference("/site/SiteTemplate.apexp")


@apex("static Boolean Site.isValidUsername(String?)")
def is_valid_username(name: str | None) -> bool:
    return bool(name and EMAIL.fullmatch(name))


@apex("List<String> Site.ExternalUserCreateException.getDisplayMessages()")
def display_messages(exception: ExceptionValue) -> list[str | None]:
    return [exception.message]
