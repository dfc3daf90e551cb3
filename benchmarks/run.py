"""Runs benchmarks, each in a fresh process, and prints the table of docs/internals/performance.md.

The exit status is 1 if a target is missed. Needs Linux or macOS.
"""

import sys
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import replace
from functools import cache
from importlib import import_module
from math import inf
from multiprocessing import get_context
from tempfile import TemporaryDirectory

from harness import Cost
from targets import BENCHMARKS, Baseline, Benchmark

_COLUMNS = ("Name", "Work", "Wall s", "CPU s", "Peak MB", "Baseline", "Target", "Met")
_GROWTH_MAX = 1.2  # ten times the data may take twelve times as long


@cache
def measure(function: str, size: int) -> Cost:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_call, function, size).result()


def _call(function: str, size: int) -> Cost:
    module, name = function.split(".")
    return getattr(import_module(module), name)(size)


def scaled(benchmark: Benchmark, scale: int) -> Benchmark:
    """Larger by `scale`, as far as that fits, and judged against a size that much smaller."""
    size = int(min(benchmark.size * scale, benchmark.largest))
    smaller = Baseline(f"at {size // scale:,}", benchmark.function, _GROWTH_MAX * scale, size // scale)
    return replace(benchmark, size=size, seconds=inf, megabytes=inf, baseline=smaller)


def judge(name: str, benchmark: Benchmark) -> bool:
    """Prints its row, and says whether it met its targets."""
    cost, beside = measure(benchmark.function, benchmark.size), ""
    tests = [
        (f"{benchmark.seconds:g} s", cost.wall_s, benchmark.seconds),
        (f"{benchmark.megabytes:,g} MB", cost.peak_mb, benchmark.megabytes),
    ]
    if baseline := benchmark.baseline:
        baseline_s = measure(baseline.function, baseline.size or benchmark.size).wall_s
        ratio = cost.wall_s / baseline_s
        beside = f"{baseline.label}: {baseline_s:.3g} s (ratio {ratio:.3g})"
        tests.append((f"ratio {baseline.times:g}", ratio, baseline.times))
    targets = {text: value <= most for text, value, most in tests if most < inf}
    is_met = all(targets.values())
    figures = f"{cost.wall_s:.2f}", f"{cost.cpu_s:.2f}", f"{cost.peak_mb:,.0f}"
    verdict = ("yes" if is_met else "NO") if targets else ""
    _print_row(name, benchmark.title.format(benchmark.size), *figures, beside, ", ".join(targets), verdict)
    return is_met


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}; default: all but huge-*"
    )
    parser.add_argument("--scale", type=int, default=1, help="measure how the time grows with the size")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is named {unknown[0]}; there are {', '.join(BENCHMARKS)}")
    if not 1 <= arguments.scale <= 100:
        parser.error("the scale is from 1 to 100")
    usual = [name for name, each in BENCHMARKS.items() if not each.on_request]
    chosen = {name: BENCHMARKS[name] for name in arguments.names or usual}
    if arguments.scale > 1:
        chosen = {name: scaled(each, arguments.scale) for name, each in chosen.items() if each.size}
    _print_row(*_COLUMNS)
    _print_row(*["---"] * len(_COLUMNS))
    with TemporaryDirectory() as folder, chdir(folder):
        verdicts = [judge(name, benchmark) for name, benchmark in chosen.items()]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
