/* The shader programs. Each variant is compiled when it is first used: a software renderer runs
 * both sides of a branch, so variants are much cheaper there than switches. */
#pragma once

#include "client/view/scene/model.h"
#include "common/containers/index_map.h"
#include "common/error.h"

#include <epoxy/gl.h>

typedef enum cairn_shader {
    CAIRN_SHADER_CASTER,
    CAIRN_SHADER_OPAQUE,
    CAIRN_SHADER_GRIDDED,
    CAIRN_SHADER_TRANSPARENT,
    CAIRN_SHADER_SKY,
    CAIRN_SHADER_SKY_AND_FLOOR,
    CAIRN_SHADER_OCCLUSION,
    CAIRN_SHADER_COMPOSITE,
    CAIRN_SHADER_ANTIALIAS,
    CAIRN_SHADER_ANTIALIAS_COMPOSITE,
    CAIRN_SHADER_OVERLAY,
} cairn_shader;

/* Each sampler has a texture unit of its own, in every program. */
typedef enum cairn_texture_unit {
    CAIRN_UNIT_SHADOWS,
    CAIRN_UNIT_COLORS,
    CAIRN_UNIT_DEPTHS,
    CAIRN_UNIT_OCCLUSION,
    CAIRN_UNIT_ATLAS,
    CAIRN_UNIT_COUNT
} cairn_texture_unit;

typedef struct cairn_shader_variant {
    cairn_shader shader;
    cairn_model_material material; /* of a body */
    uint8_t shadow_taps;           /* along a side */
} cairn_shader_variant;

/* A zeroed one is ready. */
typedef struct cairn_programs {
    cairn_index_map program_of_variant;
    cairn_index_array programs;
    cairn_error failure; /* why the last one that did not compile did not */
} cairn_programs;

/* Makes it the current program, and returns it. */
GLuint cairn_programs_use(cairn_programs *programs, cairn_shader_variant variant);

void cairn_programs_free(cairn_programs *programs);
