/* Grey PNG images as the samples of a height field. */
#pragma once

#include "common/containers/buffer.h"
#include "common/geometry/heightfield.h"

/* Sets the field's samples, columns and rows, with white as the greatest sample. Gives the samples
 * for the caller to free, or NULL on failure. Gamma and transparency are ignored, and an image in
 * colour is taken only if each pixel is grey. */
uint16_t *cairn_heightmap_decode(cairn_bytes file, cairn_heightfield *field, cairn_error *error);
