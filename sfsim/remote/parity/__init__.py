"""Checks sfsim against another org. docs/reference/parity.md describes the commands.

Start at `probes`: a probe is a query or a block of Apex whose answer is compared. `running` puts each to both
orgs, through the same client code (`parity_org`), and `answers` compares the results. `blocks` makes sure
that a probe's work is rolled back. `jobs` compares a whole batch job, and `calibration` fits the cost table.
"""
