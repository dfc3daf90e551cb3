"""Finding the objects, relationships and fields that a query names."""

from dataclasses import dataclass, field

from sqlglot import exp

from sfsim.errors import did_you_mean
from sfsim.schema import unmodelled
from sfsim.schema.assumptions import is_assumed
from sfsim.schema.catalog import Child, Schema
from sfsim.schema.fields import Field, FieldType
from sfsim.schema.namespaces import spellings
from sfsim.schema.objects import ID, ObjectKind, SObjectType
from sfsim.soql.parser import offset_of
from sfsim.soql.plan import CheckOptions, Parameter, Path, Use
from sfsim.soql.source import INVALID_FIELD, INVALID_TYPE, QueryText, SoqlError

MAX_PARENT_LEVELS = 5
MAX_PARENT_RELATIONSHIPS = 55
_SEE_DESCRIBE = "Please reference your WSDL or the describe call for the appropriate names."
_APPEND_R = (
    "If you are attempting to use a custom relationship, be sure to append the '__r' after the custom "
    f"relationship name. {_SEE_DESCRIBE}"
)

# All that a query can read of a parent that may be of several types.
NAME = SObjectType(
    "Name",
    (
        ID,
        *(Field(name, FieldType.TEXT) for name in ("Name", "FirstName", "LastName", "Alias", "Title")),
        Field("Username", FieldType.TEXT),
        Field("Type", FieldType.PICKLIST),
        Field("Email", FieldType.EMAIL),
        Field("Phone", FieldType.PHONE),
        Field("IsActive", FieldType.CHECKBOX),
        *(
            Field(f"{to}Id", FieldType.LOOKUP, reference_to=(to,))
            for to in ("Profile", "UserRole", "RecordType")
        ),
    ),
    kind=ObjectKind.SYSTEM,
)


_FOLDER_NAME = NAME.with_fields(Field(name, FieldType.TEXT) for name in ("DeveloperName", "NamespacePrefix"))


def _name_object(lookup: Field) -> SObjectType:
    """Return the fields of a polymorphic parent. Real code also reads Folder.DeveloperName."""
    return _FOLDER_NAME if "Folder" in lookup.reference_to else NAME


def no_such_object(source: QueryText, at: int, name: str, fix: str | None) -> SoqlError:
    message = (
        f"sObject type '{name}' is not supported. If you are attempting to use a custom object, be sure to "
        f"append the '__c' after the entity name. {_SEE_DESCRIBE}"
    )
    return source.reject(at, message, INVALID_TYPE, fix)


def no_such_column(source: QueryText, at: int, name: str, sobject: SObjectType, fix: str | None) -> SoqlError:
    message = (
        f"No such column '{name}' on entity '{sobject.name}'. If you are attempting to use a custom field, "
        f"be sure to append the '__c' after the custom field name. {_SEE_DESCRIBE}"
    )
    return source.reject(at, message, INVALID_FIELD, fix)


def targets(schema: Schema, sobject: SObjectType, field: Field) -> set[str]:
    """The objects whose Ids the field can hold."""
    if field.name == "Id":
        return {sobject.name}
    if field.type is FieldType.ID:  # like SetupEntityId, whose targets are not known
        return set(schema.names)
    return set(schema.targets(field))


@dataclass
class Context:
    """What all the SELECTs of one statement share while it is checked."""

    source: QueryText
    schema: Schema
    options: CheckOptions
    mode: str
    all_rows: bool
    parameters: dict[str, Parameter] = field(default_factory=dict)
    bind_names: dict[str, str] = field(default_factory=dict)
    uses: dict[tuple[str, str, bool], Use] = field(default_factory=dict)
    relationships: set[tuple[str, ...]] = field(default_factory=set)
    subqueries: int = 0
    semi_joins: int = 0
    selects_all_fields: bool = False

    def parameter(self, value: Parameter) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = value
        return name

    def use(self, sobject: SObjectType, field: Field | None, at: int, is_selected: bool) -> None:
        key = (sobject.name, field.name if field else "", is_selected)
        self.uses.setdefault(key, Use(sobject, field, at, is_selected))

    def sobject(self, name: str, at: int) -> SObjectType:
        sobject = self.schema.get(name, self.options.package)
        if sobject and sobject.kind is ObjectKind.EVENT:
            message = f"entity type {sobject.name} does not support query"
            raise self.source.reject(at, message, "INVALID_TYPE_FOR_OPERATION")
        if sobject:
            return sobject
        if unmodelled.has_object(self.schema, name):
            raise self.source.unsupported(at, f"A query on the object {name}")
        raise no_such_object(self.source, at, name, did_you_mean(name, self.schema.names))

    def child(self, parent: SObjectType, name: str, at: int) -> Child:
        called = list(self.schema.children_called(parent, name, self.options.package))
        for child in called:
            if child.sobject.modelled:
                return child
        is_lacking = not parent.modelled or unmodelled.has_member(parent, name)
        if is_lacking or called:
            raise self.source.unsupported(at, f"A subquery on {parent.name}.{name}")
        if name.lower().endswith("__r") and any(map(is_assumed, self.schema.own)):
            way = "an object that the project lacks may have this lookup: retrieve it into the project"
            raise self.source.unsupported(at, f"A subquery on {parent.name}.{name}", way)
        message = f"Didn't understand relationship '{name}' in FROM part of query call. {_APPEND_R}"
        fix = did_you_mean(name, (child.relationship for child in self.schema.children(parent)))
        raise self.source.reject(at, message, INVALID_TYPE, fix)


