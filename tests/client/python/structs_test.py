"""The package's structs and calls against cairn/client.h."""
import ctypes
import os
import re
import subprocess
import unittest

import cairn
from cairn import _client, _native, _reports, _structs
from servers import ROOT

INCLUDE = ROOT / "client/lib/include"


def claims():
    for name, struct in vars(_structs).items():
        if isinstance(struct, type) and struct.__base__ is ctypes.Structure:
            c_name = "cairn_client_" + name.lower()
            for field, kind in struct._fields_:
                yield f"offsetof({c_name}, {field}) == {getattr(struct, field).offset}"
                yield f"sizeof((({c_name} *)0)->{field}) == {ctypes.sizeof(kind)}"
            if name == "Body" or hasattr(struct, "struct_size"):
                yield f"sizeof({c_name}) == {ctypes.sizeof(struct)}"
    for words in _client.BODY_TYPES, _client.INTERPOLATIONS:
        yield from (f"CAIRN_CLIENT_{word.upper()} == {i}" for i, word in enumerate(words))
    for i, word in enumerate(_client.CAST_SHAPES, 1):
        yield f"CAIRN_CLIENT_SHAPE_{word.upper()} == {i}"
    yield f"CAIRN_CLIENT_EVENT_LOST == {_reports.EVENT_LOST}"


class Header(unittest.TestCase):
    def test_every_field_has_its_place_and_size(self):
        lines = [f'_Static_assert({claim}, "");\n' for claim in claims()]
        self.assertGreater(len(lines), 200)
        compiled = subprocess.run(
            [os.environ["CC"], "-fsyntax-only", f"-I{INCLUDE}", "-xc", "-"], text=True,
            input="#include <cairn/client.h>\n" + "".join(lines), capture_output=True)
        faults = [lines[int(n) - 2] for n in re.findall(r"<stdin>:(\d+):\d+: err", compiled.stderr)]
        self.assertEqual(compiled.returncode, 0, faults)

    def test_every_call_has_its_counterpart(self):
        header = (INCLUDE / "cairn/client.h").read_text()
        calls = set(re.findall(r"^\w.*\bcairn_client_(\w+)\(", header, re.MULTILINE))
        merged = {"cast_rewound", "find", "find_named", "force_at", "get_named", "message_text",
                  "send_json", "step_with"}
        self.assertGreater(len(calls), 60)
        self.assertEqual({call for call in calls - merged - set(_native.SIGNATURES)
                          if not call.startswith("value_") and not hasattr(cairn.Client, call)},
                         set())


if __name__ == "__main__":
    unittest.main()
