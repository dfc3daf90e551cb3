"""The invocable actions that flows and Apex can call.

To add one, write a function in any module of this package and decorate it with `standard_action`. Every
module here is imported below, so there is no list to extend.
"""

from importlib import import_module
from pkgutil import iter_modules

from sfsim.flows.actions.registry import find_action

__all__ = ["find_action"]

for _module in iter_modules(__path__, f"{__name__}."):
    import_module(_module.name)
