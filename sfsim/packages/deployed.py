"""A package's Python classes and triggers, behind the interfaces that the scheduler and the save path use."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from sfsim.database import transaction
from sfsim.database.code import DeployedClass, DeployedTrigger, Entry, TriggerContext, TriggerEvent, Unit
from sfsim.errors import InputError
from sfsim.packages.api import PackageClass, Trigger, interfaces_of
from sfsim.packages.arguments import (
    ARGUMENTS,
    attributes,
    constructor_signature,
    converted,
    remember_arguments,
    remembered_arguments,
)
from sfsim.packages.package import Package
from sfsim.packages.runner import PackageRunner
from sfsim.scheduler.scheduler import Scheduler
from sfsim.store.states import PACKAGES


def _check_declaration(package: Package, cls: object) -> None:
    if not (isinstance(cls, type) and issubclass(cls, PackageClass)):
        raise InputError(f"package {package.name}: {cls!r} is not a PackageClass, Batchable or Trigger")
    for name in ("references", "transient", "events"):
        listed = getattr(cls, name, ())
        if not isinstance(listed, list | tuple | set) or not all(isinstance(each, str) for each in listed):
            raise InputError(f"{cls.__name__}.{name} must be a list of names, not {listed!r}")
    for name in ("fire", *Entry):
        if inspect.iscoroutinefunction(getattr(cls, name, None)):  # calling it would run nothing
            raise InputError(f"{cls.__name__}.{name} cannot be async", fix="write a plain def")


def _unit(package: Package, cls: type[PackageClass]) -> Unit:
    prefix = f"{package.namespace}." if package.namespace else ""
    references = frozenset(name if "." in name else prefix + name for name in cls.references)
    return Unit(cls.__name__, cls.access, package.namespace, package.certified, references)


class PythonClass(DeployedClass):
    def __init__(self, package: Package, cls: type[PackageClass], runner: PackageRunner) -> None:
        self.unit = _unit(package, cls)
        self.interfaces = interfaces_of(cls)
        self.python_class = cls
        self._runner = runner

    @property
    def takes_arguments(self) -> bool:
        return bool(constructor_signature(self.python_class).parameters)

    def construct(self, txn: transaction.Transaction, args: Sequence[object]) -> object:
        if inspect.isabstract(self.python_class):
            missing = ", ".join(sorted(self.python_class.__abstractmethods__))
            raise InputError(f"{self.unit.name} cannot be run: it does not define {missing}")
        values = converted(self.python_class, args)
        return self.run(txn, lambda _: self.python_class(*values))

    def call(self, txn: transaction.Transaction, instance: Any, entry: Entry, *args: Any) -> Any:
        if entry is Entry.FUTURE:
            name, _, args = args
            method = getattr(self.python_class, name)
        else:
            method = getattr(instance, entry)
        return self.run(txn, method, *args)

    def run(self, txn: transaction.Transaction, code: Callable[..., Any], *args: object) -> Any:
        return self._runner.run(self.python_class, txn, code, *args)

    def state_of(self, instance: Any) -> Mapping[str, object]:
        state = attributes(instance) | dict.fromkeys(self.python_class.transient)
        arguments = remembered_arguments(instance)
        return state if arguments is None else state | {ARGUMENTS: arguments}

    def blank(self, txn: transaction.Transaction) -> object:
        return object.__new__(self.python_class)

    def fill(self, instance: Any, state: Mapping[str, object]) -> None:
        (own := vars(instance)).update(state)
        remember_arguments(instance, own.pop(ARGUMENTS, None))

    def arguments_of(self, instance: Any) -> Sequence[object] | None:
        return remembered_arguments(instance)


class PythonTrigger(DeployedTrigger):
    def __init__(self, package: Package, cls: type[Trigger], runner: PackageRunner) -> None:
        self.unit = _unit(package, cls)
        try:
            self.sobject = cls.sobject
            self.events = frozenset(TriggerEvent(event.lower()) for event in cls.events)
        except (AttributeError, ValueError) as error:
            fix = f"set sobject, and events from: {', '.join(TriggerEvent)}"
            raise InputError(f"trigger {cls.__name__}: {error}", fix=fix) from error
        self._class = cls
        self._runner = runner

    def fire(self, txn: transaction.Transaction, context: TriggerContext) -> None:
        self._runner.run(self._class, txn, lambda calls: self._class().fire(calls, context))


class PackageCode:
    """The code of all packages in one org."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.packages: dict[str, Package] = {}
        self.runner = PackageRunner(scheduler)
        self._installed = scheduler.db.store.state(PACKAGES)
        self._index()

    def use(self, packages: Iterable[Package]) -> None:
        self.packages = {package.name: package for package in packages}
        self._index()

    def bound(self, package: Package) -> tuple[list[PythonClass], list[PythonTrigger]]:
        for cls in package.classes:
            _check_declaration(package, cls)
        classes = [
            PythonClass(package, c, self.runner) for c in package.classes if not issubclass(c, Trigger)
        ]
        triggers = [PythonTrigger(package, c, self.runner) for c in package.classes if issubclass(c, Trigger)]
        return classes, triggers

    def _index(self) -> None:
        self._by_type: dict[type, PythonClass] = {}
        self._by_name: dict[str, PythonClass] = {}
        self._triggers: dict[str, list[PythonTrigger]] = {}
        for _, package in sorted(self.packages.items()):
            classes, triggers = self.bound(package)
            for deployed in classes:
                self._by_type[deployed.python_class] = deployed
                self._by_name.setdefault(deployed.unit.name.lower(), deployed)
                self._by_name[deployed.unit.full_name.lower()] = deployed
            for trigger in triggers:
                self._triggers.setdefault(trigger.sobject.lower(), []).append(trigger)

    def classes(self) -> Iterable[DeployedClass]:
        return self._by_type.values()

    def find(self, name: str) -> DeployedClass | None:
        found = self._by_name.get(name.lower())
        if found is None:
            self._require("classes", name)
        return found

    def class_of(self, instance: object) -> DeployedClass | None:
        return self._by_type.get(type(instance))

    def triggers(self, sobject: str) -> Sequence[DeployedTrigger]:
        if len(self.packages) < len(self._installed):
            self._require("triggered", sobject)
        return self._triggers.get(sobject.lower(), ())

    def _require(self, part: Literal["classes", "triggered"], name: str) -> None:
        """Raise if the name belongs to a package whose code is not loaded.

        An org file names its packages, but opening it never runs a Python file.
        """
        for package, installed in self._installed.items():
            if package not in self.packages and name.lower() in installed[part]:
                raise InputError(
                    f"{name} needs the code of package {package!r}, which is not installed",
                    fix="give its file: --package FILE, SFSIM_PACKAGES, or Org.open(path, packages=[FILE])",
                )
