"""The org file that one command works on."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sfsim.errors import InputError
from sfsim.store.lock import locked

if TYPE_CHECKING:
    from sfsim.org import Org


class Workspace:
    """An org from `edit` or `create` is saved, but only once the command's report has been printed."""

    def __init__(self, path: Path, packages: list[Path], command: str, cleanup: ExitStack) -> None:
        self.path = path
        self.packages = packages
        self._command = command
        self._cleanup = cleanup
        self._changed: Org | None = None
        self._others: list[Workspace] = []

    def read(self) -> "Org":
        from sfsim.org import Org

        meant = Path(f"{self.path}.duckdb")
        if meant.is_file() and not self.path.is_file():
            raise InputError("there is no org file here", file=self.path, fix=f"did you mean {meant}?")
        return Org.open(self.path, self.packages)

    def edit(self) -> "Org":
        if self.path.is_file():  # Otherwise, opening it gives a better message.
            self._lock()
        self._changed = self.read()
        return self._changed

    def create(self, *, replace: bool, **settings: Any) -> "Org":
        from sfsim.org import Org

        org = Org(packages=self.packages, **settings)
        self.claim(replace=replace)
        self.keep(org)
        return org

    def other(self, path: Path) -> "Workspace":
        """Another org file that the same command writes. It is saved before this one."""
        self._others.append(Workspace(path, self.packages, self._command, self._cleanup))
        return self._others[-1]

    def claim(self, *, replace: bool, option: str = "--org") -> None:
        """Lock the file for a new org. `option` is the one that names it."""
        self._lock()
        if self.path.exists() and not replace:
            fix = f"give another file with {option}, or --force to replace it and lose what it holds"
            raise InputError("this file exists already", file=self.path, fix=fix)

    def keep(self, org: "Org | None") -> None:
        """Sets the org to save. With None, the file stays as it is."""
        self._changed = org

    def prepare_save(self) -> None:
        """Does the part of saving that can fail, before the report says that all went well."""
        if self._changed:
            self._cleanup.enter_context(self._changed.saving(self.path))
        for other in self._others:  # They are renamed in the reverse of this order.
            other.prepare_save()

    def _lock(self) -> None:
        """Locks the file now, so that a save which would be refused is refused before the work."""
        from sfsim.store.saving import replaceable

        self._cleanup.enter_context(locked(self.path, f"`{self._command}`"))
        replaceable(self.path)
