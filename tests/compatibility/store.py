"""store.py BIN LIBRARY FOLDER: has a release's programs make the fixtures for FOLDER/scene.json."""
import io
import json
import select
import socket
import sys
import threading
from pathlib import Path

from programs import Build, connect, frames_of

SESSIONS = [
    "watch --seconds 0.5", "pause", "reset", "status", "list", "joints", "get crate.0",
    "describe mallet", "raycast 0 3 10 0 -1 0", "spawn box 1 2 3", "teleport gem 11 4 10",
    "velocity gem 1 0 0", "impulse gem 0 50 0", "set gem friction=0.25", "get gem",
    "force gem 0 1 0",
    "wake crate.1", "remove crate.1", "gravity 0 -5 0", "explode 0 0 10", "step 2", "resume",
]


def capture(build, address, arguments):
    """Runs cairn-ctl through a proxy. Returns the bytes that it sent, and those that it got."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        proxy = f"--server=127.0.0.1:{listener.getsockname()[1]}"
        ctl = threading.Thread(target=build.run, args=("cairn-ctl", *arguments, proxy))
        ctl.start()
        with listener.accept()[0] as client, connect(address) as server:
            seen = {client: b"", server: b""}
            while data := (source := select.select(seen, [], [])[0][0]).recv(65536):
                seen[source] += data
                (server if source is client else client).sendall(data)
        ctl.join()
        return seen[client], seen[server]


def store(path, value):
    """As JSON, with an item of a list on each line."""
    text = "[" + ",\n".join(map(json.dumps, value)) + "]" if isinstance(value, list) else \
        json.dumps(value).replace('}, {"', '},\n{"')
    path.write_text(text + "\n")


def main(build, library, folder):
    scene, checkpoint = folder / "scene.json", folder / "world.checkpoint"
    store(folder / "scene.expected.json", build.scene(scene))
    checkpoint.unlink(missing_ok=True)
    with build.serve("cairn-server", scene, "--state", checkpoint) as (address, _):
        build.run("cairn-ctl", "record", folder / "world.cairn", "--seconds=0.4", "--rate=10",
                  "--events", "--overwrite", "--server", address)
        build.ask(address, "pause")
        build.ask(address, "reset")
        build.ask(address, "step", ticks=45)
        store(folder / "checkpoint.expected.json", build.world(address))
    store(folder / "recording.expected.json", build.recording(folder / "world.cairn"))
    with build.serve("cairn-server", scene) as (address, _):
        streams = [capture(build, address, session.split()) for session in SESSIONS]
    store(folder / "sessions.json", [
        {"ctl": session, "sent": sent.hex(),
         "replies": [message for _, message in frames_of(io.BytesIO(got))
                     if message["type"] == "reply"]}
        for session, (sent, got) in zip(SESSIONS, streams)])
    (folder / "names.txt").write_text("\n".join(sorted(build.names(library))) + "\n")


main(Build(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
