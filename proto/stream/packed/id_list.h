/* Coding a set of ids, as its size and the gaps between them. */
#pragma once

#include "proto/stream/model/dirty_list.h"
#include "proto/stream/packed/coder.h"

/* The ids are in rising order. When reading, `ids` must be empty, and more than `most` fail. */
void cairn_code_id_list(cairn_coder *coder, cairn_id_array *ids, uint32_t most);
