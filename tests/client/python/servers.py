"""Real servers on loopback, which end with their test."""
import json
import os
import shutil
import socket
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

    def start_valkey(self):
        """Gives the flags of a cluster's servers."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        valkey = subprocess.Popen(
            ["setpriv", "--pdeathsig", "TERM", shutil.which("valkey-server") or "redis-server",
             "--bind", "127.0.0.1", "--port", str(port), "--save", ""],
            stdout=subprocess.PIPE, text=True)
        self.addCleanup(self.stop, valkey)
        next(line for line in valkey.stdout if "Ready to accept" in line)
        return "--cluster", f"redis://127.0.0.1:{port}", "--state-dir", self.folder / "worlds"

    @staticmethod
    def stop(server):
        server.kill()
        server.wait()
        server.stdout.close()
