/* A transport that holds bytes in both directions, as TLS does: it reads ahead but gives three
 * bytes at a time, and sends what it accepted only at the next call. */
#pragma once

#include "common/transport/transport.h"

extern const cairn_transport_type BUFFERING_TRANSPORT;
