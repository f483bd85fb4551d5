"""The structs of cairn/client.h. A test compares each field's place and size with the header's."""
from ctypes import (POINTER, Structure, c_bool, c_char_p, c_double, c_float, c_int, c_int32,
                    c_size_t, c_uint32, c_uint64, c_void_p)
from typing import Any

Vector = c_double * 3
Rotation = c_float * 4


def _each(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Value(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class Focus(Structure):
    _fields_ = [("struct_size", c_size_t), ("radius", c_double), ("position", Vector),
                ("body", c_uint64), ("body_name", c_char_p), ("on_avatar", c_bool)]


class Options(Structure):
    _fields_ = [("struct_size", c_size_t), *_each(c_char_p, "server token"),
                *_each(c_double, "rate timeout"), ("memory_limit", c_size_t),
                ("record_path", c_char_p), *_each(c_void_p, "loop notify clock user"),
                *_each(c_bool, "no_reconnect plain no_states"), ("player", c_char_p),
                ("max_delay", c_double), ("predict", c_bool), ("focus", POINTER(Focus)),
                ("budget", c_double), ("world", c_char_p)]


class Info(Structure):
    _fields_ = [*_each(c_int, "state code"), *_each(c_char_p, "reason source"),
                ("retry_in", c_double), *_each(c_uint32, "attempts reconnects restarts"),
                ("can_command", c_bool), ("client_id", c_uint64),
                *_each(c_double, "tick_rate send_rate"), ("welcome", Value),
                *_each(c_uint64, "epoch tick"), ("silence", c_double),
                *_each(c_uint64, "bytes_received states_received"),
                *_each(c_double, "bytes_per_second round_trip delay jitter buffered"),
                *_each(c_uint64, "held_frames cuts stalls"),
                *_each(c_double, "dropped_seconds position duration speed"),
                *_each(c_bool, "playback_paused truncated recording"),
                ("recorded_bytes", c_uint64), *_each(c_char_p, "json_error player"),
                ("avatar", c_uint64)]


class Definition(Structure):
    _fields_ = [("name", c_char_p), ("type", c_int), ("color", c_int32), ("sensor", c_bool),
                ("shape", c_void_p), *_each(Value, "data encoded")]


class Body(Structure):
    _fields_ = [("id", c_uint64), ("position", Vector), ("rotation", Rotation),
                ("definition", c_size_t), *_each(c_bool, "asleep changed teleported")]


class Frame(Structure):
    _fields_ = [*_each(c_double, "wall time"), *_each(c_uint64, "tick epoch"),
                ("bodies", c_void_p), *_each(c_size_t, "body_count awake_count asleep_count"),
                ("roster", c_uint64), *_each(c_bool, "ready paused held cut")]


class Hit(Structure):
    _fields_ = [("body", c_uint64), *_each(Vector, "point normal"), ("distance", c_double)]


class Reply(Structure):
    _fields_ = [*_each(c_uint64, "request tick"), ("code", c_int), ("message", c_char_p),
                *_each(Value, "result encoded")]


class Shape(Structure):
    _fields_ = [("struct_size", c_size_t), ("type", c_int), *_each(c_double, "radius length"),
                ("size", Vector), ("vertices", c_void_p), ("vertex_count", c_size_t),
                ("triangles", c_void_p), ("triangle_count", c_size_t), ("children", c_void_p),
                ("child_count", c_size_t), ("hash", c_uint64), ("reach", c_double),
                ("heightfield", c_void_p)]


class Cast(Structure):
    _fields_ = [("struct_size", c_size_t), *_each(Vector, "origin direction"),
                ("distance", c_double), ("shape", POINTER(Shape)), ("rotation", Rotation),
                ("ignore", c_uint64), ("mask", c_uint32), ("sensors", c_bool),
                ("types", c_uint32)]


class Input(Structure):
    _fields_ = [("struct_size", c_size_t), ("direction", Vector), ("facing", c_double),
                ("body", c_uint64), *_each(c_bool, "has_facing jump")]


class Play(Structure):
    _fields_ = [("body", c_uint64), ("predicted", c_bool), ("server_position", Vector),
                ("server_rotation", Rotation), ("velocity", Vector),
                *_each(c_uint64, "ground inputs late_inputs"),
                *_each(c_double, "input_latency buffered"), ("corrections", c_uint64),
                *_each(c_double, "correction largest_correction")]


class Event(Structure):
    _fields_ = [("type", c_int), ("tick", c_uint64), ("time", c_double),
                *_each(c_uint64, "body other joint"), *_each(Vector, "point normal"),
                ("impulse", c_double), ("lost_count", c_uint64), ("encoded", Value)]