class Names:
    """The names that one SELECT can use: its object's fields, its parents' fields, and its aliases."""

    def __init__(self, context: Context, sobject: SObjectType) -> None:
        self.context = context
        self.sobject = sobject
        self._aliases: dict[str, list[str]] = {}

    def add_alias(self, alias: str, parent: exp.Expr | None = None) -> None:
        """Add an alias for the object itself, or for one of its parents."""
        self._aliases[alias.lower()] = [] if parent is None else self._parts(parent)
        if parent is not None:
            self.relationship(parent)

    def path(self, node: exp.Expr, *, is_selected: bool = False) -> Path:
        context, at = self.context, offset_of(node)
        *relationships, name = self._parts(node)
        objects, lookups = self._walk(relationships, at, is_selected)
        field = objects[-1].field(name, context.options.package)
        if field is None and self._may_lack(objects[-1], name):
            raise context.source.unsupported(at, f"The field {objects[-1].name}.{name}")
        if field is None:
            raise no_such_column(
                context.source, at, name, objects[-1], did_you_mean(name, objects[-1].by_name)
            )
        context.use(objects[-1], field, at, is_selected)
        return Path(objects, lookups, field)

    def relationship(self, node: exp.Expr) -> Path:
        """The path of the lookup behind a relationship name."""
        objects, lookups = self._walk(self._parts(node), offset_of(node), is_selected=True)
        return Path(objects[:-1], lookups[:-1], lookups[-1])

    def unqualified(self, node: exp.Expr) -> str:
        """A name without the alias or object name before it."""
        return ".".join(self._parts(node))

    def _parts(self, node: exp.Expr) -> list[str]:
        first, *rest = parts = node.name.split(".")
        if rest and first.lower() in self._aliases:
            return self._aliases[first.lower()] + rest
        return rest if rest and self._is_its_own_name(first) else parts

    def _is_its_own_name(self, name: str) -> bool:
        meanings = spellings(name, self.context.options.package, self.context.schema.namespace)
        return self.sobject.name.lower() in meanings and not self.sobject.parent(name)

    def _walk(
        self, relationships: list[str], at: int, is_selected: bool
    ) -> tuple[tuple[SObjectType, ...], tuple[Field, ...]]:
        context = self.context
        if len(relationships) > MAX_PARENT_LEVELS:
            message = f"cannot query foreign key relationships more than {MAX_PARENT_LEVELS} levels away"
            raise context.source.reject(at, f"{message} from the root SObject")
        objects, lookups = [self.sobject], []
        for name in relationships:
            lookup = self._lookup(objects[-1], name, at)
            context.use(objects[-1], lookup, at, is_selected)
            lookups.append(lookup)
            objects.append(
                _name_object(lookup) if lookup.polymorphic else context.sobject(lookup.reference_to[0], at)
            )
            context.use(objects[-1], None, at, is_selected)
            context.relationships.add((self.sobject.name, *(each.name for each in lookups)))
        if len(context.relationships) > MAX_PARENT_RELATIONSHIPS:
            message = f"A query can have at most {MAX_PARENT_RELATIONSHIPS} child-to-parent relationships"
            raise context.source.reject(at, message, "QUERY_TOO_COMPLICATED")
        return tuple(objects), tuple(lookups)

    def _may_lack(self, sobject: SObjectType, name: str) -> bool:
        """Whether a real org may have a field or a parent of this name. A child relationship is neither."""
        is_member = not sobject.modelled or unmodelled.has_member(sobject, name)
        return is_member and not self.context.schema.child(sobject, name)

    def _lookup(self, sobject: SObjectType, name: str, at: int) -> Field:
        lookup = sobject.parent(name, self.context.options.package)
        if lookup and lookup.reference_to:
            return lookup
        if lookup or self._may_lack(sobject, name):
            raise self.context.source.unsupported(at, f"A path through {sobject.name}.{name}")
        message = f"Didn't understand relationship '{name}' in field path. {_APPEND_R}"
        fix = did_you_mean(name, (known.relationship for known in sobject.lookups))
        raise self.context.source.reject(at, message, INVALID_FIELD, fix)
