"""A project with most kinds of component, which name one another. The project fuzzer takes it apart."""

from flows import kit as flows
from metadata.kit import field, rule, sobject, trigger, xml
from rules import rule_kit as rules

PROJECT_FILE = {
    "packageDirectories": [
        {"path": "force-app", "package": "Main", "dependencies": [{"package": "Base@1.0"}], "default": True}
    ],
    "namespace": "",
    "sourceApiVersion": "62.0",
    "replacements": [
        {"glob": "**/*.cls", "regexToReplace": "SOME(THING)", "replaceWithFile": "sfdx-project.json"},
        {
            "filename": "a.cls",
            "stringToReplace": "a",
            "replaceWithEnv": "UNSET",
            "allowUnsetEnvVariable": True,
        },
    ],
}
_USE = """public class Use { public static void all() {
    Account parent = new Account(Name = Label.Greeting);
    insert parent;
    Order__c order = new Order__c(Account__c = parent.Id, Stage__c = 'Open', Due__c = Date.today());
    insert order;
    insert new Line__c(Order__c = order.Id, Price__c = Rate__mdt.getInstance('Base').Value__c);
    Database.DMLOptions options = new Database.DMLOptions();
    options.assignmentRuleHeader.useDefaultRule = true;
    options.emailHeader.triggerAutoResponseEmail = true;
    Database.insert(new Case(Subject = 'a', SuppliedEmail = 'a@b.example'), options);
    System.debug([SELECT Total__c, (SELECT Tax__c FROM Lines__r) FROM Order__c WITH USER_MODE]);
    System.debug(Order__c.SObjectType.getDescribe().getRecordTypeInfos());
    System.debug(Order__c.Stage__c.getDescribe().getPicklistValues());
    System.debug(Switch__c.getInstance().On__c);
    EventBus.publish(new Ping__e(Text__c = 'a'));
}}"""
_OPEN = [{"fullName": name, "default": name == "Open", "label": name} for name in ("Open", "Done")]
_NAMED = rules.item("Account.Name", "notEqual", "x")
_ANY_CASE = {"criteriaItems": rules.item("Case.Subject", "contains", "a")}
_TO_QUEUE = {"assignedTo": "Desk", "assignedToType": "Queue"}
_TEMPLATE = "unfiled$public/Hello"
_AUTO_NUMBER = {"type": "AutoNumber", "label": "Number", "displayFormat": "O-{YYYY}-{000}"}


def _file(folder, name, suffix, root, /, **elements):
    return {f"{folder}/{name}.{suffix}-meta.xml": xml(root, **elements)}


def _case_rules(kind, **entry):
    one = {"fullName": "Main", "active": True, "ruleEntry": _ANY_CASE | entry}
    return _file(f"{kind}s", "Case", f"{kind}s", f"{kind[0].upper()}{kind[1:]}s", **{kind: one})


