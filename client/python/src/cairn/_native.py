"""Loads libcairn-client, and converts what crosses into it."""
import ctypes
import os
import threading
import weakref
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Optional, Union

import msgpack
import numpy as np
import numpy.typing as npt

from . import _structs as c

Map = dict[str, Any]
Numbers = Union[Sequence[float], npt.NDArray[Any]]
Reference = Union[int, str, "np.integer[Any]"]  # an id or a name
FilePath = Union[str, "os.PathLike[str]"]

# The result, then the arguments.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "code_name": (c_char_p, c_int),
    "state_name": (c_char_p, c_int),
    "connect": (c_void_p, POINTER(c.Options)),
    "open": (c_void_p, c_char_p, POINTER(c.Options)),
    "destroy": (None, c_void_p),
    "set_ca_file": (c_int, c_void_p, c_char_p),
    "set_token": (c_int, c_void_p, c_char_p),
    "set_focus": (c_int, c_void_p, POINTER(c.Focus), POINTER(c_uint64)),
    "poll": (c_int, c_void_p),
    "wait": (c_int, c_void_p, c_double),
    "wait_ready": (c_int, c_void_p, c_double),
    "get_info": (POINTER(c.Info), c_void_p),
    "sample": (POINTER(c.Frame), c_void_p),
    "next_state": (POINTER(c.Frame), c_void_p),
    "set_interpolation": (None, c_void_p, c_int),
    "send": (c_int, c_void_p, c.Value, POINTER(c_uint64)),
    "set_epoch_stamping": (None, c_void_p, c_bool),
    "next_reply": (POINTER(c.Reply), c_void_p),
    "wait_reply": (POINTER(c.Reply), c_void_p, c_uint64, c_double),
    "cast_shown": (c_int, c_void_p, POINTER(c.Cast), POINTER(POINTER(c.Hit))),
    "set_input": (c_int, c_void_p, POINTER(c.Input)),
    "get_play": (POINTER(c.Play), c_void_p),
    "next_event": (POINTER(c.Event), c_void_p),
    "next_shown_event": (POINTER(c.Event), c_void_p),
    "split_event_queues": (None, c_void_p),
    "finish_recording": (c_int, c_void_p),
    "set_playback_paused": (c_int, c_void_p, c_bool),
    "set_playback_speed": (c_int, c_void_p, c_double),
    "seek": (c_int, c_void_p, c_double),
}


def _load() -> ctypes.CDLL:
    path = os.environ.get("CAIRN_LIBRARY") or str(Path(__file__).with_name("libcairn-client.so"))
    try:
        library = ctypes.CDLL(path)
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(library, "cairn_client_" + name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as cause:
        raise ImportError(f"cannot load libcairn-client: {cause}. `pip install ./client/python` "
                          "builds it, or CAIRN_LIBRARY may name its file") from None
    return library


lib = _load()


class Error(Exception):
    """A refusal or a failure. `code` is a stable word, such as "not_found"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class Handle:
    """Owns a cairn_client. `with` lends its address to one thread at a time."""

    def __init__(self, address: Optional[int]) -> None:
        if not address:
            raise MemoryError
        self._address = address
        self._lock = threading.RLock()
        self._destroy = weakref.finalize(self, self._free, address, self._lock)

    @staticmethod
    def _free(address: int, lock: threading.RLock) -> None:
        with lock:
            lib.cairn_client_destroy(address)

    def __enter__(self) -> int:
        self._lock.acquire()
        if not self._destroy.alive:
            self._lock.release()
            raise Error("closed", "the client is closed")
        return self._address

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def close(self) -> None:
        self._destroy()


def version() -> str:
    """The library's release, such as "0.1.0"."""
    return decode(lib.cairn_client_version())


def code_name(code: int) -> str:
    return decode(lib.cairn_client_code_name(code))


def state_name(state: int) -> str:
    return decode(lib.cairn_client_state_name(state))


def decode(text: Optional[bytes]) -> str:
    return (text or b"").decode(errors="replace")


def encode(text: Optional[FilePath], what: str) -> Optional[bytes]:
    """C would cut the text short at a NUL, and so take it for another."""
    if text is None:
        return None
    encoded = os.fspath(text).encode(errors="surrogateescape")
    if b"\0" in encoded:
        raise Error("bad_request", f"{what}: it cannot hold a NUL")
    return encoded


def unsigned(number: Any, what: str, bits: int = 64) -> int:
    """ctypes would wrap a number that does not fit."""
    if not (0 <= number < 1 << bits and number == int(number)):
        raise Error("bad_request", f"{what}: must be a whole number of {bits} bits, not {number}")
    return int(number)


def choose(word: str, choices: Sequence[str], what: str) -> int:
    if word not in choices:
        raise Error("bad_request", f"{what}: must be one of {', '.join(choices)}, not {word!r}")
    return choices.index(word)


def fill(array: Any, numbers: Numbers, what: str) -> None:
    if len(numbers) != len(array):
        raise Error("bad_request", f"{what}: must be {len(array)} numbers, not {len(numbers)}")
    array[:] = [float(number) for number in numbers]


def _to_plain(value: object) -> object:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"a command cannot hold {value!r:.60}")


def pack(value: object, single_floats: bool) -> bytes:
    packed: bytes = msgpack.packb(value, default=_to_plain, use_single_float=single_floats)
    return packed


def unpack(value: c.Value) -> Map:
    """The library has checked the value's size and depth."""
    if not value.size:
        return {}
    unpacked: Map = msgpack.unpackb(ctypes.string_at(value.data, value.size),
                                    strict_map_key=False, unicode_errors="replace")
    return unpacked
