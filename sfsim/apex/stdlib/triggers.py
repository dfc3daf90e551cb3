"""The Trigger context variables."""

from collections.abc import Callable
from typing import Any

from sfsim.apex.registry import apex, declare, declare_enum
from sfsim.apex.runtime.runtime import Runtime
from sfsim.apex.runtime.values import ApexList, ApexMap
from sfsim.apex.types import ID, EnumValue, list_of, map_of, sobject_type
from sfsim.database.code import TriggerContext, TriggerEvent

declare("System.Trigger")
_OPERATION = declare_enum("System.TriggerOperation", " ".join(event.name for event in TriggerEvent))


class _Variables:
    """The collections of one trigger invocation. They are cached, because loops read them again and again."""

    def __init__(self, context: TriggerContext) -> None:
        self.context = context
        self.collections: dict[str, ApexList | ApexMap] = {}
        of = sobject_type(context.sobject.name)
        for name, records in (("new", context.new), ("old", context.old)):
            if records:
                self.collections[name] = ApexList(list_of(of), records)
            if records and context.event is not TriggerEvent.BEFORE_INSERT:
                by_id = {dict.get(record, "Id"): record for record in records}
                self.collections[f"{name}Map"] = ApexMap(map_of(ID, of), by_id)
        for collection in self.collections.values():
            collection.read_only = True


def _collection(name: str) -> Callable[[Runtime], Any]:
    def get(rt: Runtime) -> ApexList | ApexMap | None:
        txn = rt.txn
        if not txn.trigger_stack:
            return None
        key = _Variables, len(txn.trigger_stack)
        if key not in txn.statics or txn.statics[key].context is not txn.trigger_stack[-1]:
            txn.statics[key] = _Variables(txn.trigger_stack[-1])
        variables: _Variables = txn.statics[key]
        return variables.collections.get(name)

    return get


def _context(rt: Runtime) -> TriggerContext | None:
    stack = rt.txn.trigger_stack
    return stack[-1] if stack else None


def _flag(word: str) -> Callable[[Runtime], bool]:
    return lambda rt: (context := _context(rt)) is not None and word in context.event.split()


for _name in ("new", "old"):
    apex(f"static List<Triggered> Trigger.{_name}")(_collection(_name))
    apex(f"static Map<Id,Triggered> Trigger.{_name}Map")(_collection(f"{_name}Map"))
for _word in ("before", "after", "insert", "update", "delete", "undelete"):
    apex(f"static Boolean Trigger.is{_word.title()}")(_flag(_word))


@apex("static Boolean Trigger.isExecuting")
def is_executing(rt: Runtime) -> bool:
    return _context(rt) is not None


@apex("static TriggerOperation Trigger.operationType")
def operation_type(rt: Runtime) -> EnumValue | None:
    context = _context(rt)
    return _OPERATION.info.constants[context.event.name.lower()] if context else None


@apex("static Integer Trigger.size")
def size(rt: Runtime) -> int:
    context = _context(rt)
    return len(context.new or context.old) if context else 0
