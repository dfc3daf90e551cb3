"""Another org's answers in a file, to be replayed without it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from sfsim.decoding import invalid_json, unicode_text
from sfsim.errors import InputError
from sfsim.remote.parity.answers import Answer
from sfsim.remote.parity.parity_org import OrgFacts
from sfsim.remote.parity.probes import Probe
from sfsim.remote.parity.running import Ask
from sfsim.remote.pull.org_reader import Show

_AGAIN = "run `sfsim parity record` again"


class _Entry(BaseModel):
    fingerprint: str
    answer: Answer


class Recording(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1]
    org: OrgFacts
    probes: dict[str, _Entry]

    @classmethod
    def of(cls, probes: Sequence[Probe], ask: Ask, facts: OrgFacts, show: Show) -> "Recording":
        entries = {}
        for done, probe in enumerate(probes):
            show(probe.name, done, len(probes))
            entries[probe.name] = _Entry(fingerprint=probe.fingerprint, answer=ask(probe))
        return cls(format=1, org=facts, probes=entries)

    @classmethod
    def read(cls, file: Path) -> "Recording":
        try:
            return cls.model_validate(json.loads(unicode_text(file, file.read_bytes())))
        except OSError as error:
            raise InputError(f"cannot read this file: {error.strerror}", file=file) from None
        except json.JSONDecodeError as error:
            raise invalid_json(file, error, _AGAIN) from None
        except ValidationError as error:
            first = error.errors()[0]
            problem = ": ".join([*map(str, first["loc"]), first["msg"]])
            raise InputError(f"this is not a recording: {problem}", file=file, fix=_AGAIN) from None
        except (RecursionError, ValueError):
            cause = "this is not a recording: it is nested too deeply, or holds too long a number"
            raise InputError(cause, file=file, fix=_AGAIN) from None

    def text(self) -> str:
        return self.model_dump_json(indent=2, exclude_none=True) + "\n"

    def answer(self, probe: Probe) -> Answer:
        if not (entry := self.probes.get(probe.name)):
            return Answer(obstacle=f"the recording lacks this probe; {_AGAIN}")
        if entry.fingerprint != probe.fingerprint:
            return Answer(obstacle=f"the probe has changed since the recording; {_AGAIN}")
        return entry.answer

    @property
    def obstacles(self) -> dict[str, str]:
        return {name: entry.answer.obstacle for name, entry in self.probes.items() if entry.answer.obstacle}
