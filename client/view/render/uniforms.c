#include "client/view/render/uniforms.h"

#include <cglm/cam.h>
#include <cglm/mat4.h>

#define HAZE_DISTANCES 7.0f   /* viewing distances beyond the focus at which the haze is thick */
#define HAZE_MIN 90.0f        /* m: close up, the surroundings stay clear */
#define SHADOW_DEPTH 2.0f     /* a cascade's reach along the rays, in half widths */
#define GRID_DISTANCE 18.0f   /* viewing distance, in finest cells, at which they start to fade */
#define GRID_PERIOD_CELLS 100 /* the coarsest level, after which the grid repeats */

static void store(vec4 out, cairn_vec3 v, float w)
{
    glm_vec4_copy((vec4){v.x, v.y, v.z, w}, out);
}

static void look_through(mat4 projection, cairn_vec3 from, cairn_vec3 forward, cairn_vec3 up,
                         mat4 out)
{
    mat4 view;
    glm_look((vec3){from.x, from.y, from.z}, (vec3){forward.x, forward.y, forward.z},
             (vec3){up.x, up.y, up.z}, view);
    glm_mat4_mul(projection, view, out);
}

static void store_cascade(const cairn_cascade *cascade, mat4 out)
{
    const float half = cascade->half_width;
    mat4 projection;
    glm_ortho(-half, half, -half, half, -SHADOW_DEPTH * half, SHADOW_DEPTH * half, projection);
    look_through(projection, cascade->centre, vec3_negate(cascade->to_sun), cascade->up, out);
}

/* The grid repeats, so the eye's place on it is small wherever the eye is. */
static float store_grid(const cairn_viewpoint *viewpoint, vec4 out)
{
    const float level = log10f(viewpoint->focus / GRID_DISTANCE);
    const double spacing = pow(10, floorf(level));
    const double period = GRID_PERIOD_CELLS * spacing;
    const cairn_position eye = viewpoint->eye;
    const cairn_position on_grid = {remainder(eye.x, period), eye.y, remainder(eye.z, period)};
    store(out, position_to_vec3(on_grid), (float)spacing);
    return level - floorf(level);
}

cairn_frame_uniforms cairn_frame_uniforms_make(const cairn_viewpoint *viewpoint,
                                               const cairn_cascade cascades[CAIRN_CASCADE_COUNT],
                                               int shadow_texels, cairn_point picture)
{
    cairn_frame_uniforms frame = {
        .lens = {viewpoint->near, viewpoint->far, viewpoint->focus,
                 cairn_max(HAZE_DISTANCES * viewpoint->focus,
                           cairn_min(HAZE_MIN, viewpoint->far / 2))},
        .picture = {picture.x, picture.y, 1 / picture.x, 1 / picture.y},
    };
    mat4 projection;
    glm_perspective(2 * atanf(viewpoint->spread_y), viewpoint->spread_x / viewpoint->spread_y,
                    viewpoint->near, viewpoint->far, projection);
    look_through(projection, (cairn_vec3){0}, viewpoint->forward, viewpoint->up, frame.to_clip);
    for (size_t i = 0; i < CAIRN_CASCADE_COUNT; i++) {
        store_cascade(&cascades[i], frame.to_shadow[i]);
        frame.shadow_texel[i] = 2 * cascades[i].half_width / (float)shadow_texels;
    }
    frame.shadow_texel[2] = 1 / (float)shadow_texels;
    frame.shadow_texel[3] = store_grid(viewpoint, frame.grid);
    store(frame.view_right, vec3_scale(viewpoint->right, viewpoint->spread_x), 0);
    store(frame.view_up, vec3_scale(viewpoint->up, viewpoint->spread_y), 0);
    store(frame.view_forward, viewpoint->forward, 0);
    store(frame.to_sun, cascades[0].to_sun, 0);
    return frame;
}
