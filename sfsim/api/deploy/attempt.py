"""Putting a zip into the org, and how that went."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sfsim.apex.code import ApexCode
from sfsim.apex.stored_files import FileRow
from sfsim.apex.testing.results import Outcome, TestResult
from sfsim.apex.testing.runner import run_tests
from sfsim.api.deploy.archive import unpack
from sfsim.api.deploy.manifests import Component, Manifests
from sfsim.api.deploy.options import DeployOptions, Level, is_production
from sfsim.api.service import Service
from sfsim.database.unknowns.disclosure import Disclosure
from sfsim.errors import InputError, SeveralErrors, Unsupported
from sfsim.project.source_files import SourceTree
from sfsim.release.deployment import Deployed, deploy, in_sequence
from sfsim.release.errors import Refuse
from sfsim.release.locks import DeploymentLocked
from sfsim.release.project import project_deployment
from sfsim.release.removal import find_code, removal


@dataclass(frozen=True)
class Problem:
    component: Component
    file: str
    text: str
    line: int | None = None
    column: int | str | None = None
    is_warning: bool = False


@dataclass
class Attempt:
    name: str
    options: DeployOptions
    succeeded: bool = False
    runs_tests: bool = False
    is_uncovered: bool = False  # True for Apex that goes to production without any test.
    changes: dict[Component, str] = field(default_factory=dict)  # created, changed or deleted
    problems: list[Problem] = field(default_factory=list)
    tests: list[TestResult] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)  # what sfsim did not check

    def run(self, service: Service, data: bytes) -> None:
        manifests = Manifests({})
        try:
            manifests = Manifests(unpack(data, single_package=self.options.single_package))
            manifests.check()
            self._note_changes(service.apex, manifests)
            if self.options.ignore_warnings or not self.problems:
                self._deploy(service, manifests)
        except DeploymentLocked as error:
            locked = {Component("ApexClass", name): text for name, text in error.messages.items()}
            self.problems += [Problem(each, each.file, text) for each, text in locked.items()]
        except InputError as error:
            for each in error.problems if isinstance(error, SeveralErrors) else [error]:
                file, text = each.file or "", f"{each.cause} (fix: {each.fix})" if each.fix else each.cause
                self.problems.append(
                    Problem(manifests.component_of(file), file, text, each.line, each.column)
                )

    def _note_changes(self, apex: ApexCode, manifests: Manifests) -> None:
        for each in manifests.added:
            self.changes[each] = "created" if each.is_apex and not find_code(apex, *each) else "changed"
        for each in manifests.removed:
            if each in self.changes:
                raise InputError("A deployment cannot both save and delete a component", file=each.file)
            if find_code(apex, *each):
                self.changes[each] = "deleted"
            elif apex.scheduler.db.store.table(each.kind).where(
                "Name", each.name.split("__")[-1], folded=True
            ):
                raise Unsupported(f"{each.name} belongs to a package, so sfsim cannot remove it by itself")
            else:
                text = f"No {each.kind} named: {each.name} found"
                self.problems.append(Problem(each, each.file, text, is_warning=True))

    def _deploy(self, service: Service, manifests: Manifests) -> None:
        """A deployment that may have to be rolled back runs on a fork first."""
        in_production = is_production(service.db)
        has_apex = any(each.is_apex for each in self.changes)
        level = self.options.level or (Level.LOCAL if in_production and has_apex else Level.NONE)
        self.runs_tests = level is not Level.NONE
        if self.options.check_only or self.runs_tests:
            copy = service.fork()
            deployed = self._put(copy.apex, manifests)
            self.tests = self._tested(copy) if self.runs_tests else []
            if any(test.outcome is Outcome.FAILED for test in self.tests):
                return
            if in_production and not self.tests and any(each.is_apex for each in manifests.added):
                self.is_uncovered = True
                return
            for test in self.tests:
                if test.outcome is not Outcome.PASSED:
                    raise Unsupported(
                        f"nothing was deployed, as sfsim cannot run {test.name}: {test.message}"
                    )
        if not self.options.check_only:
            deployed = self._put(service.apex, manifests)
        self.succeeded = True
        if self.tests:
            reached = (each for test in self.tests for each in test.reached)
            self.caveats += Disclosure.of(service.db.store, reached).sentences()
        if level is Level.ALL:
            self.caveats.append("sfsim has no tests of installed packages.")
        if contents := deployed.contents:
            self.caveats += contents.notes
            if contents.passed_over:
                self.caveats.append(
                    f"sfsim did not check and does not run: {', '.join(contents.passed_over)}."
                )

    def _put(self, apex: ApexCode, manifests: Manifests) -> Deployed:
        tree = SourceTree(self.name, manifests.sources)
        steps = [
            removal(apex, self.name, _found(apex, manifests.removed_before)),
            *([project_deployment(apex, tree, Refuse.ALL)] if manifests.added or len(tree.files) > 1 else []),
            removal(apex, self.name, _found(apex, manifests.removed_after)),
        ]
        return deploy(apex.scheduler, in_sequence(apex.scheduler.db, self.name, steps))

    def _tested(self, copy: Service) -> list[TestResult]:
        named = {name.lower(): name for name in self.options.tests}
        try:
            tests = run_tests(lambda: copy.fork().apex.machine, named or None, (), None)
        except InputError:  # No tests were found.
            tests = []
        for key in sorted(named.keys() - {test.class_name.lower() for test in tests}):
            raise InputError(f"{named[key]} is named in runTests, but is not a test class")
        return tests


def _found(apex: ApexCode, components: Sequence[Component]) -> list[FileRow]:
    return [row for each in components if (row := find_code(apex, *each))]
