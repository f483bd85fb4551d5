"""released_test.py BIN LIBRARY: today's programs, on what release 0.1.0 stored and sent.

What was stored must come back. Later steps are judged by mechanics, since a solver may change.
"""
import io
import json
import math
import sys
import unittest
from pathlib import Path

from programs import Build, connect, frames_of

RELEASE = Path(__file__).parent / "0.1.0"
TODAY, LIBRARY = Build(sys.argv[1]), sys.argv[2]
# Their results hold times, counters or an epoch.
VARYING = {"status", "pause", "reset", "step", "resume"}


def stored(name):
    return json.loads((RELEASE / name).read_text())


def differences(old, new, path=""):
    """Where `new` lacks or changes something of `old`. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from differences(old[key], new.get(key, "(missing)"), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new)):
            yield from differences(*pair, f"{path}[{index}]")
    elif not (old == new or {type(old), type(new)} <= {int, float} and
              math.isclose(old, new, rel_tol=1e-6, abs_tol=1e-5)):
        yield f"{path}: was {old}, is {new}"


class Released(unittest.TestCase):
    def assert_kept(self, old, new):
        self.assertEqual(list(differences(old, new)), [])

    def test_the_comparison_sees_a_loss(self):
        for new in {}, {"a": [1]}, {"a": [1, 2.001]}, {"a": [1, "2"]}:
            self.assertTrue(list(differences({"a": [1, 2]}, new)))

    def test_scene_and_its_export_load(self):
        for name in "scene.json", "scene.expected.json":
            self.assert_kept(stored("scene.expected.json"), TODAY.scene(RELEASE / name))

    def test_checkpoint_opens_whole_and_its_joints_work(self):
        with TODAY.resume(RELEASE / "world.checkpoint") as address:
            self.assert_kept(stored("checkpoint.expected.json"), TODAY.world(address))
            bodies = TODAY.ask(address, "status")["bodies"]
            TODAY.ask(address, "step", ticks=300)
            self.assertEqual(TODAY.ask(address, "status")["bodies"], bodies + 2, "the script")
            loads = [TODAY.ask(address, "get", body=f"load.{i}") for i in range(8)]
        # Motors have driven the hinge, the slider and the winch to their limits.
        places = ([0, 5, 0], [5, 5, 0], [10, 5, 0], [15, 5, 1.5], [20, 6, 0], [25, 5, 0],
                  [30, 5, 0.75])
        for load, place in zip(loads, places):
            self.assertLess(math.dist(load["position"], place), 0.02, load)
        self.assertAlmostEqual(abs(loads[2]["rotation"][1]), math.sin(1 / 2), delta=0.01)
        self.assertAlmostEqual(loads[7]["angular_velocity"][0], 2, delta=0.02)

    def test_recording_plays(self):
        self.assert_kept(stored("recording.expected.json"),
                         TODAY.recording(RELEASE / "world.cairn"))

    def replay(self, address, session):
        """Sends each frame once what the client had seen by then has come. Returns (op, reply)s."""
        with connect(address) as link, link.makefile("rb") as stream:
            messages = (message for _, message in frames_of(stream))

            def await_type(kind):
                message = next(each for each in messages if each["type"] in (kind, "error"))
                self.assertEqual(message["type"], kind, message)
                return message

            replies, seq = [], 0
            for frame, sent in frames_of(io.BytesIO(bytes.fromhex(session["sent"]))):
                while sent["type"] == "ack" and seq < sent["seq"]:
                    seq = await_type("state")["seq"]
                link.sendall(frame)
                if sent["type"] == "hello":
                    self.assertEqual(await_type("welcome")["version"], 1)
                elif sent["type"] == "ping":
                    await_type("pong")
                elif sent["type"] == "command":
                    replies.append((sent["op"], await_type("reply")))
            return replies

    def test_a_released_clients_bytes_get_the_same_replies(self):
        with TODAY.serve("cairn-server", RELEASE / "scene.json") as (address, _):
            for session in stored("sessions.json"):
                replies = self.replay(address, session)
                self.assertEqual(len(replies), len(session["replies"]))
                for old, (op, new) in zip(session["replies"], replies):
                    with self.subTest(session["ctl"]):
                        if op in VARYING:
                            self.assertLessEqual(set(old.pop("result") or ()),
                                                 set(new["result"] or ()))
                            del old["tick"]
                        self.assert_kept(old, new)

    def test_symbols_flags_and_metrics_remain(self):
        released = set((RELEASE / "names.txt").read_text().splitlines())
        if not (TODAY.folder / "cairn-view").exists():
            released = {name for name in released if not name.startswith("cairn-view ")}
        self.assertEqual(released - TODAY.names(LIBRARY), set())


unittest.main(argv=sys.argv[:1])
