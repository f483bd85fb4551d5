"""Real servers on loopback, which end with their test."""
import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ["CAIRN_BIN_DIR"])
BALL = {"type": "sphere", "radius": 0.5}
SCENE = {
    "bodies": [{"name": "ground", "type": "static", "position": [0, -0.5, 0],
                "shape": {"type": "box", "size": [100, 1, 100]}},
               {"name": "ball", "position": [3, 0.5, -4], "shape": BALL, "data": {"team": "é"}}],
    "players": {"avatar": {"shape": {"type": "capsule", "radius": 0.3, "length": 1},
                           "character": {}}, "spawn_points": [[0, 0.8, 0]]},
}


def until(client, condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        client.wait(0.01)
    return found


class ServerTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def start(self, *flags, listen="127.0.0.1:0"):
        self.server = subprocess.Popen(
            ["setpriv", "--pdeathsig", "TERM", BIN / "cairn-server",
             self.write("scene.json", json.dumps(SCENE)), "--listen", listen, *flags],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.addCleanup(self.stop, self.server)
        line = next(line for line in self.server.stdout if line.startswith("listening on "))
        self.address = line.split()[-1]
        return self.address

    @staticmethod
    def stop(server):
        server.kill()
        server.wait()
        server.stdout.close()
