"""Apex's random numbers. They come from the org's seed, so runs repeat."""

from random import Random

from sfsim.apex.runtime.runtime import Runtime


class _RandomState:
    generator: Random | None = None


def generator(rt: Runtime) -> Random:
    source = rt.state(_RandomState)
    source.generator = source.generator or rt.db.random("apex")
    return source.generator
