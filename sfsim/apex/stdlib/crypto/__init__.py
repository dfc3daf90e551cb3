"""Crypto.

Its random numbers, keys and initialization vectors come from the org's seed, so they are not secure.
"""

from sfsim.apex.registry import declare

declare("System.Crypto")
