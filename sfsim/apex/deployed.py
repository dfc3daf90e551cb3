"""Apex classes and triggers, behind the interfaces that the scheduler and the save path use."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from sfsim.apex import arguments
from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.link import python_class
from sfsim.apex.compiler.routines import SCRIPT
from sfsim.apex.machine import Machine, not_deployed
from sfsim.apex.program import trigger_key
from sfsim.apex.registry import library_slot
from sfsim.apex.runtime.casts import cast
from sfsim.apex.runtime.data import page_children
from sfsim.apex.runtime.futures import parameter_text
from sfsim.apex.runtime.operators import elements
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, Instance, type_of
from sfsim.apex.stdlib import contexts
from sfsim.apex.stdlib.metadata.operations import call_back
from sfsim.apex.storage import stored_value_named, stored_value_of
from sfsim.apex.stored_files import FileRow, unit_of
from sfsim.apex.triggers import is_left_out
from sfsim.apex.types import OBJECT, SOBJECT, MissingClass, Type, TypeKind, library_type, list_of
from sfsim.database.access.permissions import SYSTEM_MODE, Access
from sfsim.database.code import (
    DeployedClass,
    DeployedTrigger,
    Entry,
    Interface,
    Storable,
    TriggerContext,
    TriggerEvent,
)
from sfsim.database.transaction import QueryLocator, Transaction
from sfsim.errors import PlatformError, SerializationException, TypeException
from sfsim.records.heap import give_own_copies, is_long
from sfsim.records.record import Record

_BATCHABLE = library_type(Interface.BATCHABLE)
_ENTRIES = {
    Entry.BATCH_START: (library_slot(Interface.BATCHABLE, "start", 1), contexts.BatchableContext.of),
    Entry.BATCH_EXECUTE: (library_slot(Interface.BATCHABLE, "execute", 2), contexts.BatchableContext.of),
    Entry.BATCH_FINISH: (library_slot(Interface.BATCHABLE, "finish", 1), contexts.BatchableContext.of),
    Entry.SCHEDULED: (library_slot(Interface.SCHEDULABLE, "execute", 1), contexts.SchedulableContext.of),
    Entry.QUEUED: (library_slot(Interface.QUEUEABLE, "execute", 1), contexts.QueueableContext.of),
}


class DeployedApex:
    """Finds the Apex class, trigger or stored value that the scheduler or a save asks for."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._classes: dict[UserClass, ApexClass] = {}
        self._built_from: object = None

    def find(self, name: str) -> DeployedClass | None:
        """Find a class by name. The namespace may be left off if no other class has that name."""
        program = self._machine.program
        found = program.find(name)
        if found is None:
            in_packages = {program.find(f"{each}.{name}") for each in program.namespaces} - {None}
            found = in_packages.pop() if len(in_packages) == 1 else None
        if found and isinstance(found.info, MissingClass):
            raise found.info.as_unsupported()
        if found is None or not isinstance(found.info, UserClass):
            return None
        ancestor = found.info
        while ancestor.superclass:
            ancestor = ancestor.superclass
        # The missing parent might make it a job.
        if ancestor.parent and isinstance(ancestor.parent.info, MissingClass):
            raise ancestor.parent.info.as_unsupported()
        return self._class(found.info)

    def class_of(self, value: object) -> Storable | None:
        if isinstance(value, Instance) and isinstance(value.info, UserClass):
            # `Machine.execute` refuses this if the block goes on to commit.
            if value.info.top.tree.kind == "anonymous":
                self._machine.script_job = value.info
                return ApexClass(self._machine, value.info, ())
            if value.info.top.tree.script:
                raise not_deployed(value.info)
            return self._class(value.info)
        return stored_value_of(self._machine, value)

    def stored_value(self, name: str) -> Storable | None:
        return stored_value_named(self._machine, name)

    def _class(self, info: UserClass) -> DeployedClass:
        if self._built_from is not self._machine.built_from:  # The org's code or schema has changed.
            self._built_from, self._classes = self._machine.built_from, {}
        if info not in self._classes:
            self._classes[info] = ApexClass(
                self._machine, info, self._machine.files[info.top.name.lower()]["references"]
            )
        return self._classes[info]

    def trigger(self, row: FileRow) -> DeployedTrigger:
        return ApexTrigger(self._machine, row)


