"""The files' shapes are documented in the Metadata API guide."""

import pytest
from metadata.kit import deployed, field, project, sobject, xml
from support import add_accounts

from sfsim import Org, PlatformError, Unsupported
from sfsim.database.unknowns.disclosure import Disclosure


def flow(when, status="Active", on="Account", kind="RecordAfterSave"):
    start = {"object": on, "recordTriggerType": when, "triggerType": kind}
    return {"flows/Tidy.flow-meta.xml": xml("Flow", start=start, status=status)}


def test_flows_without_their_schedule_and_restriction_rules_are_left_out_while_active(tmp_path):
    def files(active):
        rule = xml("RestrictionRule", active=active, enforcementType="Restrict", targetEntity="Task")
        nightly = flow("", "Active" if active else "Draft", kind="Scheduled")
        return nightly | {"restrictionRules/Own.rule-meta.xml": rule}

    org = Org()
    org.deploy(project(tmp_path, files(True)), accept_errors=True)
    assert Disclosure.of_runs(org.database.store).left_out == ["restriction rule Own", "scheduled flow Tidy"]
    org.deploy(project(tmp_path, files(False)))
    assert Disclosure.of_runs(org.database.store).left_out == []


def test_a_subscriber_configuration_is_left_out(tmp_path):
    text = xml("PlatformEventSubscriberConfig", platformEventConsumer="OnPing", batchSize=10)
    org = deployed(tmp_path, {"configs/Small.platformEventSubscriberConfig-meta.xml": text})
    assert Disclosure.of_runs(org.database.store).left_out == ["subscriber configuration Small"]


def test_a_filter_on_a_standard_lookup_runs(tmp_path):
    hot = {"field": "Account.Rating", "operation": "equals", "value": "Hot"}
    org = deployed(
        tmp_path, field("Contact.AccountId", "Lookup", lookupFilter={"active": True, "filterItems": hot})
    )
    org.insert("Contact", [{"LastName": "C", "AccountId": add_accounts(org, 1, Rating="Hot")[0]}])
    with pytest.raises(PlatformError, match="FIELD_FILTER_VALIDATION_EXCEPTION"):
        org.insert("Contact", [{"LastName": "C", "AccountId": add_accounts(org, 1)[0]}])


def test_a_lookup_filter_stays_when_only_its_object_is_deployed_again(tmp_path):
    hot = {"active": True, "filterItems": {"field": "Account.Rating", "operation": "equals", "value": "Hot"}}
    lookup = field("Log__c.Account__c", "Lookup", referenceTo="Account", lookupFilter=hot)
    org = deployed(tmp_path / "whole", sobject("Log__c"), lookup)
    org.deploy(project(tmp_path / "part", sobject("Log__c")))
    with pytest.raises(PlatformError, match="FIELD_FILTER_VALIDATION_EXCEPTION"):
        org.insert("Log__c", [{"Account__c": add_accounts(org, 1)[0]}])


def test_a_lookup_filter_matters_only_when_its_field_is_set(tmp_path):
    org = deployed(
        tmp_path, field("Account.Twin__c", "Lookup", referenceTo="Account", lookupFilter={"active": True})
    )
    (key,) = add_accounts(org, 1)
    with pytest.raises(Unsupported, match=r"lookup filter Account\.Twin__c"):
        add_accounts(org, 1, Twin__c=key)
