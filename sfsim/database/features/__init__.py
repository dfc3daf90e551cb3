"""Org features, such as person accounts, and what they add to saves.

A setting, a project or an export switches a feature on, permanently, through `switch_on` in
sfsim.release.objects. The schema records which are on, and gains their fields. Each feature has a module
here, named after its setting, which is imported only in an org that has the feature:

- `set_up(db)` adds the rows and values that an org gets when the feature is switched on.
- `behaviour(sobject)` returns what the feature adds to the saves of an object that lists it in `features`.
"""

from importlib import import_module
from types import ModuleType

from sfsim.schema.features import Feature


def module_of(feature: Feature) -> ModuleType:
    return import_module(f"{__name__}.{feature}")
