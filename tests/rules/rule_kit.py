"""Rules' metadata, written as a few lines of Python. The shapes are those of the Metadata API guide."""

from metadata.kit import xml

from sfsim.database.unknowns.disclosure import Disclosure


def item(field, operation, value=None):
    return {"field": field, "operation": operation} | ({} if value is None else {"value": value})


def rule(name, when, *actions, on="onAllChanges", **more):
    """`when` is a formula or criteria items. An action is a field update's name, or is as in Alert:Name."""
    criteria = {"formula": when} if isinstance(when, str) else {"criteriaItems": when}
    return {"fullName": name, "active": True, "triggerType": on, "actions": named(*actions)} | criteria | more


def named(*actions):
    parts = (each.rpartition(":") for each in actions)
    return [{"name": name, "type": kind or "FieldUpdate"} for kind, _, name in parts]


def sets(name, field, formula, **more):
    return {"fullName": name, "field": field, "operation": "Formula", "formula": formula} | more


def workflow(sobject, rules, updates=(), **more):
    text = xml("Workflow", rules=rules, fieldUpdates=list(updates), **more)
    return {f"workflows/{sobject}.workflow-meta.xml": text}


def duplicate_rule(
    sobject, matching, action="Allow", operations=("Alert",), target=None, name="Twins", **more
):
    named = {"matchRuleSObjectType": target or sobject, "matchingRule": matching}
    on = {
        f"{tag}On{save}": v
        for save in ("Insert", "Update")
        for tag, v in [("action", action), ("operations", [*operations])]
    }
    text = xml("DuplicateRule", isActive=True, duplicateRuleMatchRules=named, **on, **more)
    return {f"duplicateRules/{sobject}.{name}.duplicateRule-meta.xml": text}


def template(name, subject, body, kind="text"):
    meta = xml("EmailTemplate", available=True, type=kind, subject=subject)
    return {f"email/unfiled$public/{name}.email": body, f"email/unfiled$public/{name}.email-meta.xml": meta}


def queue(name, sobject, **more):
    return {
        f"queues/{name}.queue-meta.xml": xml(
            "Queue", name=name, queueSobject={"sobjectType": sobject}, **more
        )
    }


def read(org, record_id, field):
    sobject = org.database.schema.of_id(record_id).name
    return org.query(f"SELECT {field} FROM {sobject} WHERE Id = :key", key=record_id)[0][field]


def logged(org, apex, user=None):
    return [line.text for line in org.execute(apex, user).debug_lines]


def disclosed(org):
    return Disclosure.of_runs(org.database.store)
