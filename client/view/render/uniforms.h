/* What every shader knows about a frame. shaders/frame.glsl describes this layout. */
#pragma once

#include "client/view/scene/sun.h"

#include <cglm/types.h>

typedef struct cairn_frame_uniforms {
    mat4 to_clip;
    mat4 to_shadow[CAIRN_CASCADE_COUNT];
    vec4 view_right, view_up, view_forward;
    vec4 to_sun;
    vec4 grid;
    vec4 lens;
    vec4 shadow_texel;
    vec4 picture;
} cairn_frame_uniforms;

/* `picture` is in pixels. */
cairn_frame_uniforms cairn_frame_uniforms_make(const cairn_viewpoint *viewpoint,
                                               const cairn_cascade cascades[CAIRN_CASCADE_COUNT],
                                               int shadow_texels, cairn_point picture);
