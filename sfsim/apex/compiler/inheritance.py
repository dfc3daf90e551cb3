"""Finding the method that implements each abstract or interface method that a class inherits."""

from collections.abc import Iterator

from sfsim.apex import conversions
from sfsim.apex.classes import UserClass
from sfsim.apex.types import UNKNOWN, Method, Signature, Type, TypeKind


def inherited_methods(owner: UserClass) -> Iterator[tuple[Method, Type, Method | None]]:
    """Each abstract, interface or overridable library method, with the ancestor that declares it and the
    class's implementation, if it has one.
    """
    for ancestor in owner.type.lineage():
        for overloads in ancestor.info.methods.values():
            for method in overloads:
                if method.overridable or method.has("abstract") or ancestor.kind is TypeKind.INTERFACE:
                    yield method, ancestor, _implementation(owner, method, ancestor)


def implementations(owner: UserClass, signature: Signature) -> Iterator[Method]:
    """The methods with this signature in the class and its superclasses, nearest first."""
    return (info.signatures[signature] for info in _classes(owner) if signature in info.signatures)


def _classes(owner: UserClass) -> list[UserClass]:
    return [info for info in owner.ancestors if isinstance(info, UserClass) and info.kind is TypeKind.CLASS]


def _implementation(owner: UserClass, method: Method, ancestor: Type) -> Method | None:
    wanted = tuple(parameter.bound(ancestor.bindings) for parameter in method.parameters)
    for exact in implementations(owner, (method.name.lower(), wanted)):
        if not exact.has("abstract"):
            return exact
    namesakes = [
        each
        for info in _classes(owner)
        for each in info.methods.get(method.name.lower(), ())
        if len(each.parameters) == len(wanted) and not each.has("abstract")
    ]

    def fits(has: Type, wants: Type, written: Type) -> bool:
        """A List<Account> may implement a List<SObject> parameter.

        Where the interface has a type variable, any castable type may.
        """
        if UNKNOWN in (has, wants):  # An unknown type has had its own error already.
            return True
        return conversions.castable(has, wants) and (written != wants or has.info is wants.info)

    loose = (each for each in namesakes if all(map(fits, each.parameters, wanted, method.parameters)))
    wider = (each for each in namesakes if all(map(conversions.assignable, wanted, each.parameters)))
    is_declared = ancestor.kind is TypeKind.INTERFACE and isinstance(ancestor.info, UserClass)
    # Reported: a user's interface also accepts wider parameter types.
    return next(loose, None) or (next(wider, None) if is_declared else None)
