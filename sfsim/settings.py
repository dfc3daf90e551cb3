"""An org's settings."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from os import PathLike
from typing import Any, TypeVar

from sfsim.errors import InputError, did_you_mean
from sfsim.limits.allowances import Allowances, Edition, allowances
from sfsim.limits.costs import Costs, check_cost
from sfsim.limits.table import LATEST_RELEASE
from sfsim.schema.features import Feature, Features

T = TypeVar("T")


def _setting(default: T, meaning: str) -> T:
    """The meaning is shown in the manual's table of settings."""
    return field(default=default, metadata={"meaning": meaning})


@dataclass(frozen=True)
class Settings:
    seed: int = _setting(0, "Drives faults and generated data. The same seed gives the same results.")
    release: int = _setting(LATEST_RELEASE, "The release whose limits apply, by API version.")
    edition: str = _setting(
        Edition.ENTERPRISE, "Or Developer or Unlimited. Sets slots, chain depth, storage and daily emails."
    )
    licences: int = _setting(100, "Sets the daily async allowance and the storage.")
    storage_used_mb: int = _setting(0, "Storage taken by data that is not in sfsim.")
    storage_limit_mb: int = _setting(0, "If set, the data storage in place of the edition's.")
    async_used: int = _setting(0, "Async executions used every day by jobs that are not in sfsim.")
    queueable_delay_s: int = _setting(0, "The delay of a queueable that asks for none, up to 600 seconds.")
    deploy_with_pending_jobs: bool = _setting(False, "The switch in Setup's Deployment Settings.")
    email_deliverability: bool = _setting(
        True, 'Off is "System email only", as after a refresh: `Messaging.sendEmail` fails.'
    )
    spent_schedules_keep_names: bool = _setting(
        True, "Whether a schedule that has fired for the last time blocks its name. Reports differ."
    )
    costs: dict[str, float] = field(
        default_factory=dict,
        metadata={"meaning": "Figures in place of the cost table's, or the path of a cost profile."},
    )
    # A project or an export can switch on an org feature too, so ask the schema which are on.
    person_accounts: bool = _setting(False, "Switches on person accounts, for good.")
    multi_currency: bool = _setting(False, "Switches on multiple currencies, for good.")
    state_country_codes: bool = _setting(False, "Switches on state and country picklists, for good.")
    contacts_to_multiple_accounts: bool = _setting(False, "Switches on AccountContactRelation, for good.")
    leave_out: tuple[str, ...] = _setting((), "Automation, or a package's calls, to go on without.")
    absent_packages: tuple[str, ...] = _setting(
        (), "The namespaces of managed packages that the real org lacks too, such as `npsp`."
    )
    custom_indexes: tuple[str, ...] = _setting(
        (), "Fields that the real org has indexed, such as `Account.Site`."
    )
    fast_path: bool = _setting(True, "Off, every query goes to DuckDB: the same answers, more slowly.")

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
        self._normalize_names("leave_out", "names of automation")
        self._normalize_names("absent_packages", "namespaces such as npsp")
        self._normalize_names("custom_indexes", "names such as Account.Site")

    def _normalize_names(self, setting: str, wanted: str) -> None:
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
