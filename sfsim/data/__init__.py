"""Gets data into an org.

- `load` restores the user's exports, and `history` the real org's schedules and jobs.
- `generate` makes up records from a recipe.
- `csv_text` writes CSV that `load` can read back.
"""
