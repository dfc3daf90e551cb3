"""Lead conversion: accounts are saved first, then contacts, then opportunities, and the leads last."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from sfsim.database.behaviour import behaviour_of
from sfsim.database.dml import lead_mapping, permissions, writing
from sfsim.database.dml.change import ENTITY_IS_DELETED, Change, Operation, Options, missing_fields
from sfsim.database.dml.conversion_checks import LeadConvert, becomes_person, converted_status, refusal
from sfsim.database.dml.order import Stages, follow_writes, run_in_pieces, stages_with, update_related
from sfsim.database.dml.rolling_up import roll_up, take_effect
from sfsim.database.dml.row_changes import RowChanges
from sfsim.database.dml.save import Save
from sfsim.database.dml.statement import attempt, one_statement, report_failures
from sfsim.database.dml.validating import formulas_of
from sfsim.database.transaction import Transaction
from sfsim.errors import RowError
from sfsim.records.record import Record
from sfsim.schema.objects import SObjectType
from sfsim.store.table import Row

_OPPORTUNITY_NAME_MAX = 120


class ConversionResult(NamedTuple):
    lead_id: str | None
    errors: tuple[RowError, ...]
    ids: dict[str, str]  # of the Account, the Contact and any Opportunity


@dataclass
class _Conversion:
    request: LeadConvert
    change: Change  # the lead's update, which also collects the errors of the other saves
    lead: Row
    ids: dict[str, str]
    is_person: bool = False

    @property
    def owner_id(self) -> str:
        return str(self.request.owner_id or self.lead["OwnerId"])


def convert_leads(
    txn: Transaction, requests: Sequence[LeadConvert], options: Options
) -> list[ConversionResult]:
    if not requests:
        return []
    leads = [Record(txn.db.schema["Lead"], {"Id": each.lead_id}) for each in requests]
    # Assumed: a lead counts as one DML row, however many records it creates.
    with one_statement(txn, Operation.CONVERT_LEAD, leads):
        counters = txn.meter.checkpoint()
        conversions = _convert(txn, list(enumerate(requests)), options)
        if not options.all_or_none and len(requests) > 1 and any(each.change.errors for each in conversions):
            # Documented: after a failure, each lead is tried again by itself.
            txn.meter.restore(counters)
            conversions = [_convert(txn, [numbered], options)[0] for numbered in enumerate(requests)]
        changes = [replace(each.change, id=None) for each in conversions]  # The error names no Id.
        report_failures(txn, Operation.CONVERT_LEAD, changes, options)
        return [
            ConversionResult(each.request.lead_id, each.change.errors, {} if each.change.errors else each.ids)
            for each in conversions
        ]


def _convert(
    txn: Transaction, requests: list[tuple[int, LeadConvert]], options: Options
) -> list[_Conversion]:
    """Convert all of the leads or none."""
    sobject, conversions = txn.db.schema["Lead"], []
    for index, request in requests:
        change = Change(index, Record(sobject, {"Id": request.lead_id}), request.lead_id)
        conversions.append(_Conversion(request, change, {}, {}))
    attempt(txn, _Converter(txn, conversions, options).run)
    return conversions


class _Converter:
    def __init__(self, txn: Transaction, conversions: list[_Conversion], options: Options) -> None:
        self._txn, self._db, self._store = txn, txn.db, txn.db.store
        self._conversions = conversions
        self._options = options

    def run(self) -> bool:
        steps: list[Callable[[], None]] = [
            self._check_requests,
            partial(self._save_targets, "Account"),
            partial(self._save_targets, "Contact"),
            partial(self._save_targets, "Opportunity"),
            self._update_leads,
        ]
        for step in steps:
            step()
            if any(each.change.errors for each in self._conversions):
                return False
        return True

    def _check_requests(self) -> None:
        sobject, seen = self._db.schema["Lead"], set()
        for each in self._conversions:
            if each.request.lead_id is None:
                each.change.fail_if(missing_fields("leadId"))
            elif each.request.lead_id in seen:
                each.change.fail(RowError("DUPLICATE_VALUE", f"Duplicate id in list: {each.request.lead_id}"))
            seen.add(each.request.lead_id)
        changes = [each.change for each in self._conversions if not each.change.errors]
        permissions.check_statement(self._txn, Operation.UPDATE, changes, self._options)
        permissions.note_system_permission(self._txn, self._options, "ConvertLeads", "to convert leads")
        writing.load_old_rows(Save(self._txn, sobject, Operation.UPDATE, changes, self._options))
        formulas = formulas_of(self._txn)
        for each in self._conversions:
            if not each.change.errors:
                each.lead = each.change.old | formulas.known_values(sobject, each.change.old)
                each.is_person = becomes_person(self._store, each.request, each.lead)
                each.change.fail_if(refusal(self._txn, each.request, each.lead))

    def _save_targets(self, name: str) -> None:
        sobject = self._db.schema[name]
        mapping = of_person = lead_mapping.field_mapping(self._store, sobject)
        if name == "Account" and any(each.is_person for each in self._conversions):
            of_person = lead_mapping.person_mapping(self._store)
        inserts: list[Change] = []
        updates: dict[str, Change] = {}  # Several leads can go into one record.
        saved_by: list[tuple[_Conversion, Change]] = []
        for each in self._conversions:
            if name == "Opportunity" and each.request.do_not_create_opportunity:
                continue
            if name == "Contact" and each.is_person:  # It was saved with its account.
                each.ids[name] = self._store.find(each.ids["Account"]).get("PersonContactId", "")
                continue
            values = lead_mapping.mapped_values(sobject, of_person if each.is_person else mapping, each.lead)
            if target_id := each.request.existing_id(name):
                change = updates.setdefault(target_id, Change(len(updates), Record(sobject), target_id))
                dict.update(change.record, self._blanks(each, name, values) | change.record)
            else:
                change = Change(len(inserts), Record(sobject, values | self._new_values(each, name)), None)
                inserts.append(change)
            saved_by.append((each, change))
        for operation, changes in ((Operation.INSERT, inserts), (Operation.UPDATE, [*updates.values()])):
            self._run(sobject, operation, changes)
        for each, change in saved_by:
            each.change.errors += change.errors
            each.ids[name] = change.new.get("Id", "")

    def _run(
        self, sobject: SObjectType, operation: Operation, changes: list[Change], stages: Stages = ()
    ) -> None:
        """Documented: the user needs permissions on the objects. Assumed: none on the mapped fields."""
        if not changes:
            return
        blank = Change(0, Record(sobject), None)
        permissions.check_statement(self._txn, operation, [blank], self._options)
        if not blank.errors:
            run_in_pieces(self._txn, sobject, operation, changes, self._options, stages)
        for change in changes:
            if not (change.new or change.errors):  # If no permission failed, a trigger has deleted it.
                change.errors = blank.errors or (ENTITY_IS_DELETED,)

    def _blanks(self, conversion: _Conversion, name: str, values: Row) -> Row:
        """Documented: an existing record has only its empty fields filled."""
        target = self._store.find(conversion.request.existing_id(name))
        if name == "Contact":
            values = values | {"AccountId": conversion.ids["Account"]}
        blanks = {field: value for field, value in values.items() if target.get(field) is None}
        if name == "Contact" and conversion.request.overwrite_lead_source:
            blanks["LeadSource"] = conversion.lead.get("LeadSource")
        return blanks

    def _new_values(self, conversion: _Conversion, name: str) -> Row:
        """Documented: a new record has its owner's default record type."""
        record_type_id = self._db.user(conversion.owner_id).default_record_type(name)
        values: Row = {"OwnerId": conversion.owner_id}
        is_person_type = bool(self._store.find(record_type_id).get("IsPersonType"))
        if record_type_id and (name != "Account" or is_person_type == conversion.is_person):
            values["RecordTypeId"] = record_type_id
        if name != "Account":
            values["AccountId"] = conversion.ids["Account"]
        if name == "Opportunity":
            record_type = self._store.find(record_type_id).get("DeveloperName")
            account_name = conversion.lead.get("Company") or conversion.lead["Name"]
            today = self._db.today(self._txn.user_id)
            memberships = self._store.table("CampaignMember").where("LeadId", conversion.lead["Id"])
            values |= {
                "Name": conversion.request.opportunity_name or account_name[:_OPPORTUNITY_NAME_MAX],
                "StageName": lead_mapping.first_stage(self._db.schema[name], record_type),
                "CloseDate": lead_mapping.end_of_fiscal_quarter(self._store, today),
                "CampaignId": memberships[-1].get("CampaignId") if memberships else None,
            }
        return values

    def _update_leads(self) -> None:
        today = self._db.today(self._txn.user_id)
        for each in self._conversions:
            each.change.imposed = {"IsConverted": True, "ConvertedDate": today}
            each.change.imposed["Status"] = converted_status(self._txn, each.request.converted_status)
            each.change.imposed |= {f"Converted{name}Id": key for name, key in each.ids.items()}
        stages = stages_with(Operation.UPDATE, self._move_related_rows, before=follow_writes)
        changes = [each.change for each in self._conversions]
        self._run(self._db.schema["Lead"], Operation.UPDATE, changes, stages)

    def _move_related_rows(self, save: Save) -> None:
        """Move the leads' children to the new records.

        Reported: the lead's after trigger is the first to see this. Assumed: the children's triggers do not
        fire.
        """
        written = RowChanges(self._txn)
        for change in save.passing:
            self._move_children(written, change)
            if opportunity_id := change.new.get("ConvertedOpportunityId"):
                self._add_contact_role(written, change, opportunity_id)
        take_effect(written)
        roll_up(written, update_related)

    def _move_children(self, written: RowChanges, change: Change) -> None:
        lead = change.new
        contact_id = lead["ConvertedContactId"]
        activity = {
            "WhoId": contact_id,
            "WhatId": lead.get("ConvertedOpportunityId") or lead["ConvertedAccountId"],
        }
        for name, lookup, values in (
            ("Task", "WhoId", activity),
            ("Event", "WhoId", activity),
            ("Note", "ParentId", {"ParentId": contact_id}),
            ("Attachment", "ParentId", {"ParentId": contact_id}),
            ("ContentDocumentLink", "LinkedEntityId", {"LinkedEntityId": contact_id}),
            ("CampaignMember", "LeadId", {"ContactId": contact_id}),
        ):
            for old in self._store.table(name).where(lookup, lead["Id"]):
                writer = self._db.writer(sobject := self._db.schema[name], self._txn.user_id)
                row, in_merge = writer.complete_changed(old | values, old), behaviour_of(sobject).in_merge
                # A child that would duplicate one of the contact's stays with the lead.
                if not in_merge or in_merge(self._store, row, old):
                    written.rewrite(sobject, old, row, change)

    def _add_contact_role(self, written: RowChanges, change: Change, opportunity_id: str) -> None:
        sobject, contact_id = self._db.schema["OpportunityContactRole"], change.new["ConvertedContactId"]
        roles = self._store.table(sobject.name).where("OpportunityId", opportunity_id)
        if all(role.get("ContactId") != contact_id for role in roles):
            writer = self._db.writer(sobject, self._txn.user_id)
            is_primary = not any(role["IsPrimary"] for role in roles)
            role = writer.add(OpportunityId=opportunity_id, ContactId=contact_id, IsPrimary=is_primary)
            written.add(sobject, {}, role, change)
