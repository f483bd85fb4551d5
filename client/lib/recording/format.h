/* A recording is a header, then the server's welcomes, states and events, framed as on the wire.
 * docs/client.md describes it. */
#pragma once

/* The line ends and the high bit show up a file that was handled as text. */
#define CAIRN_RECORDING_MAGIC "\211CAIRNREC\r\n\032"

enum {
    CAIRN_RECORDING_MAGIC_SIZE = sizeof CAIRN_RECORDING_MAGIC - 1,
    CAIRN_RECORDING_HEADER_SIZE = CAIRN_RECORDING_MAGIC_SIZE + 4, /* then a big-endian version */
    CAIRN_RECORDING_VERSION = 1,
};
