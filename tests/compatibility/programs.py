"""Runs one build's programs, for storing what a release gave and for comparing today's with it."""
import contextlib
import json
import re
import shutil
import socket
import subprocess
import tempfile
import urllib.request
from pathlib import Path

import msgpack

PATIENCE = 60  # seconds


def frames_of(stream):
    """Yields each frame of a binary file or socket as (its bytes, its message)."""
    while header := stream.read(4):
        payload = stream.read(int.from_bytes(header, "big"))
        yield header + payload, msgpack.unpackb(payload, strict_map_key=False)


def output_of(*words):
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE,
                          encoding="utf-8", timeout=PATIENCE).stdout


class Build:
    def __init__(self, folder):
        self.folder = Path(folder)

    def run(self, program, *arguments):
        return output_of(self.folder / program, *arguments)

    @contextlib.contextmanager
    def serve(self, program, *arguments):
        """Yields its address and that of its metrics."""
        words = [self.folder / program, *arguments, "--listen=127.0.0.1:0", "--http=127.0.0.1:0",
                 "--log-level=error"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
            try:
                http, address = (process.stdout.readline().split()[-1] for _ in range(2))
                yield address, http
            finally:
                process.terminate()
        assert process.returncode == 0

    @contextlib.contextmanager
    def resume(self, checkpoint):
        with tempfile.TemporaryDirectory() as folder:
            with self.serve("cairn-server", "--state", shutil.copy(checkpoint, folder)) as server:
                yield server[0]

    def ask(self, address, op, **keys):
        command = json.dumps({"op": op, **keys})
        return json.loads(self.run("cairn-ctl", "send", command, "--server", address))

    def scene(self, path):
        return json.loads(self.run("cairn-sim", path, "--seconds=0", "--export"))

    def world(self, address):
        status = self.ask(address, "status")
        export = self.ask(address, "export")
        return {"status": {key: status[key] for key in ("tick", "paused", "bodies", "joints")},
                "export": export,
                "ids": [self.ask(address, "get", body=body["name"])["id"]
                        for body in export["bodies"] if "name" in body]}

    def recording(self, path):
        return [json.loads(line) for line in self.run("cairn-ctl", "export", path).splitlines()]

    def names(self, library):
        """Each program's flags and metrics, and the library's exported symbols."""
        symbols = output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", library)
        names = {f"symbol {symbol}" for symbol in symbols.split()}
        for program in self.folder.glob("cairn-*"):
            flags = re.findall(r"^  (--[a-z0-9-]+)", self.run(program.name, "--help"), re.M)
            names |= {f"{program.name} {flag}" for flag in flags}
        with self.serve("cairn-server", "dominoes") as server, \
                self.serve("cairn-relay", "--server", server[0]) as relay:
            for program, (_, http) in ("cairn-server", server), ("cairn-relay", relay):
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with opener.open(f"http://{http}/metrics", timeout=PATIENCE) as page:
                    metrics = re.findall(r"^# TYPE (.*)", page.read().decode(), re.M)
                names |= {f"{program} {metric}" for metric in metrics}
        return names


def connect(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), PATIENCE)
