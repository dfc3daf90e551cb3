"""The Apex library.

Importing this package imports every module in it, which declares all its types and members.

To add a method, write one function with `@apex` in any module here. `sfsim.apex.registry` explains the
signatures.
"""

from importlib import import_module
from pkgutil import walk_packages

for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)
