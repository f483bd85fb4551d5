/* The text of each file in shaders/, which the build embeds. */
#pragma once

extern const char cairn_glsl_atmosphere_glsl[];
extern const char cairn_glsl_body_frag[];
extern const char cairn_glsl_body_vert[];
extern const char cairn_glsl_depth_frag[];
extern const char cairn_glsl_composite_frag[];
extern const char cairn_glsl_material_glsl[];
extern const char cairn_glsl_frame_glsl[];
extern const char cairn_glsl_occlusion_frag[];
extern const char cairn_glsl_overlay_frag[];
extern const char cairn_glsl_overlay_vert[];
extern const char cairn_glsl_screen_vert[];
extern const char cairn_glsl_sky_frag[];
extern const char cairn_glsl_antialias_glsl[];