_OBJECTS = [
    sobject("Order__c", sharingModel="Private", nameField=_AUTO_NUMBER, enableHistory=True),
    sobject("Line__c", sharingModel="ControlledByParent"),
    sobject("Rate__mdt"),
    sobject("Switch__c", customSettingsType="Hierarchy"),
    sobject("Ping__e", eventType="HighVolume", publishBehavior="PublishAfterCommit"),
    field(
        "Order__c.Account__c",
        "Lookup",
        referenceTo="Account",
        relationshipName="Orders",
        deleteConstraint="Restrict",
        lookupFilter={"active": True, "isOptional": False, "filterItems": _NAMED},
    ),
    field("Order__c.Stage__c", "Picklist", valueSet={"restricted": True, "valueSetName": "Stages"}),
    field(
        "Order__c.Reasons__c",
        "MultiselectPicklist",
        valueSet={
            "controllingField": "Stage__c",
            "valueSetDefinition": {"value": _OPEN},
            "valueSettings": {"valueName": "Open", "controllingFieldValue": "Open"},
        },
    ),
    field("Order__c.Due__c", "Date", defaultValue="TODAY() + 1", trackHistory=True),
    field("Order__c.Code__c", "Text", length=9, unique=True, externalId=True),
    field("Order__c.Place__c", "Location", scale=3),
    field(
        "Order__c.Total__c",
        "Summary",
        summaryOperation="sum",
        summarizedField="Line__c.Price__c",
        summaryForeignKey="Line__c.Order__c",
        summaryFilterItems=rules.item("Line__c.Price__c", "greaterThan", "0"),
    ),
    field("Line__c.Order__c", "MasterDetail", referenceTo="Order__c", relationshipName="Lines"),
    field("Line__c.Price__c", "Currency", precision=9, scale=2, required=False),
    field("Line__c.Tax__c", "Number", scale=2, formula="Price__c * $CustomMetadata.Rate__mdt.Base.Value__c"),
    field("Rate__mdt.Value__c", "Number", precision=5, scale=2),
    field("Switch__c.On__c", "Checkbox", defaultValue=False),
    field("Ping__e.Text__c", "Text", length=9),
    field("Account.Score__c", "Percent", precision=5, scale=0, defaultValue="0.5"),
    field("Account.Note__c", "Text", formula="$Label.Greeting & TEXT(Score__c) & Parent.Name"),
    rule("Order__c.Late", "Due__c < TODAY() && !$Setup.Switch__c.On__c && !$Permission.Skip"),
    rule("Account.Scored", "Score__c > 9 && RecordType.Name = 'a'", errorDisplayField="Score__c"),
    _file(
        "objects/Order__c/recordTypes",
        "Big",
        "recordType",
        "RecordType",
        active=True,
        label="Big",
        picklistValues={"picklist": "Stage__c", "values": _OPEN},
    ),
    _file("objects/Order__c/fieldSets", "Few", "fieldSet", "FieldSet", displayedFields={"field": "Due__c"}),
    _file("objects/Order__c/listViews", "All", "listView", "ListView", label="All", filterScope="Everything"),
    _file("objects/Order__c/sharingReasons", "Team__c", "sharingReason", "SharingReason", label="Team"),
    _file("objects/Case/businessProcesses", "Help", "businessProcess", "BusinessProcess", isActive=True),
    _file("globalValueSets", "Stages", "globalValueSet", "GlobalValueSet", customValue=_OPEN),
    _file("standardValueSets", "CaseStatus", "standardValueSet", "StandardValueSet", standardValue=_OPEN),
]
_SETUP = [
    _file("labels", "CustomLabels", "labels", "CustomLabels", labels={"fullName": "Greeting", "value": "Hi"}),
    _file("customMetadata", "Rate.Base", "md", "CustomMetadata", values={"field": "Value__c", "value": 2}),
    _file("customPermissions", "Skip", "customPermission", "CustomPermission", label="Skip"),
    _file("roles", "Boss", "role", "Role", name="Boss"),
    _file("roles", "Aide", "role", "Role", name="Aide", parentRole="Boss"),
    _file("groups", "Team", "group", "Group", name="Team", doesIncludeBosses=True),
    _file("permissionsetgroups", "All", "permissionsetgroup", "PermissionSetGroup", permissionSets="Sell"),
    _file("namedCredentials", "Erp", "namedCredential", "NamedCredential", endpoint="https://erp.example"),
    _file("flowDefinitions", "Mark", "flowDefinition", "FlowDefinition", activeVersionNumber=1),
    _file("notificationtypes", "Bell", "notiftype", "CustomNotificationType", masterLabel="Bell"),
    _file("staticresources", "Data", "resource", "StaticResource", contentType="text/csv"),
    _file(
        "settings",
        "BusinessHours",
        "settings",
        "BusinessHoursSettings",
        businessHours={"name": "Day", "active": True, "default": True, "timeZoneId": "Europe/Oslo"}
        | {"mondayStartTime": "08:00:00.000Z", "mondayEndTime": "17:00:00.000Z"},
        holidays={"name": "Off", "activityDate": "2027-01-05", "businessHours": "Day", "isRecurring": False},
    ),
    *(
        _file(
            f"{suffix}s",
            name,
            suffix,
            root,
            label=name,
            objectPermissions={"object": "Order__c", "allowRead": True},
            fieldPermissions={"field": "Order__c.Due__c", "readable": True, "editable": False},
            customPermissions={"name": "Skip", "enabled": True},
            recordTypeVisibilities={"recordType": "Order__c.Big", "visible": True, "default": True},
        )
        for name, suffix, root in [
            ("Sell", "permissionset", "PermissionSet"),
            ("Admin", "profile", "Profile"),
        ]
    ),
    rules.queue("Desk", "Case", queueMembers={"publicGroups": {"publicGroup": "Team"}}),
    rules.template("Hello", "{!Account.Name}", "{!Case.Subject} {!User.Email}"),
]
_AUTOMATION = [
    rules.workflow(
        "Account",
        rules.rule(
            "Tell",
            _NAMED,
            "Score",
            "Alert:Mail",
            on="onCreateOrTriggeringUpdate",
            booleanFilter="1",
            workflowTimeTriggers={"timeLength": 1, "workflowTimeTriggerUnit": "Hours"}
            | {"offsetFromField": "Account.CreatedDate", "actions": rules.named("Task:Call")},
        ),
        [rules.sets("Score", "Score__c", "LEN(Name) / 100", reevaluateOnChange=True)],
        alerts={"fullName": "Mail", "recipients": {"type": "owner"}, "template": _TEMPLATE},
        tasks={"fullName": "Call", "subject": "Call", "assignedToType": "owner", "dueDateOffset": 2},
    ),
    rules.duplicate_rule("Account", "Same", sortOrder=1),
    _file(
        "matchingRules",
        "Account",
        "matchingRule",
        "MatchingRules",
        matchingRules={"fullName": "Same", "ruleStatus": "Active"}
        | {"matchingRuleItems": {"fieldName": "Name", "matchingMethod": "CompanyName"}},
    ),
    _file(
        "sharingRules",
        "Order__c",
        "sharingRules",
        "SharingRules",
        sharingCriteriaRules={"fullName": "Open", "accessLevel": "Read", "sharedTo": {"group": "Team"}}
        | {"criteriaItems": rules.item("Stage__c", "equals", "Open")},
        sharingOwnerRules={"fullName": "Up", "accessLevel": "Edit", "sharedTo": {"role": "Boss"}}
        | {"sharedFrom": {"roleAndSubordinates": "Aide"}},
    ),
    _case_rules("assignmentRule", **_TO_QUEUE, template=_TEMPLATE),
    _case_rules("autoResponseRule", senderEmail="a@b.example", template=_TEMPLATE),
    _case_rules("escalationRule", escalationAction=_TO_QUEUE | {"minutesToEscalation": 30}),
    flows.flow("Mark", flows.on("Order__c"), flows.update("Do", flows.Ref("$Record"), {"Code__c": None})),
    trigger("Line__c", "before insert", "for (Line__c each : Trigger.new) each.Price__c = 1;"),
    {"classes/Use.cls": _USE, "staticresources/Data.csv": "Name\na"},
    {"classes/Use.cls-meta.xml": xml("ApexClass", apiVersion="62.0", status="Active")},
]
FILES = {path: text for files in (*_OBJECTS, *_SETUP, *_AUTOMATION) for path, text in files.items()}
