"""Holds the decoder that follows docs/protocol.md against the C encoder.

Usage: page_test.py SAMPLER FOCUS_SAMPLER
"""
import json
import math
import re
import subprocess
import sys
import unittest
from pathlib import Path

import msgpack

from page_decoder import Decoder, hash_of

HERE = Path(__file__).parent
LISTS = ("removed", "left", "added", "bodies", "spins")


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
            plain = plain_states(sample("--plain", *options))
            for packed in (packed_states(sample(*options)),
                           packed_states(sample("--format-2", *options))):
                self.assertEqual(len(packed), len(plain))
                self.assertGreater(len(packed), 30)
                for ours, theirs in zip(packed, plain):
                    ours.get("bodies", []).sort()
                    self.assertEqual(ours | {"spins": []}, theirs | {"spins": []})

    def test_format_2_has_the_spins_of_the_plain_encoding(self):
        options, told = ("--seed=4", "--rate=2"), 0
        for ours, theirs in zip(packed_states(sample("--format-2", *options)),
                                plain_states(sample("--plain", *options))):
            rough = {body_id: spin for body_id, *spin in ours.get("spins", [])}
            seconds = (ours["tick"] - ours["since"]) / 60
            for body_id, *spin in theirs.get("spins", []):
                self.assertLess(math.dist(spin, rough[body_id]) * seconds, 0.76)
                told += 1
        self.assertGreater(told, 20)

    def test_format_2_is_read_right_past_its_first_64_moves(self):
        states = packed_states(sample("--format-2", "--bodies=96", "--rate=5", "--seed=2"))
        self.assertGreater(max(len(state.get("bodies", [])) - len(state.get("added", []))
                               for state in states), 64)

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

    def test_the_stored_streams_have_their_hashes(self):
        for name in ("format-1.stream", "format-2.stream"):
            states = packed_states((HERE / name).read_bytes())
            self.assertGreater(sum("hash" in state for state in states), 10)

    def test_the_example_has_the_right_hash(self):
        page = (HERE / "../../../docs/protocol.md").read_text(encoding="utf-8")
        state = json.loads(re.search(r"```json(.*?)```", page, re.DOTALL)[1])
        (body_id, *pose, flags), = state["bodies"]
        self.assertEqual(state["hash"], hash_of(body_id, pose, flags))


if __name__ == "__main__":
    SAMPLER, FOCUS_SAMPLER = sys.argv.pop(1), sys.argv.pop(1)
    unittest.main()
