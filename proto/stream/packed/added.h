/* Codes the bodies that a state adds: each name, template and first pose as a difference from the
 * previous body's. The coder lasts for one state. */
#pragma once

#include "common/containers/index_map.h"
#include "proto/stream/model/definition.h"
#include "proto/stream/model/grid.h"
#include "proto/stream/packed/spin.h"
#include "proto/stream/packed/template_cache.h"

typedef struct cairn_added_body {
    cairn_definition_parts definition; /* when writing, equal templates must be the same memory */
    cairn_grid_pose pose;
    uint32_t flags;
    cairn_grid_spin spin;     /* in format 2 */
    cairn_template *template; /* when writing: the definition's */
} cairn_added_body;

/* Zero all but the first six fields. */
typedef struct cairn_added_coder {
    cairn_precision precision;
    cairn_buffer *literals_out; /* bytes that are not worth coding; NULL when reading */
    cairn_bytes literals_in;
    bool is_chunked;             /* it is of format 2 */
    bool is_key;                 /* so its reader has no cached template */
    cairn_template_cache *cache; /* NULL for none */

    cairn_buffer name; /* the last one */
    cairn_buffer template_bytes;
    CAIRN_ARRAY(size_t) template_ends;
    cairn_index_map template_of_address;
    uint32_t template; /* the last one used, counting from 1 */
    cairn_grid_pose pose;
    int64_t stride[CAIRN_GRID_AXES];
    uint64_t cached; /* a bit for each entry of the cache that this chunk has filled */

    struct {
        cairn_bit_model has_name, is_next_name, is_same_template, flags[3], pole[3];
        cairn_number_model template, kept_start, kept_end, literal, axes[CAIRN_GRID_AXES];
        cairn_bit_model is_edited;
        cairn_number_model source, target;
        cairn_spin_model spin;
    } models;
} cairn_added_coder;

/* What is read is well formed, unless the coder has failed, and lasts until the next call. */
void cairn_added_coder_code(cairn_added_coder *state, cairn_coder *coder, cairn_added_body *body);

void cairn_added_coder_free(cairn_added_coder *state);
