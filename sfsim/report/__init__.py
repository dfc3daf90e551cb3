"""Turns results into what commands print.

Start at `document`. A `Report` holds both the data for `--json` and the parts that people read: lines and
tables of plain text. Most other modules build the `Report` of one command. `terminal`, `markdown`, `junit`
and `html` render parts, and each does its own escaping, so text from users needs none before that.
"""
