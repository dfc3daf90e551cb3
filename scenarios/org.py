"""The `org` section of a scenario."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, get_type_hints

from pydantic import create_model

from sfsim.org import Org
from sfsim.packages.package import find_package
from sfsim.scenarios import DEFAULT_NOW
from sfsim.scenarios.state import FilePlace
from sfsim.scenarios.values import Name, Names, Time, Zone
from sfsim.settings import Settings
from sfsim.setup.new_org import STANDARD_USER
from sfsim.yamlfile import Section

_SETTINGS: dict[str, Any] = {name: (kind | None, None) for name, kind in get_type_hints(Settings).items()}
_SETTINGS["costs"] = (dict[str, float] | str | None, None)  # or a cost profile's file
if TYPE_CHECKING:
    SettingsSection = Section
else:
    SettingsSection = create_model("Settings", __base__=Section, **_SETTINGS)


def given_settings(section: Section, at: FilePlace) -> dict[str, Any]:
    settings = section.model_dump(exclude_unset=True)
    if isinstance(profile := settings.get("costs"), str):
        settings["costs"] = at.below("costs").file(profile)
    return settings


class User(Section):
    """A user, with rights by object on top of the profile's."""

    name: Name
    profile: Name = STANDARD_USER
    role: Name | None = None
    timezone: Zone | None = None
    grants: Mapping[Name, Names] = {}


class OrgSection(Section):
    """The org in which the steps begin: a new one, or a copy of an org file."""

    name: Name = "production"
    file: Name | None = None
    now: Time | None = None
    timezone: Zone | None = None
    packages: Names = ()
    project: Name | tuple[Name, ...] | None = None
    settings: SettingsSection = SettingsSection()
    roles: Mapping[Name, Name | None] = {}
    users: tuple[User, ...] = ()
    sharing: Mapping[Name, Name] = {}

    def build(self, at: FilePlace) -> Org:
        org = self._new(at)
        if self.project:
            with at.located("project"):
                org.deploy(at.below("project").projects(self.project), accept_errors=True)
        for role, parent in self.roles.items():
            with at.located("roles", role):
                org.create_role(role, parent)
        for position, user in enumerate(self.users):
            with at.located("users", position):
                user_id = org.create_user(user.name, user.profile, user.role, user.timezone)
            for sobject, rights in user.grants.items():
                with at.located("users", position, "grants", sobject):
                    org.grant(user_id, sobject, *rights)
        for sobject, default in self.sharing.items():
            with at.located("sharing", sobject):
                org.set_sharing(sobject, default)
        return org

    def _new(self, at: FilePlace) -> Org:
        packages = []
        for position, name in enumerate(self.packages):
            with at.located("packages", position):
                packages.append(find_package(at.below("packages", position).source(name)))
        settings = given_settings(self.settings, at.below("settings"))
        with at.located("settings"):
            Settings.of(settings)
        with at.located():
            if self.file is None:
                return Org(self.now or DEFAULT_NOW, self.timezone or "UTC", packages, **settings)
            for key in sorted(self.model_fields_set & {"now", "timezone"}):
                raise at.below(key).error(f"an org file has its own {key}", f"leave {key} out")
            org = Org.open(at.below("file").file(self.file), packages)
            org.configure(**settings)
            return org
