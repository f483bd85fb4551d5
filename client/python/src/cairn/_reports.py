"""What the library reports, copied out of its structs. cairn/client.h explains each field."""
import ctypes
from dataclasses import dataclass, fields
from typing import Any, Optional

import numpy as np
import numpy.typing as npt

from . import _structs as c
from ._native import Error, Map, code_name, decode, state_name, unpack

EVENT_LOST = 1 << 30


@dataclass(frozen=True)
class Info:
    """The state of a connection, or of a recording that is played."""
    state: str  # connecting, connected, reconnecting, refused, failed or playing
    code: str  # why it is not connected, or "ok"
    reason: str
    source: str
    retry_in: float
    attempts: int
    reconnects: int
    restarts: int
    can_command: bool
    client_id: int
    player: str
    avatar: int
    tick_rate: float
    send_rate: float
    welcome: Map
    epoch: int
    tick: int
    silence: float
    bytes_received: int
    states_received: int
    bytes_per_second: float
    round_trip: float
    delay: float
    jitter: float
    buffered: float
    held_frames: int
    cuts: int
    stalls: int
    dropped_seconds: float
    position: float
    duration: float
    speed: float
    playback_paused: bool
    truncated: bool
    recording: bool
    recorded_bytes: int


@dataclass(frozen=True, eq=False)
class Play:
    """The body that a player's inputs move."""
    body: int  # 0 while there is none
    predicted: bool
    server_position: npt.NDArray[np.float64]
    server_rotation: npt.NDArray[np.float32]
    velocity: npt.NDArray[np.float64]
    ground: int
    inputs: int
    late_inputs: int
    input_latency: float
    buffered: float
    corrections: int
    correction: float
    largest_correction: float


@dataclass(frozen=True)
class Reply:
    """The answer to one command. It has an error or a result."""
    request: int
    tick: int
    error: Optional[Error]
    result: Map


def _copy(value: object) -> Any:
    if isinstance(value, c.Value):
        return unpack(value)
    if isinstance(value, ctypes.Array):
        return np.array(value)
    return decode(value) if isinstance(value, bytes) else value


def copy_info(info: c.Info) -> Info:
    values = {field.name: _copy(getattr(info, field.name)) for field in fields(Info)}
    values.update(state=state_name(info.state), code=code_name(info.code))
    return Info(**values)


def copy_play(play: c.Play) -> Play:
    return Play(*(_copy(getattr(play, field.name)) for field in fields(Play)))


def copy_reply(reply: c.Reply) -> Reply:
    error = None
    if reply.code:
        code = unpack(reply.encoded).get("code") or code_name(reply.code)
        error = Error(code, decode(reply.message))
    return Reply(reply.request, reply.tick, error, unpack(reply.result))


def copy_event(event: c.Event) -> Map:
    keys = unpack(event.encoded)
    if event.type == EVENT_LOST:
        keys = {"type": "lost", "lost": event.lost_count}
    return {**keys, "tick": event.tick, "time": event.time}


def copy_hit(hit: c.Hit) -> Map:
    return {"hit": True, "body": hit.body, "point": list(hit.point), "normal": list(hit.normal),
            "distance": hit.distance}
