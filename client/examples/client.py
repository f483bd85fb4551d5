#!/usr/bin/env python3
"""A client of the plain encoding, with nothing but msgpack: drops a ball and follows it to rest.

    python3 client.py [HOST:PORT]
"""
import os
import socket
import sys

import msgpack

ASLEEP = 1


class Client:
    """Keeps a replica: `definitions` and `rows`, both by id."""

    def __init__(self, address, token=None):
        host, _, port = address.rpartition(":")
        self.socket = socket.create_connection((host.strip("[]"), int(port)), timeout=10)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")
        self.definitions, self.rows = {}, {}
        self.tick = self.requests = 0
        self.send(type="hello", version=1, encoding="plain", **({"token": token} if token else {}))
        self.welcome = self.receive()

    def send(self, **message):
        payload = msgpack.packb(message)
        self.socket.sendall(len(payload).to_bytes(4, "big") + payload)

    def read(self, size):
        data = self.stream.read(size)
        if len(data) < size:
            raise ConnectionError("the server closed the connection")
        return data

    def receive(self):
        """The next message. A state is applied and acknowledged first."""
        message = msgpack.unpackb(self.read(int.from_bytes(self.read(4), "big")))
        if message["type"] == "error":
            raise ConnectionError(message["message"])
        if message["type"] == "state":
            self.apply(message)
            self.send(type="ack", seq=message["seq"])
        return message

    def apply(self, state):
        if state.get("full"):
            self.definitions, self.rows = {}, {}
        for removed in state.get("removed", []):
            del self.definitions[removed], self.rows[removed]
        self.definitions.update((added["id"], added) for added in state.get("added", []))
        self.rows.update((row[0], row) for row in state.get("bodies", []))
        self.tick = state["tick"]

    def states(self):
        """Yields after each whole state, since a large one comes in parts."""
        while True:
            message = self.receive()
            if message["type"] == "state" and not message.get("more"):
                yield message

    def command(self, op, **keys):
        """Waits for the result."""
        self.requests += 1
        self.send(type="command", request=self.requests, op=op, **keys)
        while (reply := self.receive())["type"] != "reply":
            pass
        if not reply["ok"]:
            raise ValueError(reply["error"]["message"])
        return reply["result"]


def drop_ball(client):
    body = {
        "shape": {"type": "sphere", "radius": 0.5},
        "position": [-8, 2, 8],
        "rolling_resistance": 0.1,  # or a nudge would keep it rolling for ever
        "transient": True,
    }
    (ball,) = client.command("spawn", body=body)["ids"]
    give_up = client.tick + 20 * client.welcome["tick_rate"]
    for _ in client.states():
        if client.tick > give_up:
            raise TimeoutError("the ball did not come to rest in 20 s")
        if ball in client.rows:
            _, _, height, *_, flags = client.rows[ball]
            print(f"{client.tick / client.welcome['tick_rate']:7.2f} s  height {height:.3f} m")
            if flags & ASLEEP:
                print(f"asleep, among {len(client.rows)} bodies")
                return


if __name__ == "__main__":
    server = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:7447"
    try:
        drop_ball(Client(server, os.environ.get("CAIRN_TOKEN")))
    except (OSError, ValueError) as error:
        sys.exit(f"{server}: {error}")
