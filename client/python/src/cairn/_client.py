"""A connection to a server, or a recording that is played."""
import math
import time
from collections.abc import Callable, Iterable, Iterator
from ctypes import POINTER, c_char_p, c_uint64, c_void_p, cast, pointer, sizeof
from dataclasses import dataclass
from typing import Any, Literal, Optional, TypeVar

from . import _structs as c
from ._commands import Commands, Keys
from ._frames import Frame, copy_frame
from ._native import (Error, FilePath, Handle, Map, Numbers, Reference, choose, code_name, encode,
                      fill, lib, pack, state_name, unsigned)
from ._reports import Info, Play, Reply, copy_event, copy_hit, copy_info, copy_play, copy_reply

T = TypeVar("T")

SLICE = 0.05  # seconds for which C may block, before Python looks at signals and other threads
BODY_TYPES = ("dynamic", "static", "kinematic")  # these three are in the order of their enums
CAST_SHAPES = ("sphere", "box", "capsule", "cylinder")
INTERPOLATIONS = ("cubic", "linear", "newest")


@dataclass(frozen=True)
class Focus:
    """The bodies within `radius` of a position or a body. With neither, of a player's avatar."""
    radius: float
    position: Optional[Numbers] = None
    body: Optional[Reference] = None


def _focus_pointer(focus: Optional[Focus]) -> Any:
    if focus is None:
        return None
    if focus.position is not None and focus.body is not None:
        raise Error("bad_request", "focus: give a position or a body, not both")
    struct = c.Focus(sizeof(c.Focus), focus.radius)
    if isinstance(focus.body, str):
        struct.body_name = encode(focus.body, "focus.body")
    elif focus.body is not None:
        struct.body = unsigned(focus.body, "focus.body")
    elif focus.position is not None:
        fill(struct.position, focus.position, "focus.position")
    else:
        struct.on_avatar = True
    return pointer(struct)


def _shape_pointer(shape: Keys) -> Any:
    struct = c.Shape(sizeof(c.Shape), 1 + choose(shape["type"], CAST_SHAPES, "shape.type"),
                     shape.get("radius", 0), shape.get("length", 0))
    fill(struct.size, shape.get("size", (0, 0, 0)), "shape.size")
    return pointer(struct)


def _slices(seconds: float) -> Iterator[float]:
    """Short waits that add up to `seconds`. There is at least one."""
    deadline = time.monotonic() + seconds
    yield min(seconds, SLICE)
    while (left := deadline - time.monotonic()) > 0:
        yield min(left, SLICE)


