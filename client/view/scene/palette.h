/* The colours of bodies that name none. Awake bodies are warm or vivid, so that the cool grey-blue
 * of a sleeper is unmistakable. */
#pragma once

#include "common/containers/index_map.h"
#include "common/math/vec3.h"

#include <cairn/client.h>

enum {
    CAIRN_PALETTE_MAX_GROUPS = 256 /* remembered; later groups get a family by their hash */
};

/* Linear red, green and blue. */
typedef cairn_vec3 cairn_color;

/* Assigns families of colours to groups of bodies, in the order they are met. A group is the
 * letters that a name starts with, or for the nameless, the type of shape. A zeroed one is
 * ready. */
typedef struct cairn_palette {
    cairn_index_map family_of_group;
} cairn_palette;

cairn_color cairn_color_from_srgb(uint32_t rrggbb);

cairn_color cairn_palette_color(cairn_palette *palette, const cairn_client_body *body, bool ground);

/* `tint` goes from 0 for awake to 1 for asleep. */
cairn_color cairn_palette_tinted(cairn_color color, float tint);

void cairn_palette_free(cairn_palette *palette);
