"""A method for each command. The server checks the keys, and docs/commands.md lists them."""
import abc
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Optional, Union

import numpy as np
import numpy.typing as npt

from ._native import Map, Numbers, Reference

Keys = Mapping[str, Any]
References = Union[Sequence[Reference], npt.NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Observation:
    """A row for each body or joint, in the order asked. One that is gone has NaN."""
    positions: npt.NDArray[np.float64]
    rotations: npt.NDArray[np.float64]
    velocities: npt.NDArray[np.float64]
    angular_velocities: npt.NDArray[np.float64]
    joint_positions: npt.NDArray[np.float64]
    joint_speeds: npt.NDArray[np.float64]


def _table(rows: list[Optional[list[float]]], width: int) -> npt.NDArray[np.float64]:
    gone = [np.nan] * width
    numbers = [number for row in rows for number in row or gone]
    return np.array(numbers, np.float64).reshape(-1, width)


def _hit(result: Map) -> Optional[Map]:
    return result if result["hit"] else None


class Commands(abc.ABC):
    """Each waits for its reply, and raises Error if it is refused. Bodies and joints are ids or
    names, and further keys of a command are keyword arguments."""

    @abc.abstractmethod
    def command(self, command: Keys) -> Map:
        """Sends any command, and gives its result."""

    def _op(self, op: str, /, **keys: Any) -> Map:
        return self.command({"op": op, **keys})

    def _pages(self, op: str, cursor: str) -> list[Map]:
        page = self._op(op)
        items: list[Map] = page[op]
        while page["more"]:
            page = self._op(op, after=items[-1][cursor])
            items += page[op]
        return items

    # Bodies

    def spawn(self, body: Optional[Keys] = None, **keys: Any) -> list[int]:
        """Takes a definition, as a map or as keywords. Gives the ids, since it may `repeat`."""
        return list(self._op("spawn", body={**(body or {}), **keys})["ids"])

    def remove(self, body: Reference) -> None:
        self._op("remove", body=body)

    def wake(self, body: Reference) -> None:
        self._op("wake", body=body)

    def teleport(self, body: Reference, position: Optional[Numbers] = None,
                 rotation: Optional[Numbers] = None) -> None:
        self._op("teleport", body=body, position=position, rotation=rotation)

    def set_velocity(self, body: Reference, velocity: Optional[Numbers] = None,
                     angular_velocity: Optional[Numbers] = None) -> None:
        self._op("set_velocity", body=body, velocity=velocity, angular_velocity=angular_velocity)

    def impulse(self, body: Reference, impulse: Numbers, point: Optional[Numbers] = None) -> None:
        self._op("impulse", body=body, impulse=impulse, point=point)

    def force(self, body: Reference, force: Optional[Numbers] = None, *, seconds: float,
              torque: Optional[Numbers] = None, point: Optional[Numbers] = None) -> None:
        self._op("force", body=body, force=force, seconds=seconds, torque=torque, point=point)

    def move_to(self, body: Reference, position: Optional[Numbers] = None,
                rotation: Optional[Numbers] = None, *, seconds: float) -> None:
        self._op("move_to", body=body, position=position, rotation=rotation, seconds=seconds)

    def move(self, body: Reference, direction: Numbers, jump: bool = False,
             facing: Optional[float] = None) -> None:
        self._op("move", body=body, direction=direction, jump=jump, facing=facing)

    def set(self, body: Reference, **keys: Any) -> None:
        """None removes a key."""
        self._op("set", body=body, **keys)

    def explode(self, position: Numbers, radius: float, **keys: Any) -> int:
        """Needs `impulse` or `speed`. Gives how many bodies it pushed."""
        return int(self._op("explode", position=position, radius=radius, **keys)["count"])

    def grab(self, body: Reference, **keys: Any) -> None:
        self._op("grab", body=body, **keys)

    def drag(self, target: Numbers, body: Optional[Reference] = None) -> None:
        self._op("drag", target=target, body=body)

    def release(self, body: Optional[Reference] = None) -> None:
        self._op("release", body=body)

    # Joints

    def add_joint(self, joint: Optional[Keys] = None, **keys: Any) -> int:
        """Takes a definition, as a map or as keywords. Gives its id."""
        return int(self._op("add_joint", joint={**(joint or {}), **keys})["id"])

    def remove_joint(self, joint: Reference) -> None:
        self._op("remove_joint", joint=joint)

    def set_motor(self, joint: Reference, speed: Optional[float] = None,
                  max_force: Optional[float] = None) -> None:
        self._op("set_motor", joint=joint, speed=speed, max_force=max_force)

    def set_servo(self, joint: Reference, target: Union[float, Numbers], max_force: float,
                  speed: Optional[float] = None) -> None:
        self.set_joint(joint, motor={"target": target, "speed": speed, "max_force": max_force})

    def set_joint(self, joint: Reference, **keys: Any) -> None:
        """Maps are merged into the old ones, and None removes a key."""
        self._op("set_joint", joint=joint, **keys)

    # The world

    def set_gravity(self, gravity: Numbers) -> None:
        self._op("set_gravity", gravity=gravity)

    def pause(self) -> None:
        self._op("pause")

    def resume(self) -> None:
        self._op("resume")

    def reset(self) -> None:
        self._op("reset")

    def batch(self, commands: Iterable[Keys]) -> list[Map]:
        """Applies all between two steps, or none. Gives their results."""
        return list(self._op("batch", commands=list(commands))["results"])

    def step(self, ticks: int = 1, commands: Iterable[Keys] = (), *, bodies: References = (),
             joints: References = ()) -> Observation:
        """In a paused world: applies the commands, takes the ticks, and observes."""
        result = self._op("step", ticks=ticks, commands=list(commands) or None,
                          observe={"bodies": bodies, "joints": joints, "brief": True})
        body, joint = _table(result["bodies"], 13), _table(result["joints"], 2)
        return Observation(body[:, :3], body[:, 3:7], body[:, 7:10], body[:, 10:],
                           joint[:, 0], joint[:, 1])

    def save(self, slot: str) -> None:
        self._op("save", slot=slot)

    def restore(self, slot: str) -> None:
        self._op("restore", slot=slot)

    def forget(self, slot: str) -> None:
        self._op("forget", slot=slot)

    # Queries

    def get(self, body: Reference) -> Map:
        return self._op("get", body=body)

    def describe(self, body: Reference) -> Map:
        return self._op("describe", body=body)

    def get_joint(self, joint: Reference) -> Map:
        return self._op("get_joint", joint=joint)

    def joints(self) -> list[Map]:
        return self._pages("joints", "id")

    def contacts(self, body: Reference) -> Map:
        return self._op("contacts", body=body)

    def raycast(self, origin: Numbers, direction: Numbers, distance: float,
                **keys: Any) -> Optional[Map]:
        """The nearest hit, if any. With `time`, a frame's, it meets the world as that showed it."""
        return _hit(self._op("raycast", origin=origin, direction=direction, distance=distance,
                             **keys))

    def shape_cast(self, shape: Keys, origin: Numbers, direction: Numbers, distance: float,
                   **keys: Any) -> Optional[Map]:
        return _hit(self._op("shape_cast", shape=shape, origin=origin, direction=direction,
                             distance=distance, **keys))

    def overlap(self, shape: Keys, position: Numbers, **keys: Any) -> Map:
        return self._op("overlap", shape=shape, position=position, **keys)

    def status(self) -> Map:
        return self._op("status")

    def export(self) -> Map:
        return self._op("export")

    # Events and players

    def subscribe(self, *events: str, **keys: Any) -> None:
        """Replaces the subscription, which is renewed after a reconnection."""
        self._op("subscribe", events=events or None, **keys)

    def unsubscribe(self) -> None:
        self._op("unsubscribe")

    def message(self, data: object, to: Optional[str] = None) -> None:
        self._op("message", data=data, to=to)

    def kick(self, player: Optional[str] = None, client: Optional[int] = None) -> None:
        self._op("kick", player=player, client=client)

    # Worlds

    def create_world(self, world: str, scene: Union[str, Keys], **keys: Any) -> Map:
        return self._op("create_world", world=world, scene=scene, **keys)

    def remove_world(self, world: str) -> None:
        self._op("remove_world", world=world)

    def worlds(self) -> list[Map]:
        return self._pages("worlds", "name")
