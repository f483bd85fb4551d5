"""name_server.py PORT FILE: DNS on loopback. Every name has the IPv4 address that FILE holds."""
import socket
import sys
from pathlib import Path

server = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
server.bind(("127.0.0.1", int(sys.argv[1])))
while True:
    query, asker = server.recvfrom(512)
    question = query[12:query.index(0, 12) + 5]
    address = Path(sys.argv[2]).read_text().strip()
    if address and question[-4:-2] == b"\0\1":
        record = bytes.fromhex("c00c 0001 0001 00000001 0004") + socket.inet_aton(address)
        reply = bytes.fromhex("8180 0001 0001 0000 0000") + question + record
    else:
        reply = bytes.fromhex("8183 0001 0000 0000 0000") + question  # no such name
    server.sendto(query[:2] + reply, asker)
    print("answered", address or "nothing", flush=True)
