"""The base classes of a package's code. Inherit from several, as an Apex class implements several."""

from abc import ABC, ABCMeta, abstractmethod
from collections.abc import Iterable, Sequence
from reprlib import recursive_repr
from typing import TYPE_CHECKING, Any, ClassVar

from sfsim.database.access.permissions import USER_MODE, Access
from sfsim.database.code import Interface, SandboxContext, TriggerContext
from sfsim.database.transaction import QueryLocator
from sfsim.packages.arguments import attributes, plain_arguments, remember_arguments
from sfsim.scheduler.queueables import JobResult

if TYPE_CHECKING:
    from sfsim.packages.transaction import Transaction


class _Exportable(ABCMeta):
    """For the classes that can be scheduled: a schedule is exported as a call of the constructor."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        instance = super().__call__(*args, **kwargs)
        remember_arguments(instance, plain_arguments(cls, args, kwargs))
        return instance


class PackageClass(ABC):  # noqa: B024
    """Any class of a package. Its attributes are stored with a job."""

    access: ClassVar[Access] = USER_MODE  # the platform's default from API 67
    references: ClassVar[Sequence[str]] = ()  # the classes that it uses, which its jobs lock with it
    transient: ClassVar[Sequence[str]] = ()  # attributes that are not stored, and come back as None
    implements: ClassVar[Interface | None] = None

    @recursive_repr()
    def __repr__(self) -> str:
        return f"{type(self).__name__}({attributes(self)})"


def interfaces_of(cls: type[PackageClass]) -> frozenset[Interface]:
    return frozenset(filter(None, (vars(base).get("implements") for base in cls.__mro__)))


class Batchable(PackageClass, metaclass=_Exportable):
    implements = Interface.BATCHABLE

    @abstractmethod
    def start(self, txn: "Transaction") -> QueryLocator | Iterable[Any]: ...

    @abstractmethod
    def execute(self, txn: "Transaction", scope: list[Any]) -> None: ...

    def finish(self, txn: "Transaction") -> None:
        """Runs once after the last chunk, even if chunks failed."""


class Stateful(PackageClass):
    """A batch job that keeps its attributes from one transaction to the next."""

    implements = Interface.STATEFUL


class AllowsCallouts(PackageClass):
    implements = Interface.ALLOWS_CALLOUTS


class RaisesPlatformEvents(PackageClass):
    """A batch job whose failures publish a BatchApexErrorEvent."""

    implements = Interface.RAISES_PLATFORM_EVENTS


class Schedulable(PackageClass, metaclass=_Exportable):
    implements = Interface.SCHEDULABLE

    @abstractmethod
    def on_schedule(self, txn: "Transaction") -> None: ...


class Queueable(PackageClass):
    implements = Interface.QUEUEABLE

    @abstractmethod
    def run(self, txn: "Transaction") -> None: ...


class Finalizer(PackageClass):
    implements = Interface.FINALIZER

    @abstractmethod
    def finalize(self, txn: "Transaction", result: JobResult) -> None: ...


class SandboxPostCopy(PackageClass):
    implements = Interface.SANDBOX_POST_COPY

    @abstractmethod
    def after_copy(self, txn: "Transaction", context: SandboxContext) -> None: ...


class Trigger(PackageClass):
    sobject: ClassVar[str]
    events: ClassVar[Sequence[str]]  # such as "before insert"

    @abstractmethod
    def fire(self, txn: "Transaction", context: TriggerContext) -> None: ...
