"""What sfsim does not know about the real org.

A repository is a partial picture of an org that works. Whatever is missing from the picture is an Unknown. It
costs nothing until a run reaches it, and then one of three things happens:

- A shape, such as a field or a label, is *assumed*. The run goes on, and its result lists the assumption.
- Logic, such as a flow or a class that does not compile, *stops* the run as Unsupported.
- Logic that the user chose to go without, or that a managed package hides, is *left out*. The run goes on,
  and its result names it.

Whoever reaches one calls `reach` in sfsim.database.unknowns.reaching, which decides between the three.
"""

from dataclasses import dataclass
from enum import StrEnum


class Treatment(StrEnum):
    ASSUMED = "assumed"
    STOPS = "stops"  # unless the setting leave_out names it
    LEFT_OUT = "left out"


@dataclass(frozen=True)
class Unknown:
    kind: str  # in Salesforce's words, such as "record-triggered flow" or "field"
    name: str
    # The operations on its object that reach it: insert, update, delete, undelete, publish, query, read or
    # edit. The last two are about record access. The Organization object holds those that every run reaches.
    operations: tuple[str, ...] = ()
    field: str = ""  # if set, only a save that sets this field, or a query that names it, reaches it
    treatment: Treatment = Treatment.STOPS
    detail: str = ""  # what was assumed, such as "text", or the error that keeps it from running
    fix: str = ""  # how to supply the real one; reports group by this text, so keep it the same for a kind
    file: str = ""
    line: int = 0
    record_id: str = ""  # if it is about one row of its object, which a run reaches by reading that row

    def __post_init__(self) -> None:
        self.__dict__.update(operations=tuple(self.operations), treatment=Treatment(self.treatment))

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"


# Common values for an Unknown's `operations`.
SAVES = ("insert", "update")
DML_OPERATIONS = (*SAVES, "delete", "undelete")
CHANGES = (*DML_OPERATIONS, "publish")

EVERY_OBJECT = "Organization"  # the object that holds the unknowns which apply to all objects
REPLAYED_JOB = "replayed job"  # the kind of a class whose logic is left out, and whose history runs instead
CAVEAT = "caveat"  # the kind of an assumption whose name is a whole sentence


def assumed(kind: str, name: str, detail: str = "", fix: str = "") -> Unknown:
    return Unknown(kind, name, treatment=Treatment.ASSUMED, detail=detail, fix=fix)


def caveat(sentence: str) -> Unknown:
    return assumed(CAVEAT, sentence)


def always_left_out(kind: str, name: str) -> Unknown:
    """Return an Unknown that every result lists, for automation that no operation would reach."""
    return Unknown(kind, name, treatment=Treatment.LEFT_OUT)
