"""Steps of a release: deployments, settings, refreshes, and bringing schedules back."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sfsim.database.code import Interface
from sfsim.errors import InputError
from sfsim.release.deployable import deployment_of
from sfsim.release.sandbox import DEVELOPER
from sfsim.runbook.reconcile import Comparison
from sfsim.runbook.schedule_file import ScheduleFile
from sfsim.scenarios.org import SettingsSection, given_settings
from sfsim.scenarios.state import FilePlace, OrgState
from sfsim.scenarios.steps.step import Refusable, Step, UserStep
from sfsim.scenarios.values import Name, Names
from sfsim.words import counted


class Deploy(Refusable):
    """Deploy an SFDX project, a source folder, a package's Python file or an installed package."""

    deploy: Name | tuple[Name, ...]

    def check(self, state: OrgState, at: FilePlace) -> None:
        deployment = deployment_of(state.org.apex, at.deployable(self.deploy))
        if not self.fails:
            # Later steps may name its classes. Only the run can tell whether a job locks them.
            deployment.apply()

    def run(self, state: OrgState, at: FilePlace) -> str:
        state.org.deploy(at.deployable(self.deploy))
        return f"deploy {self.deploy if isinstance(self.deploy, str) else ', '.join(self.deploy)}"


class Refresh(UserStep):
    """Make or refresh the sandbox of this name. Each later step has to name its org."""

    refresh: Name
    kind: Name = DEVELOPER.name
    post_copy: Name | None = None
    template: Names = ()

    def check(self, state: OrgState, at: FilePlace) -> None:
        if self.refresh.lower() == state.name.lower():
            raise InputError(f"{state.name} cannot be refreshed from itself", fix="name the sandbox here")
        if self.post_copy:
            with at.located("post_copy"):
                state.org.database.code.implementing(self.post_copy, Interface.SANDBOX_POST_COPY)
        with self.checking(at, "refresh"):  # On a fork, so as not to start the refresh interval.
            org = state.org.fork().refresh_sandbox(self.refresh, self.kind, None, self.template)
            if not self.fails:
                state.session.states.append(
                    replace(state, name=self.refresh, org=org, may_have_more_users=True)
                )

    def run(self, state: OrgState, at: FilePlace) -> str:
        org = state.org.refresh_sandbox(self.refresh, self.kind, self.post_copy, self.template, self.user)
        state.session.states.append(OrgState(self.refresh, org, state.session))
        assert org.sandbox
        lost = [f'"{each["name"]}"' for each in (*org.sandbox.lost_schedules, *org.sandbox.lost_chains)]
        done = f"refresh {self.refresh} ({self.kind}): {counted(len(lost), 'schedule')} lost"
        return f"{done}\nLost: {', '.join(lost)}" if lost else done


class Schedules(UserStep):
    """Make the org's schedules match a schedule file."""

    schedules: Name

    def check(self, state: OrgState, at: FilePlace) -> None:
        path, db = at.file(self.schedules), state.org.database
        if not state.may_have_more_users:
            ScheduleFile(db, path, db.admin_id)

    def run(self, state: OrgState, at: FilePlace) -> str:
        found = state.org.apply_schedules(at.file(self.schedules), self.user)
        return f"schedules {self.schedules}: {_changes(state, at, found)}"


class SchedulesFrom(UserStep):
    """Make the org's schedules match those of another of the scenario's orgs."""

    schedules_from: Name

    def check(self, state: OrgState, at: FilePlace) -> None:
        if state.session.state(self.schedules_from) is state:
            raise InputError(
                f"{state.name} has its own schedules already", fix="name the org that it came from"
            )

    def run(self, state: OrgState, at: FilePlace) -> str:
        with TemporaryDirectory() as folder:
            path = Path(folder, "schedules.yaml")
            path.write_text(state.session.state(self.schedules_from).org.export_schedules(), encoding="utf-8")
            try:
                found = state.org.apply_schedules(path, self.user)
            except InputError as error:
                raise at.error(error.cause, error.fix) from None
        return f"schedules from {self.schedules_from}: {_changes(state, at, found)}"


class ChangeSettings(Step):
    """Change the org's settings."""

    settings: SettingsSection

    def check(self, state: OrgState, at: FilePlace) -> None:
        self.run(state, at)

    def run(self, state: OrgState, at: FilePlace) -> str:
        changes = given_settings(self.settings, at.below("settings"))
        state.org.configure(**changes)
        return f"settings {', '.join(changes)}"


def _changes(state: OrgState, at: FilePlace, found: Sequence[Comparison]) -> str:
    """A schedule that was left to differ fails the scenario, as it fails `sfsim schedule apply`."""
    for each in found:
        if each.differs and each.left:
            state.session.events.append(
                state.unmet(at, f'schedule "{each.name}"', "it matches", f"it still differs: {each.left}")
            )
    changed = [f'"{each.name}"' for each in found if each.differs and not each.left]
    return counted(len(changed), "change") + (f"\nChanged: {', '.join(changed)}" if changed else "")