class ApexClass(DeployedClass):
    def __init__(self, machine: Machine, info: UserClass, references: Iterable[str]) -> None:
        access = Access(info.shares_as_entry_point, info.checks_permissions)
        self.unit = unit_of(info.name, info.file.package, access, references)
        self.interfaces = frozenset(each for each in Interface if info.type.is_a(library_type(each)))
        self._machine = machine
        self._info = info
        variables = [v for ancestor in info.ancestors for v in ancestor.variables.values() if v.declaration]
        self._kept = {
            variable.attribute: variable.type
            for variable in variables
            if variable.declaration and not variable.is_static
            if not variable.declaration.modifiers.has("transient")
        }

    @property
    def takes_arguments(self) -> bool:
        return any(each.parameters for each in self._info.constructors)

    @property
    def has_variables(self) -> bool:
        return bool(self._kept)

    def construct(self, txn: Transaction, args: Sequence[object]) -> object:
        constructor, values = arguments.choose_constructor(self._info, args)
        made = python_class(self._info)
        return self._machine.run(
            txn, lambda rt: arguments.construct(getattr(made, constructor.slot), made(rt), rt, *values)
        )

    def call(self, txn: Transaction, instance: Any, entry: Entry, *args: Any) -> Any:
        return self._machine.run(txn, lambda rt: self._call(rt, instance, entry, args))

    def _call(self, rt: Runtime, instance: Any, entry: Entry, args: tuple[Any, ...]) -> Any:
        if entry is Entry.FUTURE:
            return self._call_future(rt, *args)
        if entry is Entry.FINALIZE:
            slot = library_slot(Interface.FINALIZER, "execute", 1)
            return getattr(instance, slot)(rt, contexts.FinalizerContext.of(rt, args[0]))
        if entry is Entry.POST_COPY:
            return getattr(instance, library_slot(Interface.SANDBOX_POST_COPY, "runApexClass", 1))(rt, *args)
        if entry is Entry.DEPLOYED:
            return call_back(rt, instance, *args)
        if entry is Entry.BATCH_EXECUTE:
            _take_scope(rt, *args)
        if entry is Entry.SCHEDULED and self._is_read_only:
            rt.txn.make_read_only()
        slot, context = _ENTRIES[entry]
        result = getattr(instance, slot)(rt, context(rt.txn.origin), *map(self._scope, args))
        is_iterable = entry is Entry.BATCH_START and not isinstance(result, QueryLocator | None)
        return list(elements(rt, result)) if is_iterable else result

    @cached_property
    def _is_read_only(self) -> bool:
        """Whether the execute method that a schedule calls has @ReadOnly."""
        context = (library_type("SchedulableContext"),)
        methods = (each for of in self._info.type.lineage() for each in of.info.methods.get("execute", ()))
        return next((each.has("@readonly") for each in methods if each.parameters == context), False)

    def _call_future(self, rt: Runtime, name: str, parameters: str, args: list[object]) -> None:
        for method in self._info.methods.get(name.lower(), ()):
            if method.is_static and parameter_text(method) == parameters:
                getattr(python_class(self._info), method.slot)(rt, *args)
                return
        raise TypeException(f"Method does not exist: {self._info.name}.{name}({parameters})")

    def _scope(self, items: list[Any]) -> ApexList:
        batchable = next(each for each in self._info.type.lineage() if each.info is _BATCHABLE.info)
        element = batchable.args[0] if batchable.args else OBJECT
        found = {type_of(item) for item in items} if element is SOBJECT else ()
        return ApexList(list_of(next(iter(found)) if len(found) == 1 else element), items)

    def state_of(self, instance: Any) -> Mapping[str, object]:
        fields = vars(instance)
        state = {name: fields[name] for name in self._kept if fields.get(name) is not None}
        return state | {name: fields[name] for name in instance.stored_attributes if name in fields}

    def blank(self, txn: Transaction) -> object:
        return python_class(self._info)(self._machine.runtime(txn))

    def fill(self, instance: Any, state: Mapping[str, object]) -> None:
        # After a deployment, fields that are gone are dropped, and new ones are null.
        known = {*self._kept, *instance.stored_attributes}
        vars(instance).update({name: value for name, value in state.items() if name in known})
        for name, of in self._kept.items():
            if of.kind is TypeKind.PRIMITIVE and state.get(name) is not None:
                vars(instance)[name] = _as_declared_now(name, state[name], of)

    def arguments_of(self, instance: Any) -> Sequence[object] | None:
        return arguments.remembered(instance) if isinstance(instance, Instance) else None


def _take_scope(rt: Runtime, items: list[Any]) -> None:
    if rt.scheduler.batches.has_locator(rt.txn.origin.job_id):
        page_children(items)
    elif items and not isinstance(items[0], Record):
        rt.hold(items)  # The scheduler cannot measure Apex objects, so they are counted here.


def _as_declared_now(field: str, value: object, of: Type) -> object:
    try:
        return cast(value, of)
    except PlatformError as error:
        raise SerializationException(f"Unable to restore {field}: {error}") from None


class ApexTrigger(DeployedTrigger):
    def __init__(self, machine: Machine, row: FileRow) -> None:
        self.unit = unit_of(row["name"], row.get("package", ""), SYSTEM_MODE, row["references"])
        self.sobject = row["sobject"]
        self.events = frozenset(map(TriggerEvent, row["events"]))
        self._machine = machine
        self._lacks_class = bool(row.get("missing"))

    def fire(self, txn: Transaction, context: TriggerContext) -> None:
        if self._lacks_class and is_left_out(self._machine.db.store, context.sobject, self.unit.full_name):
            return
        self._machine.run(txn, lambda rt: self._fire(rt, context))

    def _fire(self, rt: Runtime, context: TriggerContext) -> None:
        script = rt.program.user_class(trigger_key(self.unit.full_name))
        assert script
        long_texts = [field.name for field in context.sobject.stored_fields if is_long(field)]
        rt.count_if_kept(give_own_copies([*context.new, *context.old], long_texts))
        linked = python_class(script)
        outer = rt.statics.pop(linked, None)  # A trigger's own statics are reset each time it fires.
        try:
            getattr(linked, SCRIPT)(rt)
        finally:
            if outer is not None:
                rt.statics[linked] = outer
