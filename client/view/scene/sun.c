#include "client/view/scene/sun.h"

#define WIDTHS_PER_DOUBLING 4 /* zooming changes the texels in steps, not in every frame */

/* Ahead and to the right of the default camera, so that it shows a lit side and a shaded one. */
static const cairn_vec3 toward_sun = {0.52f, 0.70f, 0.49f};

/* In viewing distances. */
static const struct {
    float ahead, half_width;
} reaches[CAIRN_CASCADE_COUNT] = {{0.85f, 0.62f}, {1.8f, 2.6f}};

/* How far to move a place along an axis to bring it onto a multiple of `step`. */
static float snap(cairn_position place, cairn_vec3 axis, double step)
{
    return (float)-remainder(place.x * axis.x + place.y * axis.y + place.z * axis.z, step);
}

cairn_cascade cairn_sun_cascade(const cairn_viewpoint *viewpoint, unsigned index, int texels)
{
    const float wanted = reaches[index].half_width * viewpoint->focus;
    cairn_cascade cascade = {
        .to_sun = vec3_normalize_or(toward_sun, toward_sun),
        .centre = vec3_scale(viewpoint->forward, reaches[index].ahead * viewpoint->focus),
        .half_width = exp2f(ceilf(log2f(wanted) * WIDTHS_PER_DOUBLING) / WIDTHS_PER_DOUBLING),
    };
    cascade.right = vec3_perpendicular(cascade.to_sun);
    cascade.up = vec3_cross(cascade.to_sun, cascade.right);

    const double texel = 2.0 * cascade.half_width / texels;
    const cairn_position centre = position_add(viewpoint->eye, cascade.centre);
    cascade.centre =
        vec3_add_scaled(cascade.centre, cascade.right, snap(centre, cascade.right, texel));
    cascade.centre = vec3_add_scaled(cascade.centre, cascade.up, snap(centre, cascade.up, texel));
    return cascade;
}

bool cairn_cascade_holds(const cairn_cascade *cascade, cairn_vec3 centre, float radius)
{
    const cairn_vec3 offset = vec3_sub(centre, cascade->centre);
    return fabsf(vec3_dot(offset, cascade->right)) <= cascade->half_width + radius &&
           fabsf(vec3_dot(offset, cascade->up)) <= cascade->half_width + radius;
}
