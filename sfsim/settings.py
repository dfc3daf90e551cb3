"""An org's settings."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from os import PathLike
from typing import Any

from sfsim.errors import InputError, did_you_mean
from sfsim.limits.allowances import Allowances, Edition, allowances
from sfsim.limits.costs import Costs, check_cost
from sfsim.limits.table import LATEST_RELEASE
from sfsim.schema.features import Feature, Features


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    release: int = LATEST_RELEASE
    edition: str = Edition.ENTERPRISE
    licences: int = 100
    storage_used_mb: int = 0  # storage used by data that was not loaded into sfsim
    storage_limit_mb: int = 0  # overrides the edition's limit, as in a sandbox
    async_used: int = 0  # async executions that jobs outside sfsim use each day
    queueable_delay_s: int = 0  # for a queueable that asks for no delay of its own
    deploy_with_pending_jobs: bool = False  # the switch in Deployment Settings
    email_deliverability: bool = True  # off is "System email only", as in a new sandbox
    # Whether a finished one-time schedule still reserves its name; reports differ.
    spent_schedules_keep_names: bool = True
    # Overrides for the cost table, or the path of a cost profile.
    costs: dict[str, float] = field(default_factory=dict)
    # These switch on an org feature. A project or an export can too, so ask the schema which are on.
    person_accounts: bool = False
    multi_currency: bool = False
    state_country_codes: bool = False
    contacts_to_multiple_accounts: bool = False
    # Names of automation to skip instead of stopping the run; * is a wildcard.
    leave_out: tuple[str, ...] = ()
    absent_packages: tuple[str, ...] = ()  # the namespaces of packages that the real org lacks too
    custom_indexes: tuple[str, ...] = ()  # fields that the real org has indexed, such as Account.Site
    fast_path: bool = True  # off, every query goes to DuckDB: the same answers, more slowly

    def __post_init__(self) -> None:
        edition = next((known for known in Edition if known.lower() == str(self.edition).lower()), None)
        if edition is None:
            raise InputError(f"unknown edition {self.edition!r}", fix=f"use one of {', '.join(Edition)}")
        self.__dict__["edition"] = edition.value
        for name, allowed in self._ranges():
            if type(value := getattr(self, name)) is not int or value not in allowed:
                raise InputError(
                    f"{name} must be a whole number from {allowed[0]} to {allowed[-1]}, not {value!r}"
                )
        for switch in (each.name for each in fields(self) if each.type is bool):
            if type(value := getattr(self, switch)) is not bool:
                raise InputError(f"{switch} must be true or false, not {value!r}")
        self._check_costs()
        self._settle_names("leave_out", "names of automation")
        self._settle_names("absent_packages", "namespaces such as npsp")
        self._settle_names("custom_indexes", "names such as Account.Site")

    def _settle_names(self, setting: str, wanted: str) -> None:
        given = getattr(self, setting)
        names = [given] if isinstance(given, str) else given
        if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
            raise InputError(f"{setting} must be {wanted}, not {names!r}")
        self.__dict__[setting] = tuple(dict.fromkeys(names))

    def _check_costs(self) -> None:
        given: object = self.costs
        if isinstance(given, str | PathLike):
            from sfsim.limits.profile import read_costs

            self.__dict__["costs"] = read_costs(given)
        elif not isinstance(given, dict):
            raise InputError(f"costs must be figures by name, or a cost profile's path, not {given!r}")
        for name, cost in self.costs.items():
            check_cost(name, cost)

    def _ranges(self) -> Iterator[tuple[str, range]]:
        yield "seed", range(-(2**63), 2**63)
        yield "release", range(30, LATEST_RELEASE + 1)
        yield "licences", range(1, 10_000_001)
        yield "storage_used_mb", range(1_000_000_001)
        yield "storage_limit_mb", range(1_000_000_001)
        yield "async_used", range(self.allowances.daily_async_executions)
        yield "queueable_delay_s", range(601)

    @classmethod
    def of(cls, values: dict[str, Any]) -> "Settings":
        known = [each.name for each in fields(cls)]
        for name in sorted(values.keys() - known):
            raise InputError(
                f"unknown setting {name!r}", fix=did_you_mean(name, known) or f"use {', '.join(known)}"
            )
        return cls(**values)

    @property
    def features(self) -> Features:
        return frozenset(feature for feature in Feature if getattr(self, feature))

    @cached_property
    def allowances(self) -> Allowances:
        found = allowances(Edition(self.edition), self.licences)
        return (
            replace(found, data_storage_kb=self.storage_limit_mb * 1024) if self.storage_limit_mb else found
        )

    @cached_property
    def cost_table(self) -> Costs:
        return Costs(**self.costs)

    def as_row(self) -> dict[str, Any]:
        return asdict(self)
