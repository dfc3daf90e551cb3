"""The unknowns that an org's runs have reached. Like the trace, this is neither rolled back nor saved."""

from collections.abc import Callable

from sfsim.schema.unknowns import Unknown


class Reached:
    """It is kept on the store, because formulas, sharing and queries have access to nothing else."""

    def __init__(self) -> None:
        self.now_ms: Callable[[], int] = int  # the database puts its clock here
        self._last_ms: dict[Unknown, int] = {}
        # While a save runs: the unknowns that will stop the run when it ends, each with the action that
        # reached it.
        self.stopping: dict[Unknown, str] | None = None

    def __repr__(self) -> str:
        return f"Reached({self.since()})"

    def add(self, unknown: Unknown) -> None:
        self._last_ms[unknown] = self.now_ms()

    def since(self, ms: int = 0) -> list[Unknown]:
        """List those reached since then, in the order in which they were first reached."""
        return [unknown for unknown, last_ms in self._last_ms.items() if last_ms >= ms]

    def take(self) -> list[Unknown]:
        """Return them all, and clear the list."""
        taken, self._last_ms = list(self._last_ms), {}
        return taken