class Client(Commands):
    """Comes from `connect` or `open_recording`. It does its I/O only within its methods."""

    def __init__(self, handle: Handle, *, is_live: bool, single_floats: bool = False) -> None:
        self._handle = handle
        self._is_live = is_live
        self._single_floats = single_floats
        self._frame: Optional[Frame] = None
        self._pending: set[int] = set()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the connection and any recording. It may be called again."""
        self._handle.close()

    def _call(self, function: Callable[..., int], *arguments: object, fault: str = "") -> None:
        """`fault` explains a code that the connection's own state does not."""
        with self._handle as client:
            code = function(client, *arguments)
            if code:
                raise Error(code_name(code), self.info.reason or fault or "it is not possible here")

    def _drain(self, take: Callable[[int], Any], copy: Callable[[Any], T]) -> list[T]:
        with self._handle as client:
            lib.cairn_client_poll(client)
            items = []
            while item := take(client):
                items.append(copy(item.contents))
            return items

    # The connection

    @property
    def info(self) -> Info:
        with self._handle as client:
            return copy_info(lib.cairn_client_get_info(client).contents)

    def poll(self) -> str:
        """Sends, receives and reconnects, without blocking. Gives the info's `state`."""
        with self._handle as client:
            return state_name(lib.cairn_client_poll(client))

    def wait(self, seconds: float) -> str:
        """Polls for this long: use it in place of `time.sleep`. Gives the info's `state`."""
        for part in _slices(seconds):
            with self._handle as client:
                state = lib.cairn_client_wait(client, part)
        return state_name(state)

    def wait_ready(self, timeout: float = 10) -> None:
        """Waits until it is connected and has a whole state. Raises Error if it cannot be."""
        for part in _slices(timeout):
            with self._handle as client:
                code = code_name(lib.cairn_client_wait_ready(client, part))
                if code == "ok":
                    return
                if code != "timed_out" or self.info.state == "failed":
                    raise Error(code, self.info.reason)
        info = self.info
        raise Error(info.code if info.reason else "timed_out",
                    info.reason or f"{info.source} gave no whole state within {timeout} s")

    def set_token(self, token: Optional[str]) -> None:
        """For later connections. A client whose token was refused tries again."""
        self._call(lib.cairn_client_set_token, encode(token, "token"))

    def set_ca_file(self, path: FilePath) -> None:
        """Trusts the certificates in this PEM file for later connections, and no others."""
        self._call(lib.cairn_client_set_ca_file, encode(path, "ca_file"))

    def set_focus(self, focus: Optional[Focus]) -> None:
        """Also for later connections. None asks for the whole world."""
        request = c_uint64()
        self._call(lib.cairn_client_set_focus, _focus_pointer(focus), request,
                   fault="a focus needs a radius above 0, and a server that has the feature")
        self._pending.add(request.value)
        self.result(request.value)

    # Frames

    def sample(self) -> Frame:
        """Polls, and gives what to draw now."""
        with self._handle as client:
            lib.cairn_client_poll(client)
            return self._keep(lib.cairn_client_sample(client).contents)

    def next_state(self) -> Optional[Frame]:
        """In place of `sample`: the next state as it was sent, or None if there is none yet."""
        with self._handle as client:
            lib.cairn_client_poll(client)
            frame = lib.cairn_client_next_state(client)
            return self._keep(frame.contents) if frame else None

    def _keep(self, frame: c.Frame) -> Frame:
        previous, self._frame = self._frame, None  # so that an interrupt leaves no older one
        self._frame = copy_frame(frame, previous, self._is_live)
        return self._frame

    def set_interpolation(self, mode: Literal["cubic", "linear", "newest"]) -> None:
        with self._handle as client:
            lib.cairn_client_set_interpolation(client, choose(mode, INTERPOLATIONS, "mode"))

    def cast_shown(self, origin: Numbers, direction: Numbers, distance: float, *,
                   shape: Optional[Keys] = None, rotation: Numbers = (0, 0, 0, 1), ignore: int = 0,
                   mask: int = 0xffffffff, sensors: bool = False,
                   types: Iterable[str] = ()) -> Optional[Map]:
        """The nearest hit of a ray or a shape in the last frame, without the server."""
        struct = c.Cast(sizeof(c.Cast), distance=distance, ignore=unsigned(ignore, "ignore"),
                        mask=unsigned(mask, "mask", 32), sensors=sensors,
                        types=sum({1 << choose(word, BODY_TYPES, "types") for word in types}),
                        shape=_shape_pointer(shape) if shape else None)
        fill(struct.origin, origin, "origin")
        fill(struct.direction, direction, "direction")
        fill(struct.rotation, rotation, "rotation")
        hit = POINTER(c.Hit)()
        with self._handle:
            self._call(lib.cairn_client_cast_shown, struct, hit,
                       fault="a cast needs finite numbers, a direction, and sizes above 0")
            return copy_hit(hit.contents) if hit else None

    # Commands

    def command(self, command: Keys, timeout: float = math.inf) -> Map:
        """Sends any command, and waits for its result. Raises Error if it is refused. If the link
        is down, it first waits for it as `wait_ready` does."""
        if self.poll() == "reconnecting":
            self.wait_ready(min(timeout, 10))
        return self.result(self.send(command), timeout)

    def send(self, command: Keys) -> int:
        """Sends any command without waiting. Gives a request, for `result` or `replies`."""
        packed = pack(command, self._single_floats)
        request = c_uint64()
        if "type" in command or "request" in command:
            raise Error("bad_request", 'leave out "type" and "request", which the connection adds')
        value = c.Value(cast(c_char_p(packed), c_void_p), len(packed))
        self._call(lib.cairn_client_send, value, request,
                   fault="a command must be a map within the limits, and needs a server, with "
                         "fewer than 65,536 replies unread")
        self._pending.add(request.value)
        return request.value

    def result(self, request: int, timeout: float = math.inf) -> Map:
        """Waits for one reply. A link that is lost or falls silent ends the wait too."""
        for part in _slices(timeout):
            with self._handle as client:
                if request not in self._pending:
                    raise Error("bad_request", f"request {request} is unknown, or already read")
                if found := lib.cairn_client_wait_reply(client, request, part):
                    reply = self._take(found.contents)
                    if reply.error:
                        raise reply.error
                    return reply.result
        raise Error("timed_out", f"request {request} got no reply within {timeout} s")

    def replies(self) -> list[Reply]:
        """Polls, and takes the replies that have come."""
        return self._drain(lib.cairn_client_next_reply, self._take)

    def _take(self, reply: c.Reply) -> Reply:
        self._pending.discard(reply.request)
        return copy_reply(reply)

    # Events

    def events(self) -> list[Map]:
        """Polls, and takes the events that have come. The type "lost" marks a gap."""
        return self._drain(lib.cairn_client_next_event, copy_event)

    def shown_events(self) -> list[Map]:
        """The same, but only those whose time a sampled frame has reached."""
        return self._drain(lib.cairn_client_next_shown_event, copy_event)

    def split_event_queues(self) -> None:
        """Makes both `events` and `shown_events` give every event from now on."""
        with self._handle as client:
            lib.cairn_client_split_event_queues(client)

    # Playing

    def input(self, direction: Numbers, *, jump: bool = False, facing: Optional[float] = None,
              body: int = 0) -> None:
        """Holds until the next. It is sent once a tick, so keep calling `wait` or `sample`."""
        struct = c.Input(sizeof(c.Input), facing=facing or 0, has_facing=facing is not None,
                         jump=jump, body=unsigned(body, "body"))
        fill(struct.direction, direction, "direction")
        self._call(lib.cairn_client_set_input, struct,
                   fault="an input needs finite numbers, and a client that joined as a player")

    @property
    def play(self) -> Play:
        with self._handle as client:
            return copy_play(lib.cairn_client_get_play(client).contents)

    # Recordings

    def finish_recording(self) -> None:
        """Raises Error unless all of it has reached the disk."""
        self._call(lib.cairn_client_finish_recording)

    def seek(self, position: float) -> None:
        self._call(lib.cairn_client_seek, position, fault="it needs a recording, and a number")

    def set_playback_paused(self, paused: bool) -> None:
        self._call(lib.cairn_client_set_playback_paused, paused, fault="it needs a recording")

    def set_playback_speed(self, speed: float) -> None:
        self._call(lib.cairn_client_set_playback_speed, speed,
                   fault="it needs a recording, and a speed from 1/64 to 64")


