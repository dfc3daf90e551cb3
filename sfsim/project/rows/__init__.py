"""The kinds of component that become rows of setup objects.

To add one, write a function in a module of this package:

    @rows_from(ComponentKind("queue", "Queue", "queues", "queue"))
    def queue(component: Component, source: ProjectContext) -> Iterator[SetupRow]: ...

An InputError from it makes that one component unreadable.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from sfsim.project.components import Component, ComponentKind, Components
from sfsim.project.draft import Draft
from sfsim.project.project import SetupRow


@dataclass(frozen=True)
class ProjectContext:
    """The rest of the project, whose objects have been read."""

    components: Components
    draft: Draft


Reader = Callable[[Component, ProjectContext], Iterable[SetupRow]]
_READERS: dict[ComponentKind, Reader] = {}


def rows_from(*kinds: ComponentKind) -> Callable[[Reader], Reader]:
    def register(reader: Reader) -> Reader:
        _READERS.update(dict.fromkeys(kinds, reader))
        return reader

    return register


@cache
def row_readers() -> dict[ComponentKind, Reader]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return dict(sorted(_READERS.items(), key=lambda pair: pair[0].suffix))
