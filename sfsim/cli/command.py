"""What turns a function that returns a report into a command."""

import inspect
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from functools import wraps
from typing import TYPE_CHECKING, Any

import typer

from sfsim.cli.failures import discard_output, heeding_ctrl_c
from sfsim.cli.options import DEFAULT_ORG, AsJson, ClusterAddress, OrgPath, Packages, WorkerCount
from sfsim.cli.workspace import Workspace
from sfsim.errors import InputError
from sfsim.report.document import Report, Status

if TYPE_CHECKING:
    from sfsim.workers import Workers


def _org_options(
    context: typer.Context,
    org: OrgPath = DEFAULT_ORG,
    packages: Packages = None,
) -> None: ...


def _worker_options(
    worker_count: WorkerCount = None,
    cluster: ClusterAddress = None,
) -> None: ...


def _output_options(
    as_json: AsJson = False,
) -> None: ...


def command(function: Callable[..., Report]) -> Callable[..., int]:
    """Adds --json, and puts options in place of two parameters, if the function has them.

    `workspace` becomes --org and --package, and `workers` becomes --workers and --cluster.
    """
    own = dict(inspect.signature(function).parameters)
    uses_org = own.pop("workspace", None) is not None
    uses_workers = own.pop("workers", None) is not None
    shared: list[Callable[..., None]] = [_org_options] if uses_org else []
    shared += [_worker_options, _output_options] if uses_workers else [_output_options]
    parameters = [*own.values(), *(p for each in shared for p in inspect.signature(each).parameters.values())]

    @wraps(function)
    def run(as_json: bool, **values: Any) -> int:
        try:
            with ExitStack() as signals, ExitStack() as cleanup:
                if uses_org:
                    path, packages, context = map(values.pop, ("org", "packages", "context"))
                    values["workspace"] = Workspace(path, packages or [], context.command_path, cleanup)
                # What a package prints is not part of the result.
                with heeding_ctrl_c(), redirect_stdout(sys.stderr):
                    if uses_workers:
                        workers = _workers(values.pop("worker_count"), values.pop("cluster"))
                        values["workers"] = cleanup.enter_context(workers)
                    report = function(**values)
                    if uses_org:
                        values["workspace"].prepare_save()
                was_read = _print(report, as_json)
                # Ignore Ctrl-C from here: the report is printed, so the save has to finish.
                signals.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        except BrokenPipeError:  # A command that prints as it goes has lost its reader.
            discard_output()
            return Status.PIPE_CLOSED
        except SystemExit:  # Its status may be 0, which would look like the job's success.
            raise InputError("a package's code called exit()", fix="raise an exception there") from None
        if not was_read:
            return Status.PIPE_CLOSED
        return report.status or (0 if report.ok else Status.FAILED)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(run)["__signature__"] = inspect.Signature(keywords)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _workers(count: int | None, cluster: str | None) -> "Workers":
    from sfsim.workers import Workers

    return Workers(count) if cluster is None else Workers(cluster=cluster)  # SFSIM_WORKERS may be set too.


def _print(report: Report, as_json: bool) -> bool:
    """False if the reader closed the pipe, as `head` does. The org is still saved then."""
    from sfsim.report.terminal import write_json, write_text

    try:
        if as_json:
            write_json(sys.stdout, report.data)
        else:
            write_text(sys.stdout, report.parts)
        sys.stdout.flush()
    except BrokenPipeError:
        discard_output()
        return False
    return True
