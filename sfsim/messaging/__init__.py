"""Emails and notifications. They commit with their transaction, and none leaves the machine."""
