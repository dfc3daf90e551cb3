"""A scenario file, and the check of it before anything runs."""

import json
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from sfsim.errors import InputError, SeveralErrors
from sfsim.org import Org
from sfsim.scenarios.expectations import AnyExpectation
from sfsim.scenarios.org import OrgSection
from sfsim.scenarios.state import FilePlace, OrgState, ScenarioSession, collected
from sfsim.scenarios.steps import AnyStep
from sfsim.scenarios.steps.step import Step, UserStep
from sfsim.scenarios.values import own_key
from sfsim.yamlfile import Document, Section, read_yaml

# The steps that bring in what later steps may name.
_GIVE_CODE_OR_ORGS = ("deploy", "refresh", "settings")
_GIVE_DATA = ("load", "generate", "insert", "apex", "script")


class Scenario(Section):
    """An sfsim scenario: an org, steps in time, and what is expected of them."""

    title: str = ""
    description: str = ""
    org: OrgSection = OrgSection()
    steps: tuple[AnyStep, ...] = ()
    expect: tuple[AnyExpectation, ...] = ()


@dataclass(frozen=True)
class PreparedScenario:
    """A scenario that has passed its check, and its org before the first step."""

    name: str
    document: Document[Scenario]
    org: Org
    steps_name_files: bool = False  # Whether its steps read other files when they run.

    def new_session(self) -> ScenarioSession:
        session = ScenarioSession()
        session.states.append(OrgState(self.document.value.org.name, self.org.fork(), session))
        return session


def json_schema() -> str:
    return json.dumps(Scenario.model_json_schema(), indent=1) + "\n"


@dataclass(frozen=True)
class _Unreadable:
    """Takes the place of a malformed step or expectation."""

    keys: list[str]  # those of the kinds of step that it may have been meant as


def _or_unreadable(given: Any, read: ValidatorFunctionWrapHandler) -> Any:
    try:
        return read(given)
    except ValidationError:
        keys = given if isinstance(given, dict) else str(given).split()[:1]
        return _Unreadable(
            [
                like
                for key in keys
                for like in get_close_matches(str(key), _GIVE_CODE_OR_ORGS + _GIVE_DATA, cutoff=0.8)
            ]
        )


class _FaultyScenario(Scenario):
    """What can be read of a file with malformed entries, so that the rest of it can be checked too."""

    steps: tuple[Annotated[AnyStep, WrapValidator(_or_unreadable)], ...] = ()
    expect: tuple[Annotated[AnyExpectation, WrapValidator(_or_unreadable)], ...] = ()


def prepare(name: str, path: Path) -> PreparedScenario:
    """Reads and checks a scenario file. Raises all the errors that it finds, together."""
    problems: list[InputError] = []
    with collected(problems):
        return _checked(name, _read(path, problems), problems)
    raise SeveralErrors(problems)


def _read(path: Path, problems: list[InputError]) -> Document[Any]:
    with collected(problems):
        return read_yaml(path, Scenario)
    return read_yaml(path, _FaultyScenario)


def _checked(name: str, document: Document[Scenario], problems: list[InputError]) -> PreparedScenario:
    scenario, root = document.value, FilePlace(document, ())
    if not (scenario.steps or scenario.expect):
        raise root.error("this scenario has no steps", "start from a shipped one: see `sfsim run --list`")
    prepared = PreparedScenario(name, document, scenario.org.build(FilePlace(document, ("org",))))
    session = prepared.new_session()
    for position, step in enumerate(scenario.steps):
        known = len(problems)
        if not isinstance(step, _Unreadable):
            with collected(problems):
                _check_step(step, session, root.below("steps", position))
        if isinstance(step, _Unreadable) or problems[known:]:
            keys = set(step.keys if isinstance(step, _Unreadable) else [own_key(type(step))])
            if keys & set(_GIVE_CODE_OR_ORGS):  # Errors in later steps might only follow from this one.
                raise SeveralErrors(problems)
            for state in session.states:
                state.may_have_more_users |= bool(keys & set(_GIVE_DATA))
                state.may_have_more_fields |= "load" in keys
    for position, expectation in enumerate(scenario.expect):
        if not isinstance(expectation, _Unreadable):
            with collected(problems):
                expectation.check_in(session, None, root.below("expect", position))
    if problems:
        raise SeveralErrors(problems)
    return replace(prepared, steps_name_files=bool(root.files))


def _check_step(step: Step, session: ScenarioSession, at: FilePlace) -> None:
    with at.located("org"):
        state = session.state(step.org)
    if isinstance(step, UserStep):
        with at.located("as"):
            state.check_user(step.user)
    with at.located():
        step.check(state, at)
