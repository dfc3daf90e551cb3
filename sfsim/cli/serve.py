"""sfsim serve"""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, Annotated

import typer

from sfsim.cli.failures import heeding_ctrl_c
from sfsim.cli.options import DEFAULT_ORG, AsJson, OrgPath, Packages
from sfsim.cli.workspace import Workspace
from sfsim.errors import InputError
from sfsim.report.document import Line, Report, Tone

if TYPE_CHECKING:
    from sfsim.api.server import Server

app = typer.Typer()
_TICK_S = 0.1


@app.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65_535, metavar="N", help="0 takes any free one.")] = 0,
    tls: Annotated[bool, typer.Option("--tls/--http", help="Self-signed TLS, or plain HTTP.")] = True,
    speed: Annotated[float, typer.Option(metavar="N", help="The org's seconds to a real one; 0 pauses.")] = 1,
    org: OrgPath = DEFAULT_ORG,
    packages: Packages = None,
    as_json: AsJson = False,
) -> None:
    """Serve the org's API to scripts and `sf`. It listens on 127.0.0.1, until Ctrl-C."""
    from sfsim.database.unknowns.disclosure import Disclosure
    from sfsim.report.caveats import disclosure_lines
    from sfsim.report.terminal import write_json, write_text

    stdout = sys.stdout
    # A package's print() is not the result.
    with ExitStack() as cleanup, heeding_ctrl_c(), redirect_stdout(sys.stderr):
        served = Workspace(org, packages or [], context.command_path, cleanup).edit()
        with served.serve(port, tls=tls, speed=speed, durable=True) as server, _stop_signals() as stops:
            report = _how_to_connect(server, org)
            if as_json:
                write_json(stdout, report.data)
            else:
                write_text(stdout, report.parts)
            stdout.flush()
            _run_clock(server, stops)
        # An API reply has no place for this.
        reached = disclosure_lines(Disclosure.of_runs(served.database.store))
        write_text(sys.stderr, [*reached, Line(f"Stopped, and saved {org}.", wrap=False)])


@contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """The signals that stop the server between requests. A second one ends it at once."""
    stops: list[int] = []
    earlier = {
        number: signal.signal(number, lambda number, _: stops.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stops
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _run_clock(server: "Server", stops: list[int]) -> None:
    """Runs jobs while the server is idle. Each error that blocks them is printed once."""
    from sfsim.report.terminal import write_text
    from sfsim.trace import Trace

    told = None
    while not stops:
        sleep(_TICK_S)
        try:
            with server.service.turn():
                server.service.db.trace = Trace()  # Nothing reads the trace here, and it would grow for ever.
                obstacle = server.service.pace.obstacle
                trouble = obstacle and f"The clock has stopped: {obstacle}"
        except InputError as error:
            trouble = str(error)
        if trouble and trouble != told:
            write_text(sys.stderr, [Line(line, Tone.BAD, wrap=False) for line in trouble.splitlines()])
        told = trouble


def _how_to_connect(server: "Server", file: Path) -> Report:
    from shlex import quote

    url, token, certificate = server.url, server.token, server.certificate
    if certificate:
        python = [
            "import requests, simple_salesforce",
            f"session = requests.Session(); session.trust_env = False; session.verify = {certificate!r}",
            f"sf = simple_salesforce.Salesforce(instance_url={url!r}, session_id={token!r}, session=session)",
        ]
    else:
        python = ["from sfsim.api.client import connect", f"sf = connect({url!r}, {token!r})"]
    shell = [
        *([f"export NODE_EXTRA_CA_CERTS={quote(certificate)}"] if certificate else []),
        f"SF_ACCESS_TOKEN={quote(token)} sf org login access-token --instance-url {url} --no-prompt -a sfsim",
    ]
    return Report(
        {"url": url, "token": token, "certificate": certificate, "python": python, "sf": shell},
        [
            Line(f"Serving {file} at {url}. Ctrl-C stops it.", Tone.GOOD),
            *("", Line("simple-salesforce:", Tone.HEADING)),
            *(Line(line, wrap=False) for line in python),
            *("", Line("The sf CLI:", Tone.HEADING)),
            *(Line(line, wrap=False) for line in shell),
            *("", "The token is also every user's password. A new one is made at each start."),
        ],
    )
