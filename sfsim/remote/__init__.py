"""Talks to a real org, through simple-salesforce.

`connection.connect` logs in. `pull` then copies the org into a local one, and `parity` compares the two.
"""
