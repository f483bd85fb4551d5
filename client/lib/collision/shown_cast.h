/* Ray and shape casts against the bodies of a frame, with the geometry that the server uses. */
#pragma once

#include <cairn/client.h>

/* `nearest->body` is 0 if nothing was hit. */
cairn_client_code cairn_cast_at_frame(const cairn_client_frame *frame,
                                      const cairn_client_cast *given, cairn_client_hit *nearest);
