"""Declarative rules: workflow, duplicate, assignment, auto-response and escalation rules.

`sfsim.schema.rules` defines how they are stored, and `stages` puts them into the order of execution. Sharing
rules act when records are read, so they are in `sfsim.database.access`. "Documented", "Reported" and
"Assumed" in comments mean what they do in `sfsim.apex`.
"""
