"""A request, a reply, and a group of routes."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from werkzeug.datastructures import Headers

from sfsim.api.errors import ApiError, bad_json, not_found
from sfsim.api.service import Service
from sfsim.api.wire import read_json, write_json
from sfsim.database.access.permissions import Permission, RunningUser
from sfsim.database.database import Database
from sfsim.database.transaction import Transaction
from sfsim.errors import Unsupported
from sfsim.limits.table import LATEST_RELEASE
from sfsim.schema import unmodelled
from sfsim.schema.objects import SObjectType

REST = "/services/data/v<version:version>"
JSON = "application/json;charset=UTF-8"
BODY_MAX = 50_000_000


@dataclass
class Reply:
    """`data` is sent unchanged if it is bytes, and otherwise as JSON. None gives an empty body."""

    data: object = None
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    content_type: str = JSON

    @property
    def body(self) -> bytes:
        return (
            b"" if self.data is None else self.data if isinstance(self.data, bytes) else write_json(self.data)
        )


@dataclass
class Call:
    service: Service
    method: str
    target: str  # the path and the query string, as sent
    headers: Headers
    origin: str  # where the client reached the org, such as https://127.0.0.1:8443
    dispatch: Callable[["Call"], Reply]  # answers a request within this one, as its user
    body: bytes = b""
    version: str = f"{LATEST_RELEASE}.0"
    user_id: str = ""
    shared: Transaction | None = None  # that of the composite request which this is part of

    @property
    def db(self) -> Database:
        return self.service.db

    @property
    def user(self) -> RunningUser:
        return self.db.user(self.user_id)

    @property
    def base(self) -> str:
        return f"/services/data/v{self.version}"

    @cached_property
    def args(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    def all_args(self, name: str) -> list[str]:
        """The values of an argument that may be given several times."""
        return [value for key, value in parse_qsl(self.target.partition("?")[2]) if key == name]

    def flag(self, name: str) -> bool:
        return self.args.get(name, "").lower() == "true"

    def required(self, name: str) -> str:
        if name not in self.args:
            raise ApiError("MISSING_ARGUMENT", f"The parameter {name} must be specified")
        return self.args[name]

    def json(self) -> dict[str, Any]:
        return json_object(read_json(self.body))

    def transaction(self) -> AbstractContextManager[Transaction]:
        return nullcontext(self.shared) if self.shared else Transaction(self.db, self.user_id).running()

    def sobject(self, name: str) -> SObjectType:
        """The object of this name. One that the user may not read is reported as not existing."""
        sobject = self.db.schema.get(name)
        if sobject is None and unmodelled.has_object(self.db.schema, name):
            raise Unsupported(f"the object {name} is valid, but this org has no schema for it")
        if sobject is None or not self.user.may(Permission.READ, sobject):
            raise not_found()
        sobject.require_modelled("serve")
        return sobject


def json_object(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise bad_json("Expected a JSON object")
    return value


def json_list(holder: Mapping[str, object], key: str) -> list[Any]:
    value = holder.get(key)
    if not isinstance(value, list):
        raise bad_json(f"Expected a JSON array for {key}")
    return value


def json_flag(holder: Mapping[str, object], key: str) -> bool:
    value = str(holder.get(key) or False).lower()
    if value not in ("true", "false"):
        raise bad_json(f"Expected true or false for {key}")
    return value == "true"


def rest_refusal(error: ApiError) -> Reply:
    return Reply(error.entries, error.status)


Handler = TypeVar("Handler", bound=Callable[..., object])


@dataclass(eq=False)
class Routes:
    """A handler takes the Call and the path's variables. It gives a Reply, or the data of a 200."""

    prefix: str = REST
    refusal: Callable[[ApiError], Reply] = rest_refusal
    needs_token: bool = True  # In Authorization or X-SFDC-Session. If False, the handler does its own check.
    body_max: int = BODY_MAX
    handlers: list[tuple[str, str, Callable[..., object]]] = field(default_factory=list)

    def on(self, methods: str, *paths: str) -> Callable[[Handler], Handler]:
        """As in `@routes.on("GET POST", "/sobjects/<name>")`. Paths are Werkzeug's, with no final slash."""

        def register(handler: Handler) -> Handler:
            self.handlers += [(methods, self.prefix + path, handler) for path in paths]
            return handler

        return register
