"""Balances 256 cart-poles in lockstep, and reports environment steps a second.

    cairn-server --paused &
    python cart_poles.py [HOST:PORT]

It works in a world of its own, which it removes at the end. CAIRN_TOKEN gives a token.
"""
import argparse
import os
import sys
import time
import uuid
from typing import Any

import numpy as np

import cairn

GAINS = np.array([1.0, 2.0, 30.0, 8.0])  # newtons for the cart's x and speed, the lean and its rate


def scene(count: int) -> dict[str, Any]:
    """Cart-pole i has the ids 2i + 1 and 2i + 2, for its bodies and for its joints."""
    bodies, joints = [], []
    for i in range(count):
        cart, pole = f"cart.{i}", f"pole.{i}"
        bodies += [{"name": cart, "position": [0, 0, i], "mass": 1,
                    "shape": {"type": "box", "size": [0.4, 0.2, 0.2]}},
                   {"name": pole, "position": [0, 0.5, i], "mass": 0.1,
                    "shape": {"type": "box", "size": [0.05, 1, 0.05]}}]
        joints += [{"type": "slider", "a": cart, "anchor": [0, 0, i], "axis": [1, 0, 0]},
                   {"type": "hinge", "a": pole, "b": cart, "anchor": [0, 0, i], "axis": [0, 0, -1]}]
    return {"bodies": bodies, "joints": joints}


def balance(client: cairn.Client, count: int, steps: int) -> float:
    """Shoves each cart, and then steers it. Gives the steepest lean at the end, in radians."""
    tick = 1 / client.info.tick_rate
    joints = list(range(1, 2 * count + 1))  # ids are shorter than names
    impulses = np.random.default_rng(0).uniform(-0.3, 0.3, count)
    for _ in range(steps):
        pushes = [{"op": "impulse", "body": 2 * i + 1, "impulse": (impulse, 0, 0)}
                  for i, impulse in enumerate(impulses.tolist())]
        seen = client.step(commands=pushes, joints=joints)
        state = np.column_stack([seen.joint_positions, seen.joint_speeds]).reshape(count, 4)
        impulses = (state * GAINS).sum(axis=1) * tick
    return float(np.abs(state[:, 2]).max())


def measure(client: cairn.Client, count: int, steps: int) -> None:
    received, cpu, began = client.info.bytes_received, time.process_time(), time.monotonic()
    lean = balance(client, count, steps)
    wall, cpu = time.monotonic() - began, time.process_time() - cpu
    print(f"{count * steps / wall:.0f} environment steps a second\n"
          f"{1e3 * wall / steps:.2f} ms a round trip, with {1e3 * cpu / steps:.2f} of CPU here\n"
          f"{(client.info.bytes_received - received) / steps / count:.1f} bytes received a step\n"
          f"{lean:.4f} rad is the steepest lean at the end")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("server", nargs="?", default="127.0.0.1:7447")
    parser.add_argument("--poles", type=int, default=256)
    parser.add_argument("--steps", type=int, default=2000, help="round trips")
    given = parser.parse_args()
    if given.poles < 1 or given.steps < 1:
        parser.error("--poles and --steps must be 1 or more")

    # Observations replace the states, and a push needs no more than 32 bits.
    options: dict[str, Any] = {"token": os.environ.get("CAIRN_TOKEN"), "states": False,
                               "single_floats": True}
    world = f"cart-poles-{uuid.uuid4().hex[:8]}"
    with cairn.connect(given.server, **options) as host:
        host.create_world(world, scene(given.poles))
        try:
            with cairn.connect(given.server, world=world, **options) as client:
                client.pause()
                measure(client, given.poles, given.steps)
        finally:
            host.remove_world(world)


if __name__ == "__main__":
    try:
        main()
    except cairn.Error as error:
        sys.exit(f"cart_poles: {error}")
