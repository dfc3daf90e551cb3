"""Each member of the Apex library is called by a probe that expects an answer."""

import pytest
from probes.kit import APEX, new_org, output, topic_of

from sfsim.apex import stdlib  # noqa: F401  # declares the library
from sfsim.apex.registry import LIBRARY


def members():
    for info in LIBRARY.values():
        yield from info.constructors
        for overloads in info.methods.values():
            yield from overloads
        for variable in info.variables.values():
            yield from filter(None, (variable.getter, variable.setter))


@pytest.mark.slow
def test_the_probes_call_every_member_of_the_library(monkeypatch):
    """Calls are counted as they run, for each overload. An interface's own methods have no code to count."""
    uncalled = {member for member in members() if member.function}

    def counting(member, function):
        def call(*args):
            uncalled.discard(member)
            return function(*args)

        return call

    for member in uncalled:
        monkeypatch.setattr(member, "function", counting(member, member.function))
    orgs = {topic: new_org(topic) for topic in set(map(topic_of, APEX))}  # new, so compiled with the counting
    for probe in APEX:
        output(orgs[topic_of(probe)].fork(), probe)
    missing = sorted(f"{member.owner.name}: {member}" for member in uncalled)
    assert missing == [], "add a probe that calls each to sfsim/remote/parity/shipped"
