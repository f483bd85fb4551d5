"""Holds the decoder that follows docs/protocol.md against the C encoder.

Usage: page_test.py SAMPLER FOCUS_SAMPLER
"""
import json
import re
import subprocess
import sys
import unittest
from pathlib import Path

import msgpack

from page_decoder import Decoder, hash_of

HERE = Path(__file__).parent
LISTS = ("removed", "left", "added", "bodies")


def messages(stream):
    while stream:
        end = 4 + int.from_bytes(stream[:4], "big")
        yield msgpack.unpackb(stream[4:end])
        stream = stream[end:]


def packed_states(stream):
    decoder = Decoder()
    return [state for message in messages(stream) if (state := decoder.read(message["data"]))]


def plain_states(stream):
    states, state = [], {}
    for message in messages(stream):
        for key, value in message.items():
            if key not in ("type", "seq", "more"):
                state[key] = state.get(key, []) + value if key in LISTS else value
        if not message.get("more"):
            states.append(state)
            state = {}
    return states


def sample(*arguments, program=None):
    return subprocess.run([program or SAMPLER, *map(str, arguments)], stdout=subprocess.PIPE,
                          check=True).stdout


class Page(unittest.TestCase):
    def test_packed_states_equal_the_plain_ones(self):
        for options in (("--seed=1",),
                        ("--seed=2", "--rate=25", "--metres=0.00002", "--degrees=0.004"),
                        ("--seed=3", "--rate=5", "--metres=1", "--degrees=10")):
            packed = packed_states(sample(*options))
            plain = plain_states(sample("--plain", *options))
            self.assertEqual(len(packed), len(plain))
            self.assertGreater(len(packed), 30)
            for ours, theirs in zip(packed, plain):
                ours.get("bodies", []).sort()
                self.assertEqual(ours, theirs)

    def test_format_2_brings_what_the_plain_encoding_does(self):
        packed = packed_states(sample(program=FOCUS_SAMPLER))
        plain = plain_states(sample("plain", program=FOCUS_SAMPLER))
        self.assertEqual(len(packed), len(plain))
        self.assertTrue(any(state.get("removed") != state.get("left") for state in packed))
        definitions = {}
        for ours, theirs in zip(packed, plain):
            definitions.update((added["id"], added) for added in theirs.pop("added", []))
            for added in ours.pop("added", []):  # also of bodies that only changed cell
                self.assertEqual(added, definitions[added["id"]])
            ours.get("bodies", []).sort()
            self.assertEqual(ours, theirs)

    def test_the_stored_stream_has_its_hashes(self):
        states = packed_states((HERE / "format-1.stream").read_bytes())
        self.assertGreater(sum("hash" in state for state in states), 10)

    def test_the_example_has_the_right_hash(self):
        page = (HERE / "../../../docs/protocol.md").read_text(encoding="utf-8")
        state = json.loads(re.search(r"```json(.*?)```", page, re.DOTALL)[1])
        (body_id, *pose, flags), = state["bodies"]
        self.assertEqual(state["hash"], hash_of(body_id, pose, flags))


if __name__ == "__main__":
    SAMPLER, FOCUS_SAMPLER = sys.argv.pop(1), sys.argv.pop(1)
    unittest.main()
