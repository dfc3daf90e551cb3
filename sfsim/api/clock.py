"""/sfsim/clock, which is sfsim's own: reading, pausing, speeding up and advancing the org's clock."""

from decimal import Decimal
from typing import Any

from sfsim.api.errors import ApiError
from sfsim.api.routing import Call, Routes
from sfsim.clock import duration_ms
from sfsim.errors import InputError

routes = Routes("/sfsim/clock")


@routes.on("GET", "")
def read(call: Call) -> dict[str, Any]:
    pace = call.service.pace
    return {
        "now": call.db.clock.now,
        "speed": pace.speed or 0,
        "stoppedBy": pace.obstacle and str(pace.obstacle),
    }


@routes.on("POST", "")
def change(call: Call) -> dict[str, Any]:
    if not call.user.modifies_all_data:
        raise ApiError("INSUFFICIENT_ACCESS", "Only an administrator may change the clock", 403)
    body, pace = call.json(), call.service.pace
    if not body or body.keys() - {"speed", "advance"} or type(body.get("speed", 0)) not in (int, Decimal):
        raise InputError("this is no change to the clock", fix='send {"speed": 60} or {"advance": "2h"}')
    length_ms = duration_ms(str(body.get("advance", "0s")))
    if "speed" in body:
        if pace.speed is None:
            raise InputError("only a served org's clock has a speed", fix="advance it")
        pace.set_speed(float(Decimal(body["speed"])))
    if length_ms:
        pace.advance(length_ms)
    call.db.snapshot()  # so that the time is kept even if nothing fell due
    return read(call)
