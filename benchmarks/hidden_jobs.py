"""Compares the size that `sfsim logs` finds from logs alone with the one that `batch tune` finds.

    python benchmarks/hidden_jobs.py [JOB...]

The jobs are in tests/logs/hidden_jobs.py. Each is tried with sfsim's whole log, and with one that shows as
little as a managed package's may. It exits with 1 if any size that was recommended on the way fails.
"""

import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory


def main(*names: str) -> int:
    sys.path[0] = str(Path(__file__).parents[1] / "tests")
    trial = import_module("logs.hidden_jobs")
    forms = {"whole": str, "managed": trial.as_for_managed_code}
    near, failed, logs = dict.fromkeys(forms, 0), 0, 0
    jobs = names or list(trial.JOBS)
    with TemporaryDirectory() as folder:
        org = trial.org_with_package(Path(folder), jobs)
        for name in jobs:
            results = trial.hidden_trials(org, name, Path(folder), forms.values())
            for form, result in zip(forms, results, strict=True):
                near[form] += result.is_within_one_step
                failed, logs = failed + len(result.failed), logs + len(result.logged_at)
                path = ", ".join(
                    f"{at}: {size}" for at, size in zip(result.logged_at, result.recommended, strict=True)
                )
                print(f"{name:20}{form:9}tune {result.tuned!s:6}logs {path}{' FAILS' * bool(result.failed)}")
    for form, count in near.items():
        print(f"Within one step, from the {form} log: {count} of {len(jobs)}")
    print(
        f"Recommended sizes that failed: {failed}. Runs logged for a job: {logs / len(jobs) / len(forms):.1f}"
    )
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
