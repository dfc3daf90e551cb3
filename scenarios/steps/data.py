"""Steps that bring records."""

from functools import partial
from math import inf
from typing import Annotated, Any, Self

from pydantic import Field, PositiveFloat, PositiveInt, WithJsonSchema, model_validator

from sfsim.clock import duration_ms
from sfsim.data.generate import plan
from sfsim.data.generate.arrivals import Arrivals
from sfsim.data.generate.block import Block, check_size
from sfsim.data.generate.recipe import BlockSpec, FieldSpecs, read_recipe
from sfsim.data.load.options import LoadOptions
from sfsim.scenarios.state import FilePlace, OrgState
from sfsim.scenarios.steps.step import Refusable, Step, UserStep
from sfsim.scenarios.values import Duration, Name, Zone
from sfsim.words import counted
from sfsim.yamlfile import Document

_PERIOD_MIN_MS = 1000


class Generate(Step):
    """Add a recipe's records as a snapshot: no trigger fires."""

    generate: Name
    scale: PositiveFloat = 1

    def check(self, state: OrgState, at: FilePlace) -> None:
        recipe = self._recipe(at)
        if not state.may_have_more_fields:
            blocks = plan(state.org.database, recipe, self.scale)
            state.may_have_more_users |= any(block.sobject.name == "User" for block, _ in blocks)

    def run(self, state: OrgState, at: FilePlace) -> str:
        rows = state.org.generate(self._recipe(at).file, self.scale).rows
        return f"generate {self.generate}: {counted(sum(rows.values()), 'record')}"

    def _recipe(self, at: FilePlace) -> Document[Any]:
        name, folder = self.generate.replace("\\", "/"), at.document.file.parent
        if (folder / name).is_file():
            at.files.append(folder / name)
        return read_recipe(name, folder)


class Load(Refusable):
    """Restore exported records from a file, folder or zip."""

    load: Name
    object: Name | None = None
    dates: Name | None = None
    decimal: Name | None = None
    encoding: Name | None = None
    timezone: Zone | None = None
    mapping: Name | None = None
    triggers: bool = False

    def check(self, state: OrgState, at: FilePlace) -> None:
        for name in filter(None, (self.load, self.mapping)):
            at.file(name)
        LoadOptions(self.dates, self.decimal, self.encoding, self.timezone)
        state.may_have_more_users = state.may_have_more_fields = True

    def run(self, state: OrgState, at: FilePlace) -> str:
        options = self.model_dump(exclude={"load", *Refusable.model_fields})
        options["mapping"] = self.mapping and at.file(self.mapping)
        summary = state.org.load(at.file(self.load), **options)
        done = f"load {self.load}: {counted(summary.added + summary.updated, 'record')}"
        if history := summary.history:
            done += f", {counted(len(history.schedules), 'schedule')} and {counted(history.jobs, 'past job')}"
        return "\n".join([done, *summary.notes])


class Insert(UserStep):
    """Save new records, with triggers: at once, or `count` of them `per` period while later steps run."""

    insert: Name
    count: PositiveInt = 1
    fields: Annotated[FieldSpecs, WithJsonSchema({"type": "object"})] = Field(default_factory=dict)
    per: Duration | None = None
    lasting: Duration | None = Field(None, alias="for")

    @model_validator(mode="before")
    @classmethod
    def _named_periods(cls, given: Any) -> Any:
        """`per: day` is short for `per: 1d`."""
        period = given.get("per") if isinstance(given, dict) else None
        return given | {"per": f"1 {period}"} if isinstance(period, str) and period.isalpha() else given

    @model_validator(mode="after")
    def _rate(self) -> Self:
        if self.lasting and not self.per:
            raise ValueError("for goes with per, as in 'per: day'")
        if self.per and self.fails:
            raise ValueError("records that arrive later cannot be expected to fail: remove per or fails")
        if self.per and duration_ms(self.per) < _PERIOD_MIN_MS:
            raise ValueError("per must be a second or more")
        return self

    def check(self, state: OrgState, at: FilePlace) -> None:
        with at.located("count"):
            check_size(self.count)
        if not state.may_have_more_fields:
            state.may_have_more_users |= self._block(state, at).sobject.name == "User"

    def run(self, state: OrgState, at: FilePlace) -> str:
        db, block = state.org.database, partial(self._block, state, at)
        what = f"insert {counted(self.count, f'{self.insert} record')}"
        if self.per is None:
            state.org.insert(self.insert, Arrivals(db, block, 0, state.now_ms + 1).due(), self.user)
            return what
        end_ms = state.now_ms + duration_ms(self.lasting) if self.lasting else inf
        arrivals = Arrivals(db, block, duration_ms(self.per), end_ms)
        state.arrivals.append((arrivals, self.user))
        none = state.unmet(at, f"insert {self.insert}", "records arrive", "none did")
        state.session.final_checks.append(lambda: None if arrivals.delivered else none)
        return f"{what} per {self.per.removeprefix('1 ')}" + (f", for {self.lasting}" if self.lasting else "")

    def _block(self, state: OrgState, at: FilePlace) -> Block:
        spec = BlockSpec.model_construct(object=self.insert, count=self.count, fields=self.fields)
        return Block(state.org.database, spec, {}, at.document, at.path)
