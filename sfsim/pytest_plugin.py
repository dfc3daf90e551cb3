"""pytest fixtures. pytest loads this in every project, so it imports the org only for a test that asks."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

import sfsim

if TYPE_CHECKING:
    from sfsim.org import Org


@pytest.fixture(scope="session")
def sfsim_base() -> "Org":
    """The org that each test gets a copy of. Override it in conftest.py; this one is empty."""
    from sfsim.scenarios import DEFAULT_NOW

    return sfsim.Org(DEFAULT_NOW)


@pytest.fixture
def sfsim_org(sfsim_base: "Org") -> "Iterator[Org]":
    """This test's own copy of sfsim_base. It is closed when the test has ended."""
    if not isinstance(sfsim_base, sfsim.Org):
        pytest.fail(f"the fixture sfsim_base must return an Org, not {sfsim_base!r}", pytrace=False)
    with sfsim_base.fork() as copy:
        yield copy


@pytest.fixture
def org(sfsim_org: "Org") -> "Org":
    """Short for sfsim_org. A project's own fixture of this name takes its place."""
    return sfsim_org


@pytest.fixture
def org_time(org: "Org") -> Iterator[None]:
    """Makes datetime.now() follow the clock of `org` during the test."""
    if not isinstance(org, sfsim.Org):
        pytest.fail(
            "this project's `org` is no sfsim Org: use `with sfsim_org.freeze_time():`", pytrace=False
        )
    with org.freeze_time():
        yield
