"""What a user's read access depends on, so that it can be cached and refreshed only where it changes.

This mirrors `sfsim.database.access.sharing`: whatever that module reads must be listed here.
"""

from collections.abc import Iterator
from functools import lru_cache

from sfsim.database.access.sharing import visible_to
from sfsim.database.access.sharing_rules import ACCOUNT_CHILDREN
from sfsim.database.query.changes import Changes
from sfsim.database.query.reading import VisibleRows
from sfsim.errors import InputError, Unsupported
from sfsim.schema.catalog import Schema
from sfsim.schema.features import CURRENCY
from sfsim.schema.fields import Field
from sfsim.schema.objects import ObjectKind, SharingModel, SObjectType
from sfsim.schema.rule_fields import field_path
from sfsim.schema.rules import RuleKind
from sfsim.schema.shares import share_names
from sfsim.store.states import ORG
from sfsim.store.store import Area

_AREAS = (Area.LIVE, Area.RECYCLE_BIN)
_FIELDS = ("OwnerId", "IsPrivate", "AccountId", "ContactId", CURRENCY)


class SharingInputs:
    """The inputs for one object of which the user cannot see every row."""

    def __init__(self, visible: VisibleRows, sobject: SObjectType, behind: tuple[str, ...] = ()) -> None:
        """`behind` names the objects whose access depends on this one's, to detect circles."""
        self._visible = visible
        self._sobject = sobject
        schema = visible.store.schema
        is_own_parent = sobject.name in behind
        self._parents = [
            (lookup.name, SharingInputs(visible, parent, (*behind, sobject.name)))
            for lookup in ([] if is_own_parent else _controlling_lookups(sobject))
            for parent in self._targets(lookup)
            if visible_to(visible.store, visible.user, parent)
        ]
        # Access to a child gives access to its account, and an account's shares reach its children.
        children = [schema[name] for name in ACCOUNT_CHILDREN] if sobject.name == "Account" else []
        self._children = [child for child in children if not _is_controlled(child)]
        self._has_account = sobject.name in ACCOUNT_CHILDREN and not _is_controlled(sobject)
        self._objects = [sobject, *self._children, *([schema["Account"]] if self._has_account else [])]
        self.are_known: bool = (
            sobject.kind is ObjectKind.DATA
            and not is_own_parent
            and all(_criteria_fields(schema, each.name) is not None for each in self._objects)
            and all(parent.are_known for _, parent in self._parents)
        )

    def definition(self) -> object:
        """Return a value whose change invalidates all the cached access."""
        # A change of groups or roles makes a new RunningUser.
        store, user = self._visible.store, self._visible.user
        parents = [(parent._sobject.name, parent.definition()) for _, parent in self._parents]
        criteria = [
            field for each in self._objects for field in _criteria_fields(store.schema, each.name) or ()
        ]
        named = ["Organization", "CurrencyType", *(name for field in criteria for name in field.reference_to)]
        of_criteria = criteria and (self._visible.today, [store.table(name).version for name in named])
        return user, store.state(ORG)["settings"], parents, of_criteria

    def stale(self, changes: Changes) -> set[str]:
        """The Ids of the rows to which the user's access may have changed."""
        name = self._sobject.name
        ids = changes.ids(name, self._fields(self._sobject)) | _reshared(changes, self._sobject)
        for lookup, parent in self._parents:
            ids |= changes.children(name, lookup, parent.stale(changes))
        if self._has_account:
            account = self._visible.store.schema["Account"]
            accounts = changes.ids(account.name, self._fields(account)) | _reshared(changes, account)
            ids |= changes.children(name, "AccountId", accounts)
        for child in self._children:
            ids |= changes.values(child.name, "AccountId", self._fields(child))
            ids |= changes.present_values(child.name, "AccountId", _reshared(changes, child))
        return ids

    def _fields(self, sobject: SObjectType) -> set[str]:
        criteria = _criteria_fields(self._visible.store.schema, sobject.name) or ()
        return {*_FIELDS, *(field.name for field in (*_controlling_lookups(sobject), *criteria))}

    def _targets(self, lookup: Field) -> Iterator[SObjectType]:
        """An activity can be about a thousand objects, of which only those with rows matter."""
        store = self._visible.store
        if not lookup.polymorphic:
            return filter(None, map(store.schema.get, lookup.reference_to))
        with_rows = {each.name: each for area in _AREAS for each, _ in store.objects_with_rows(area)}
        return (each for each in with_rows.values() if store.schema.points_at(lookup, each))


def _is_controlled(sobject: SObjectType) -> bool:
    return sobject.sharing is SharingModel.CONTROLLED_BY_PARENT


def _controlling_lookups(sobject: SObjectType) -> list[Field]:
    if not _is_controlled(sobject):
        return []
    masters = [lookup for lookup in sobject.lookups if lookup.master_detail]
    return masters or [each for each in sobject.lookups if each.name in (sobject.sharing_parent, "WhoId")]


def _reshared(changes: Changes, sobject: SObjectType) -> set[str]:
    """The Ids of the records whose share rows have changed."""
    share, record_field, _ = share_names(sobject)
    return set() if _is_controlled(sobject) else changes.values(share, record_field)


@lru_cache(maxsize=1_024)
def _criteria_fields(schema: Schema, name: str) -> tuple[Field, ...] | None:
    """Return the fields that the object's sharing rules test, or None if they read other records too."""
    sobject = schema[name]
    rules = [rule.metadata for rule in sobject.definitions(RuleKind.SHARING_RULE)]
    items = [item for rule in rules for item in rule.get("criteriaItems", ())]
    texts = [item[key] for item in items for key in ("field", "valueField") if item.get(key)]
    try:
        paths = [field_path(schema, sobject, text) for text in texts]
        fields = tuple(path.field for path in paths)
    except (InputError, Unsupported):  # The rule itself reports this, if a record needs it.
        return None
    reads_others = any(path.lookup for path in paths) or any(rule.get("formula") for rule in rules)
    return (
        None if reads_others or any(each.to_any_object or not each.is_stored for each in fields) else fields
    )
