"""What a test hands to a registration handler. Nobody signs in to an org in sfsim."""

from sfsim.apex.stdlib.holders import declare_input_class

_BASICS = """identifier, firstName, lastName, fullName, email, link, username, locale, provider, siteLoginUrl,
    attributeMap"""

declare_input_class(
    "Auth.UserData",
    """String identifier, String firstName, String lastName, String fullName, String email, String link,
    String username, String locale, String provider, String siteLoginUrl, Map<String,String> attributeMap,
    String idToken, String userInfoJSONString""",
    constructors=(_BASICS, f"{_BASICS}, idToken, userInfoJSONString"),
    methods=False,
)
