"""Checking sfsim against another org, through the same client code. See docs/reference/parity.md."""
