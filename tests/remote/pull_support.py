"""A project to pull, and middleware that makes the served org fail, or answer as only a real one would."""

import json
from functools import reduce
from urllib.parse import unquote_plus

from metadata.kit import field, rule, sobject, trigger, xml

from sfsim.database.unknowns.disclosure import Disclosure


def job(name, members="", body="insert new Account(Name = 'Fired');"):
    execute = f"public void execute(SchedulableContext c) {{ {body} }}"
    return {f"classes/{name}.cls": f"public class {name} implements Schedulable {{ {members} {execute} }}"}


FILES = (
    sobject("Kit__c", sharingModel="Private", nameField={"type": "AutoNumber", "displayFormat": "K-{0000}"}),
    field("Kit__c.Contact__c", "Lookup", referenceTo="Contact", relationshipName="Kits"),
    field("Kit__c.Price__c", "Currency", precision=18, scale=2),
    field("Kit__c.Double__c", "Currency", precision=18, scale=2, formula="Price__c * 2"),
    field("Kit__c.Notes__c", "LongTextArea", length=1000),
    field("Kit__c.Due__c", "DateTime"),
    rule("Kit__c.Not_Negative", "Price__c < 0"),
    sobject("Knobs__c", customSettingsType="Hierarchy"),
    field("Knobs__c.Size__c", "Number", precision=4, scale=0),
    trigger("Kit__c", "before insert", "for (Kit__c k : Trigger.new) k.Due__c = System.now();"),
    job("Nightly"),
    job("Cleaner", "Integer days; public Cleaner() {} public Cleaner(Integer days) { this.days = days; }"),
    {"labels/CustomLabels.labels-meta.xml": xml("CustomLabels", labels={"fullName": "Hi", "value": "Hello"})},
)


def rows(org):
    """All but the jobs' history, and the owners' shares, which only a pulled org stores."""
    found = {
        each.name: {key: row for key, row in table.items() if row.get("RowCause") != "Owner"}
        for each, table in org.database.store.objects_with_rows()
    }
    return {name: table for name, table in found.items() if table and name != "AsyncApexJob"}


def target(environ):
    return unquote_plus(environ["REQUEST_URI"])


def reply(start, data, status="200 OK"):
    start(status, [("Content-Type", "application/json")])
    return [json.dumps(data).encode()]


def answering(part, data, status="200 OK"):
    return lambda app: (
        lambda env, start: reply(start, data, status) if part in target(env) else app(env, start)
    )


def refusing(part):
    return answering(part, [{"errorCode": "INVALID_TYPE", "message": "not supported"}], "400 Bad Request")


def records(*found):
    return {"totalSize": len(found), "done": True, "records": list(found)}


def recording(seen):
    def wrap(app):
        return lambda env, start: seen.append((env["REQUEST_METHOD"], target(env))) or app(env, start)

    return wrap


def gaps(pulled):
    return {gap.title: gap.treatment for gap in pulled.gaps}


def reached(org, apex):
    """What the result of this Apex names as left out."""
    org = org.fork()
    org.execute(apex)
    return Disclosure.of_runs(org.database.store).left_out


def without_field(org, sobject, name):
    describe = getattr(org.salesforce(), sobject).describe()
    describe["fields"] = [each for each in describe["fields"] if each["name"] != name]
    return answering(f"sobjects/{sobject}/describe", describe)


def together(*middleware):
    return lambda app: reduce(lambda inner, wrap: wrap(inner), middleware, app)
