"""Running scenarios side by side."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sfsim.org import Org
from sfsim.scenarios import library, runner
from sfsim.scenarios.report import Summary, summary
from sfsim.scenarios.scenario import PreparedScenario, Scenario, prepare
from sfsim.workers import Workers
from sfsim.yamlfile import read_yaml

_Loader = Callable[[], PreparedScenario]


def run_all(
    scenarios: Sequence[PreparedScenario],
    workers: Workers,
    progress: Callable[[str, int, int], None],
    *,
    for_page: bool,
) -> list[Summary]:
    """A cluster cannot read this machine's files, so a scenario whose steps name any runs here."""
    summarise = partial(summary, in_full=len(scenarios) == 1, for_page=for_page)
    with workers.on(None) as pool:

        def run_here(prepared: PreparedScenario) -> Summary:
            def show(unit: str, done: int, total: int) -> None:
                pool.start_workers_if_due()
                progress(f"{prepared.name}, {unit}", done, total)

            return summarise(runner.run(prepared, show))

        by_name = {each.name: each for each in scenarios}
        sent = {each.name: loader for each in scenarios if (loader := _loader(each, pool.is_remote))}
        results = pool.map(
            partial(_run, summarise), sent.items(), here=lambda item: run_here(by_name[item[0]])
        )
        found: list[Summary] = []
        for each in scenarios:
            if pool.is_remote:
                progress("Scenarios", len(found), len(scenarios))
            found.append(next(results) if each.name in sent else run_here(each))
    return found


def _loader(prepared: PreparedScenario, is_remote: bool) -> _Loader | None:
    """A function that loads the scenario in a worker. None if it has to run here."""
    path = prepared.document.file
    if path.parent == library.FOLDER:
        return partial(_shipped, prepared.name, path.name)
    if not is_remote:
        return partial(prepare, prepared.name, path)
    if prepared.steps_name_files:
        return None
    return partial(_with_org, prepared.name, path, path.read_bytes(), prepared.org)


def _with_org(name: str, path: Path, content: bytes, org: Org) -> PreparedScenario:
    return PreparedScenario(name, read_yaml(path, Scenario, content), org)


def _shipped(name: str, file_name: str) -> PreparedScenario:
    return prepare(name, library.FOLDER / file_name)


def _run(
    summarise: Callable[[runner.ScenarioOutcome], Summary], _: None, item: tuple[str, _Loader]
) -> Summary:
    return summarise(runner.run(item[1]()))
