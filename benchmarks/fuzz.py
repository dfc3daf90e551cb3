"""Feeds a parser generated input. Each must end in a result or a clear error, within a cap. Needs Linux.

    python benchmarks/fuzz.py FUZZER [CPU_SECONDS [FIRST_SEED]]

The fuzzers are in tests/fuzz: apex, cron, flows, formulas, library, logs, projects, queries and searches.
FUZZ_CORPUS may name a folder of projects, whose Apex and metadata they damage.
"""

import faulthandler
import gc
import multiprocessing
import resource
import signal
import sys
import traceback
from ctypes import Structure, c_char, c_long
from importlib import import_module
from pathlib import Path
from random import Random
from time import process_time

MEMORY_BYTES = 3 * 2**30
SECONDS_AN_INPUT = 15  # Apex may rightly run until its CPU or heap limit
SECONDS_A_WORKER = 30
INPUTS_A_COLLECTION = 200
SHOWN_MAX = 20_000


class Tally(Structure):
    """Shared with the worker, so that it outlasts a crash."""

    _fields_ = (("tried", c_long), ("results", c_long), ("latest", c_char * SHOWN_MAX))


def work(name: str, seconds: float, first_seed: int, tally: Tally) -> None:
    sys.path[0] = str(Path(__file__).parents[1] / "tests")
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    faulthandler.enable()
    faulthandler.register(signal.SIGPROF, chain=True)  # shows where it hangs, then ends the worker
    fuzzer, places = getattr(import_module(f"fuzz.{name}"), name.title())(), set()
    end = process_time() + seconds
    while process_time() < end:
        given = fuzzer.make(Random(seed := first_seed + tally.tried))
        tally.tried, tally.latest = tally.tried + 1, f"of seed {seed}: {given!a}".encode()[:SHOWN_MAX]
        signal.setitimer(signal.ITIMER_PROF, SECONDS_AN_INPUT)
        try:
            tally.results += fuzzer.attempt(given)
        except Exception as error:
            if (place := traceback.format_tb(error.__traceback__)[-1]) not in places:
                places.add(place)
                print(f"{place}FAULT {error!a:.200}\nINPUT {tally.latest.decode()}", flush=True)
        signal.setitimer(signal.ITIMER_PROF, 0)
        if tally.tried % INPUTS_A_COLLECTION == 0:  # or the threads of dropped orgs fill the address space
            gc.collect()


def main(name: str, seconds: str = "600", first_seed: str = "0") -> None:
    tally, used = multiprocessing.RawValue(Tally), 0.0
    while used < float(seconds):
        share = min(float(seconds) - used, SECONDS_A_WORKER)
        worker = multiprocessing.Process(target=work, args=(name, share, int(first_seed), tally))
        worker.start()
        worker.join()
        if worker.exitcode == 1:
            sys.exit("the fuzzer itself failed")
        if worker.exitcode:
            print(f"FAULT a hang or a crash (status {worker.exitcode})\nINPUT {tally.latest.decode()}")
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        print(
            f"{used:.0f} CPU s: {tally.tried:,} inputs, of which {tally.results:,} gave a result", flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