def connect(server: str = "127.0.0.1:7447", *, token: Optional[str] = None,
            ca_file: Optional[FilePath] = None, world: Optional[str] = None,
            player: Optional[str] = None, predict: bool = True, focus: Optional[Focus] = None,
            budget: float = 0, rate: float = 0, states: bool = True, plain: bool = False,
            reconnect: bool = True, timeout: float = 10, max_delay: float = 0,
            memory_limit: int = 0, record: Optional[FilePath] = None, stamp_epoch: bool = False,
            single_floats: bool = False, wait: bool = True) -> Client:
    """Joins "[tls://]HOST:PORT", and waits for the first whole state. docs/python.md has the
    options, in which 0 asks for the default."""
    handle = Handle(lib.cairn_client_connect(c.Options(
        sizeof(c.Options), server=encode(server, "server"), token=encode(token, "token"),
        world=encode(world, "world"), player=encode(player, "player"), predict=predict and states,
        focus=_focus_pointer(focus), budget=budget, rate=rate, no_states=not states, plain=plain,
        no_reconnect=not reconnect, timeout=timeout, max_delay=max_delay,
        memory_limit=unsigned(memory_limit, "memory_limit"), record_path=encode(record, "record"))))
    client = Client(handle, is_live=True, single_floats=single_floats)
    try:
        with handle as address:
            lib.cairn_client_set_epoch_stamping(address, stamp_epoch)
        if ca_file is not None:
            client.set_ca_file(ca_file)
        if wait:
            client.wait_ready(timeout or 10)
    except BaseException:
        client.close()
        raise
    return client


def open_recording(path: FilePath, *, memory_limit: int = 0) -> Client:
    """Plays a file that `record` or `cairn-ctl record` made, from the first sample on."""
    options = c.Options(sizeof(c.Options), memory_limit=unsigned(memory_limit, "memory_limit"))
    client = Client(Handle(lib.cairn_client_open(encode(path, "path"), options)), is_live=False)
    client.wait_ready(0)
    return client
