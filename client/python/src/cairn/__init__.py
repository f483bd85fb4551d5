"""A client of Cairn, the networked physics service, over libcairn-client.

    with cairn.connect("127.0.0.1:7447") as client:
        client.impulse("crate.342", [0, 4000, 0])
        print(client.sample().positions)

Units are metres, kilograms, seconds and radians, and y is up. Rotations are [x, y, z, w].
"""
from ._client import Client, Focus, connect, open_recording
from ._commands import Observation
from ._frames import Body, Frame, heights
from ._native import Error, version
from ._reports import Info, Play, Reply

__all__ = ["Body", "Client", "Error", "Focus", "Frame", "Info", "Observation", "Play", "Reply",
           "connect", "heights", "open_recording", "version"]
