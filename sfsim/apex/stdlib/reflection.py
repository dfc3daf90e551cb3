"""System.Type."""

from typing import Any

from sfsim.apex import arguments
from sfsim.apex.classes import UserClass
from sfsim.apex.compiler.link import python_class
from sfsim.apex.conversions import assignable
from sfsim.apex.registry import apex
from sfsim.apex.runtime import frames
from sfsim.apex.runtime.runtime import Runtime, new_exception
from sfsim.apex.runtime.values import COLLECTIONS
from sfsim.apex.stdlib.describes.lookups import check_no_object
from sfsim.apex.stdlib.describes.tokens import ObjectToken
from sfsim.apex.stored_files import APEX_FILES
from sfsim.apex.types import EXCEPTION, OBJECT, MissingClass, Type, TypeKind, library_type
from sfsim.database.code import Interface
from sfsim.database.code import full_name as class_name
from sfsim.errors import TypeException, Unsupported
from sfsim.records.record import Record
from sfsim.schema.namespaces import full_name, is_custom
from sfsim.schema.unknowns import assumed

_FOR_NAME_US = 94  # reported


@apex("static Type Type.forName(String)", cpu_us=_FOR_NAME_US)
def for_name(rt: Runtime, name: str) -> Type | None:
    """A package finds its own class first. Reported: if it has none, it finds the org's."""
    package = frames.running_package()
    found = (_type_named(rt, name, package) if package else None) or _type_named(rt, name, "")
    if found is None and name and rt.state(_MissingClasses).of(rt):
        rt.reach(assumed("absent class", name, fix="if the real org has it, add it to the project"))
    return found


def _type_named(rt: Runtime, name: str, package: str) -> Type | None:
    running = next((routine.owner.top for routine, _ in frames.apex_frames()), None)
    found = rt.program.named(name, running if running and running.tree.kind == "anonymous" else None, package)
    if found and isinstance(found.info, UserClass) and found.info.is_hidden_from(frames.running_package()):
        return None
    if found is None and (class_id := rt.db.class_id(name)):  # a pulled org can know only a class's name
        row = rt.db.store.table("ApexClass")[class_id]
        if not rt.db.code.find_real(class_name(row)):
            raise Unsupported(f"the org has a class {name}, but sfsim lacks its code")
    if found is None and name.lower() in ("list", "set", "map"):  # reported: the platform has these types
        raise Unsupported(f"Type.forName('{name}') without the types of its elements")
    if found and isinstance(found.info, MissingClass):
        raise found.info.as_unsupported()
    if found is None and name.partition(".")[0].lower() in rt.state(_MissingClasses).of(rt):
        # The source names this class, so the real org must have it.
        raise MissingClass(name).as_unsupported()
    if found is None or found.kind is not TypeKind.UNKNOWN:
        return found
    bare = name[len("schema.") :] if name.lower().startswith("schema.") else name
    if not rt.program.lacks_object(bare):
        return found
    check_no_object(rt.db, bare)
    return None


class _MissingClasses:
    """The classes that the org's source names and the org lacks.

    If there are any, others may be missing too.
    """

    _names: set[str] | None = None

    def of(self, rt: Runtime) -> set[str]:
        if self._names is None:
            rows = rt.db.store.state(APEX_FILES).scan()
            self._names = {name for row in rows for name in row.get("missing", ())}
        return self._names


@apex("static Type Type.forName(String?, String)", cpu_us=_FOR_NAME_US)
def for_name_in(rt: Runtime, namespace: str | None, name: str) -> Type | None:
    if not namespace:
        return _type_named(rt, name, "")
    return _type_named(rt, full_name(name, namespace) if is_custom(name) else f"{namespace}.{name}", "")


@apex("String Type.getName()")
def get_name(of: Type) -> str:
    return str(of)


@apex("Boolean Type.isAssignableFrom(Type)")
def is_assignable_from(of: Type, source: Type) -> bool:
    if of != source and TypeKind.UNKNOWN in (of.kind, source.kind):
        raise Unsupported(f"whether {source} is assignable to {of}")
    return of in (source, OBJECT) if source.kind is TypeKind.PRIMITIVE else assignable(source, of)


@apex("Object Type.newInstance()", cpu_us=10)  # assumed
def new_instance(rt: Runtime, of: Type) -> Any:
    info = of.info
    if of.kind is TypeKind.SOBJECT:
        return Record(ObjectToken(info.name).definition(rt))
    if info in COLLECTIONS:
        return COLLECTIONS[info](of)
    if isinstance(info, UserClass):
        return _new_of_class(rt, info)
    if of.is_a(EXCEPTION) and of is not EXCEPTION:
        return new_exception(rt, of)
    constructor = next((each for each in info.constructors if not each.parameters), None)
    if constructor is None or constructor.function is None:
        raise Unsupported(f"Type.newInstance() of {of}")
    return constructor.function(*(rt if name == "rt" else of for name in constructor.takes))


def _new_of_class(rt: Runtime, info: UserClass) -> Any:
    if info.kind is not TypeKind.CLASS or info.has("abstract"):
        raise TypeException(f"Type cannot be constructed: {info.name}")
    constructor = next((each for each in info.constructors if not each.parameters), None)
    if constructor is None:
        raise TypeException(f"{info.name} does not have a no-arg constructor")
    made = python_class(info)
    run = getattr(made, constructor.slot)
    if info.type.is_a(library_type(Interface.SCHEDULABLE)):
        return arguments.construct(run, made(rt), rt)
    return run(made(rt), rt)
