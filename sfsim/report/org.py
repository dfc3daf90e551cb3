"""A new org."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from sfsim.database.code import Interface
from sfsim.org import Org
from sfsim.report.document import Line, Part, Report, Tone
from sfsim.store.states import PACKAGES
from sfsim.words import counted, moment


def new_org_report(org: Org, path: Path, given: Sequence[Path]) -> Report:
    db = org.database
    packages = sorted(db.store.state(PACKAGES))
    batches, schedulables = (
        sorted(each.unit.name for each in db.code.classes() if interface in each.interfaces)
        for interface in (Interface.BATCHABLE, Interface.SCHEDULABLE)
    )

    def parts() -> Iterator[Part]:
        settings = db.settings
        yield Line(f"Made {path}.", Tone.GOOD)
        yield f"{settings.edition} Edition, {counted(settings.licences, 'licence')}, API {settings.release}.0"
        yield f"Its clock stands at {moment(org.now.astimezone(org.zone))} until you run a job or advance it."
        listed = {"Packages": packages, "Batch classes": batches, "Schedulable classes": schedulables}
        yield from (f"{title}: {', '.join(names)}" for title, names in listed.items() if names)
        if not any(listed.values()):
            yield "It has no jobs. `sfsim deploy` adds those of a project or a package."
        if files := [str(spec) for spec in given if spec.suffix.lower() == ".py"]:
            yield (
                f"An org file never runs a Python file by itself. Give {', '.join(files)} to later commands "
                "too, with --package or in SFSIM_PACKAGES."
            )
        yield from ("", "Next: `sfsim data load PATH` or `sfsim data generate RECIPE`")

    data = {"org": str(path), "now": org.now, "timezone": org.zone.key, "packages": packages}
    jobs = {"batch_classes": batches, "schedulable_classes": schedulables}
    return Report(data | jobs | {"settings": db.settings.as_row()}, parts())
