"""What the names in one flow stand for: variables, resources, the results of elements and globals."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC
from decimal import Decimal
from functools import partial
from html import escape

from sfsim.errors import InputError, LocatedError, Unsupported, did_you_mean
from sfsim.flows import paths
from sfsim.flows.formulas import compile_formula
from sfsim.flows.global_variables import global_variable
from sfsim.flows.interview import Flow, Getter, Interview, Setter
from sfsim.flows.library import FlowLibrary
from sfsim.flows.paths import Expression, constant
from sfsim.flows.shapes import FlowSchema, MissingName
from sfsim.flows.values import (
    ANY,
    BOOLEAN,
    DATE,
    DATETIME,
    NUMBER,
    TEXT,
    TIME,
    DataType,
    Fault,
    FlowType,
    as_list,
    as_text,
    converter,
)
from sfsim.schema.flow_definitions import Part, Trigger

_MERGE_FIELD = re.compile(r"\{!\s*([$\w][\w.:$\[\]]*)\s*\}")
_LITERALS = {
    "numberValue": NUMBER,
    "booleanValue": BOOLEAN,
    "dateValue": DATE,
    "dateTimeValue": DATETIME,
    "timeValue": TIME,
}
_SIMPLE_TYPES = {
    **dict.fromkeys(("string", "picklist", "multipicklist"), TEXT),
    "boolean": BOOLEAN,
    "date": DATE,
    "datetime": DATETIME,
    "time": TIME,
}
_NESTING_MAX = 40  # of resources that use one another
_SUGGESTIONS_MAX = 50  # for one flow, since each looks through all names
_SCALE_MAX = 18
_LONG_TEXT = 100_000


class FlowNames:
    """The names in one flow.

    Each is compiled when it is first used, so a bad one stops only the elements that use it.
    """

    def __init__(self, library: FlowLibrary, flow: Flow) -> None:
        self.library = library
        self.flow = flow
        self.shapes = FlowSchema(library.schema, flow.stored.get("package", ""))
        self.templates = {each.text("name").lower(): each for each in flow.metadata.parts("textTemplates")}
        self._makers: dict[str, Callable[[], Expression]] = {}
        self._made: dict[str, tuple[Expression | LocatedError, list[LocatedError]]] = {}
        self._in_progress: list[str] = []
        self._html_templates: dict[str, Expression] = {}
        self._suggestions = 0

    def suggestion(self, name: str, known: Iterable[str]) -> str | None:
        self._suggestions += 1
        return did_you_mean(name, known) if self._suggestions <= _SUGGESTIONS_MAX else None

    def declare(self, name: str, make: Callable[[], Expression]) -> None:
        self._makers[name.lower()] = make
        self._made.pop(name.lower(), None)

    def declare_variable(self, name: str, of: Callable[[], FlowType]) -> None:
        self.declare(name, lambda: paths.variable(name.lower(), of()))

    def is_declared(self, name: str) -> bool:
        return name.lower() in self._makers

    def type_of(self, part: Part) -> FlowType:
        """The type that a variable, a formula or a transform declares."""
        name = part.required("dataType").lower()
        if name in ("number", "currency"):
            of = FlowType(DataType.NUMBER, scale=min(max(part.number("scale"), 0), _SCALE_MAX))
        elif name == "sobject":
            of = paths.record_type(self.shapes.sobject(part.required("objectType")))
        elif name == "apex":
            of = FlowType(DataType.APEX, apex_class=part.required("apexClass"))
        elif name in _SIMPLE_TYPES:
            of = _SIMPLE_TYPES[name]
        else:
            raise Unsupported(f"sfsim lacks the data type {part.text('dataType')}")
        return of.collection if part.flag("isCollection") else of

    def value(self, part: Part, *, as_html: bool = False) -> Expression:
        """Compile a literal or a reference. With `as_html`, values that are merged into text are escaped."""
        if name := part.text("elementReference"):
            if as_html and name.lower() in self.templates:
                return self._html_template(name.lower())
            return self.reference(name)
        if part.has("stringValue"):
            return self.merged(part.verbatim("stringValue"), as_html=as_html)
        for tag, of in _LITERALS.items():
            if part.text(tag):
                try:
                    return constant(of, converter(of)(part.text(tag), UTC))
                except Fault:
                    raise InputError(f"{part.text(tag)!r} is no <{tag}>") from None
        if expression := part.text("formulaExpression"):
            return self.formula(expression, _SIMPLE_TYPES.get(part.text("formulaDataType").lower(), NUMBER))
        if other := next((tag for tag in part.data if part.text(tag) and tag != "processMetadataValues"), ""):
            raise Unsupported(f"sfsim lacks values that are given as <{other}>")
        return constant(ANY, None)

    def formula(self, expression: str, result: FlowType) -> Expression:
        resolve = partial(self.reference, in_formula=True)
        return compile_formula(expression, result, resolve, self.shapes, self.flow.trigger)

    def converted(self, value: Expression, to: FlowType) -> Getter:
        value.hint_type(to)
        get, convert = value.get, converter(to)
        return lambda interview: convert(get(interview), interview.session.zone)

    def setter(self, name: str, like: FlowType) -> Setter:
        target = self.reference(name)
        target.hint_type(like)
        return target.setter(name)

    def merged(self, text: str, *, as_html: bool = False) -> Expression:
        """Compile text with merge fields. A merged value is never searched for further merge fields."""
        pieces = _MERGE_FIELD.split(text)
        if len(pieces) == 1:
            return constant(TEXT, text)
        getters = [self._merge_field(name, as_html) for name in pieces[1::2]]
        templates = sum(name.lower() in self.templates for name in pieces[1::2])

        def get(interview: Interview) -> str:
            if templates:  # Templates that include one another many times over must end on a limit.
                txn = interview.session.txn
                txn.meter.spend_cpu(templates * txn.costs.formula_function_us)
            filled = pieces.copy()
            filled[1::2] = [each(interview) for each in getters]
            return checked_text(interview, "".join(filled))

        return Expression(TEXT, get)

    def _html_template(self, key: str) -> Expression:
        # This raises if the template includes itself, and notes the fields that it lacks.
        self.reference(key)
        if key not in self._html_templates:
            self._html_templates[key] = self.merged(self.templates[key].verbatim("text"), as_html=True)
        return self._html_templates[key]

    def _merge_field(self, name: str, as_html: bool) -> Getter:
        if name.lower() in self.templates and as_html:
            return self._html_template(name.lower()).get
        if not name.startswith("$") and name.partition(".")[0].lower() not in self._makers:
            return lambda interview: f"{{!{name}}}"  # such as a merge field of an email template
        get = self.reference(name, in_formula=True).get

        def text(interview: Interview) -> str:
            value = get(interview)
            shown = as_text(value, interview.session.zone)
            if isinstance(value, Decimal):
                return f"{Decimal(shown):,f}"
            return escape(shown) if as_html else shown

        return text

    def reference(self, name: str, *, in_formula: bool = False) -> Expression:
        value, steps = self._head(name)
        # A process fails on a path through an empty lookup, where a formula or a flow reads null.
        must_exist = name if self.flow.trigger is Trigger.PROCESS and not in_formula else ""
        for position, step in enumerate(steps, 1):
            value = self._step(value, step, must_exist, is_last=position == len(steps))
        return value

    def collection(self, name: str) -> Expression:
        return as_collection(self.reference(name), name)

    def _head(self, name: str) -> tuple[Expression, list[str]]:
        """Resolve the start of a dotted name, and return the remaining parts.

        The output of an action or subflow takes two parts.
        """
        steps = name.split(".")
        for length in (2, 1):
            if (key := ".".join(steps[:length]).lower()) in self._makers:
                return self._named(key), steps[length:]
        if name.startswith("$"):
            return global_variable(self.shapes, steps)
        raise InputError(
            f"the flow has nothing named {steps[0]}", fix=self.suggestion(steps[0], self._makers)
        )

    def _named(self, key: str) -> Expression:
        lacks = self.shapes.missing_errors
        if key in self._in_progress or len(self._in_progress) > _NESTING_MAX:
            raise InputError(f"{key} depends on itself, or on too long a chain of resources")
        if key not in self._made:
            self._in_progress.append(key)
            start = len(lacks)
            try:
                made: Expression | LocatedError = self._makers[key]()
            except LocatedError as problem:
                made = problem
            self._in_progress.pop()
            self._made[key] = made, lacks[start : start + 1]
        made, lacking = self._made[key]
        lacks += lacking
        if isinstance(made, LocatedError):
            raise made
        return made

    def _step(self, holder: Expression, step: str, must_exist: str, *, is_last: bool) -> Expression:
        of = holder.type
        if holder.missing:  # The missing field stops the element, so the rest of the path does not matter.
            holder.missing.members.add(step)
            return replace(holder, missing=MissingName("", ""))
        if of.data is DataType.APEX and not of.is_collection:
            members = self.library.members_of(of.apex_class)
            if step.lower() not in members:
                raise InputError(f"{of.apex_class} has no field {step}", fix=did_you_mean(step, members))
            return paths.member_of(holder, step, members[step.lower()])
        if of.data is not DataType.RECORD or of.sobject is None or of.is_collection:
            raise Unsupported(f"sfsim cannot read {step} from a value that is not one record")
        if is_last and of.sobject.field(step, self.shapes.package):
            return paths.field_of(self.shapes, holder, step)
        if not is_last and step.endswith("__c"):  # a process's formula names the lookup, not its relationship
            step = f"{step[:-1]}r"
        parent = paths.parent_of(self.shapes, holder, step, "" if is_last else must_exist)
        return parent or paths.field_of(self.shapes, holder, step.partition(":")[0])


def as_collection(value: Expression, name: str) -> Expression:
    """For what walks or counts items. Null has none, and a field that the org lacks stops its element."""
    if value.type.is_collection or value.missing:
        return value
    if value.type.data is not DataType.ANY:
        raise InputError(f"{name} is no collection")
    return replace(value, get=lambda interview: as_list(value.get(interview)))


def checked_text(interview: Interview, text: str) -> str:
    """Check long text against the heap limit, which stops text that keeps growing in a loop."""
    if len(text) > _LONG_TEXT:
        meter = interview.session.txn.meter
        meter.hold(len(text))
        meter.hold(-len(text))
    return text
