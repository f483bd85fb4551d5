"""The world at one moment, as numpy arrays."""
import ctypes
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Optional

import numpy as np
import numpy.typing as npt

from . import _structs as c
from ._native import Map, Reference, unpack

BODY = np.dtype(c.Body)


@dataclass(frozen=True, eq=False)
class Body:
    """One row of a frame."""
    id: int
    name: Optional[str]
    position: npt.NDArray[np.float64]
    rotation: npt.NDArray[np.float32]
    asleep: bool
    definition: Map = field(repr=False)


class Roster:
    """Which bodies there are. Frames share one until a body comes, goes or is redefined."""

    def __init__(self, rows: npt.NDArray[np.void], previous: Optional["Roster"]) -> None:
        ids = rows["id"].tolist()
        known = previous.by_address if previous else {}
        self.by_address: dict[tuple[int, int], Map] = {
            key: known.get(key) or unpack(c.Definition.from_address(key[1]).encoded)
            for key in zip(ids, rows["definition"].tolist())}
        self.definitions = tuple(self.by_address.values())
        self.names = tuple(definition.get("name") for definition in self.definitions)
        self.rows: dict[Reference, int] = {
            key: row for keys in (ids, self.names) for row, key in enumerate(keys) if key}


@dataclass(frozen=True, eq=False)
class Frame:
    """Row i of each array is one body, in no fixed order. Later samples leave a frame as it is."""
    time: float  # live, it never runs backwards within an epoch
    tick: int
    epoch: int
    roster: int  # changes whenever the bodies' number, order or definitions do
    ready: bool  # false until the first state has come
    paused: bool
    held: bool  # it waits for a state that is late
    cut: bool  # it does not follow smoothly from the previous frame
    ids: npt.NDArray[np.uint64] = field(repr=False)
    positions: npt.NDArray[np.float64] = field(repr=False)  # n by 3
    rotations: npt.NDArray[np.float32] = field(repr=False)  # n by 4
    asleep: npt.NDArray[np.bool_] = field(repr=False)
    changed: npt.NDArray[np.bool_] = field(repr=False)  # since the previous frame, as is the next
    teleported: npt.NDArray[np.bool_] = field(repr=False)
    _roster: Roster = field(repr=False)

    @property
    def names(self) -> tuple[Optional[str], ...]:
        return self._roster.names

    @property
    def definitions(self) -> tuple[Map, ...]:
        """Shape, type, colour, data and so on. Frames share these maps, so do not change them."""
        return self._roster.definitions

    def row(self, body: Reference) -> int:
        """Of the body with this id or name. Raises KeyError if there is none."""
        return self._roster.rows[body]

    def __contains__(self, body: Reference) -> bool:
        return body in self._roster.rows

    def __getitem__(self, body: Reference) -> Body:
        return self._body_at(self.row(body))

    def __iter__(self) -> Iterator[Body]:
        return map(self._body_at, range(len(self)))

    def __len__(self) -> int:
        return len(self.ids)

    def __bool__(self) -> bool:
        return True  # or an empty world would look like the end of a recording

    def _body_at(self, row: int) -> Body:
        return Body(int(self.ids[row]), self.names[row], self.positions[row], self.rotations[row],
                    bool(self.asleep[row]), self.definitions[row])


def copy_frame(frame: c.Frame, previous: Optional[Frame], is_live: bool) -> Frame:
    """`previous` must be the last frame that the library gave. Live, new definitions were made
    while it held the old ones, so an equal address means the same one. A recording makes them
    within a sample, and may use an address again."""
    copied = ctypes.string_at(frame.bodies, frame.body_count * BODY.itemsize)
    rows: npt.NDArray[np.void] = np.frombuffer(copied, BODY)
    if previous and previous.roster == frame.roster:
        roster = previous._roster
    else:
        roster = Roster(rows, previous._roster if previous and is_live else None)
    columns = ("id", "position", "rotation", "asleep", "changed", "teleported")
    ids, positions, rotations, asleep, changed, teleported = (rows[key].copy() for key in columns)
    return Frame(frame.time, frame.tick, frame.epoch, frame.roster, frame.ready, frame.paused,
                 frame.held, frame.cut, ids, positions, rotations, asleep, changed, teleported,
                 roster)


def heights(shape: Mapping[str, Any]) -> npt.NDArray[np.float64]:
    """The y of a height field's points. Item [k, i] lies at x = i * cell and z = k * cell."""
    grid = shape.get("heightfield", shape)
    if "heights" in grid:
        return np.array(grid["heights"], np.float64)
    if "samples" not in grid:
        raise ValueError(f"this {shape.get('type')} is not a height field")
    samples = np.frombuffer(grid["samples"], "<u2").reshape(-1, grid["columns"])
    return np.asarray(grid.get("base", 0) + samples * float(grid["height"]) / 65535, np.float64)
