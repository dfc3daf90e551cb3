"""Values that the platform works out from rows: formulas, roll-up summaries and activity dates."""
