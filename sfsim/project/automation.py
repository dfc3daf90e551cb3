"""Restriction rules and subscriber configurations, which sfsim does not apply. Every report names them."""

from dataclasses import replace
from operator import attrgetter

from sfsim.project.components import Component, Components
from sfsim.project.draft import Draft
from sfsim.schema.unknowns import EVERY_OBJECT, Unknown, always_left_out

AUTOMATION_KINDS = ("rule", "platformEventSubscriberConfig")


def read_automation(draft: Draft, components: Components) -> None:
    for component in (each for kind in AUTOMATION_KINDS for each in components[kind]):
        with components.reading(component):
            if found := _left_out(component):
                _put(draft, *found)


def _left_out(component: Component) -> tuple[Unknown, bool] | None:
    """Return the component's Unknown and whether it is active, or None if it needs none."""
    node = component.node
    if node.text("enforcementType") == "Restrict":
        return always_left_out("restriction rule", component.name), node.flag("active")
    if node.text("platformEventConsumer"):  # It sets a trigger's user and batch size.
        return always_left_out("subscriber configuration", component.name), True
    return None


def _put(draft: Draft, automation: Unknown, is_active: bool) -> None:
    (sobject,) = draft.known(EVERY_OBJECT)
    kept = [each for each in sobject.unknowns if each.title.lower() != automation.title.lower()]
    unknowns = sorted([*kept, automation] if is_active else kept, key=attrgetter("name"))
    draft.put(replace(sobject, unknowns=tuple(unknowns)))
