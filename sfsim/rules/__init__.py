"""Declarative rules: workflow, duplicate, assignment, auto-response and escalation rules.

`sfsim.schema.rules` has their stored model, and `sfsim.rules.stages` puts them into the order of execution.
Sharing rules act when records are read, so they are in `sfsim.database.access.sharing_rules`.
"""
