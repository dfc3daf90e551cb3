"""Hides one package's namespace, so that the org's objects match those of a model that has none."""

import json
import re
from copy import copy
from typing import Any

import requests
from simple_salesforce.api import Salesforce

from sfsim.errors import InputError

_WORD = re.compile(r"\w+")
_FROM = re.compile(r"\bFROM (\w+)")
_DESCRIBE = re.compile(r"(?<=/sobjects/)\w+(?=/describe)")


def unprefixed_client(client: Salesforce, namespace: str) -> Salesforce:
    """For GET requests. It learns which names have the prefix from the describes that pass through it."""
    renamed = copy(client)
    renamed.session = _Unprefixing(client.session, namespace)
    return renamed


class _Unprefixing(requests.Session):
    def __init__(self, session: requests.Session, namespace: str) -> None:
        super().__init__()
        self._session = session
        self._prefix = re.compile(rf"\b{namespace}__(?=\w+__[A-Za-z])", re.IGNORECASE)
        self._objects: dict[str, str] = {}  # The org's names, by their unprefixed names.
        self._fields: dict[str, dict[str, str]] = {}

    def get(self, url: str | bytes, *_: Any, **options: Any) -> requests.Response:
        path, params = str(url), dict(options["params"])
        if "q" in params:
            params["q"] = self._query(params["q"])
        theirs = _DESCRIBE.sub(lambda name: self._objects.get(name[0], name[0]), path)
        response = self._session.get(theirs, params=params, headers=options["headers"])
        if response.ok and (described := _DESCRIBE.search(path)):
            self._fields[described[0]] = self._names(response, "fields")
        elif response.ok and path.endswith("/sobjects"):
            self._objects = self._names(response, "sobjects")
        response._content = self._without_prefix(response.content)
        return response

    def _without_prefix(self, content: bytes) -> bytes:
        """A static resource need not be text."""
        return self._prefix.sub("", content.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def _names(self, response: requests.Response, key: str) -> dict[str, str]:
        names: dict[str, str] = {}
        for name in (each["name"] for each in json.loads(response.content)[key]):
            if (other := names.setdefault(self._prefix.sub("", name), name)) != name:
                fix = "give the model the package's namespace, and its objects and fields the prefix"
                raise InputError(
                    f"the org has both {name} and {other}, which a model cannot tell apart", fix=fix
                )
        return names

    def _query(self, soql: str) -> str:
        if not (source := _FROM.search(soql)):
            return soql
        names = self._fields.get(source[1], self._objects)  # a query of metadata names objects in its filter

        def theirs(word: re.Match[str]) -> str:
            return (self._objects if word.start() == source.start(1) else names).get(word[0], word[0])

        return _WORD.sub(theirs, soql)
