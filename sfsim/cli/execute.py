"""sfsim exec"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from sfsim.cli.command import command
from sfsim.cli.options import User
from sfsim.cli.workspace import Workspace
from sfsim.errors import InputError
from sfsim.report.document import Report

app = typer.Typer()


@app.command("exec")
@command
def execute(
    workspace: Workspace,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The script, or - for standard input.")],
    log: Annotated[bool, typer.Option("--log", help="Print the run as the platform's debug log.")] = False,
    user: User = None,
) -> Report:
    """Run anonymous Apex. Jobs that it submits wait for `sfsim advance`."""
    from sfsim.analysis.script import run_script
    from sfsim.decoding import unicode_text
    from sfsim.logs.debug_log import DebugLog
    from sfsim.report.caveats import with_runs_disclosed
    from sfsim.report.script import script_report

    if ";" in file and not os.path.lexists(file):
        raise InputError("this takes a file, not the code itself", fix='write: echo "CODE" | sfsim exec -')
    name, data = ("stdin", sys.stdin.buffer.read()) if file == "-" else (file, Path(file).read_bytes())
    text, org = unicode_text(name, data), workspace.edit()
    if log:
        org.observe(DebugLog())
    run = run_script(org, text, name, user)
    if run.trace.failure:
        workspace.keep(None)
    return with_runs_disclosed(script_report(org, run, as_log=log), org)
