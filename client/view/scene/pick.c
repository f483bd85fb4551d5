#include "client/view/scene/pick.h"

/* Lets no ray slip through the side that two triangles share. */
#define SEAM_TOLERANCE 1e-4f

static cairn_vec3 corner_of(const cairn_model *model, const cairn_part *part, uint32_t index)
{
    const cairn_vertex *vertex = &model->vertices.items[model->indices.items[index]];
    cairn_vec3 corner = vec3_mul(vertex->position, part->scale);
    corner.y += vertex->end * part->stretch;
    return corner;
}

/* Solves origin + t × direction = a + u × ab + v × ac by Cramer's rule. Either face counts. */
static float cast_at_triangle(cairn_vec3 origin, cairn_vec3 direction, const cairn_vec3 corners[3])
{
    const cairn_vec3 ab = vec3_sub(corners[1], corners[0]);
    const cairn_vec3 ac = vec3_sub(corners[2], corners[0]);
    const cairn_vec3 offset = vec3_sub(origin, corners[0]);
    const cairn_vec3 normal = vec3_cross(ab, ac);
    const float facing = vec3_dot(direction, normal);
    if (facing == 0) {
        return INFINITY;
    }
    const cairn_vec3 swept = vec3_cross(direction, offset);
    const float u = vec3_dot(ac, swept) / facing;
    const float v = -vec3_dot(ab, swept) / facing;
    const float distance = -vec3_dot(offset, normal) / facing;
    const bool inside = u >= -SEAM_TOLERANCE && v >= -SEAM_TOLERANCE && u + v <= 1 + SEAM_TOLERANCE;
    return inside && distance >= 0 ? distance : INFINITY;
}

float cairn_stage_cast_at(const cairn_stage *stage, const cairn_part *part, cairn_view_ray ray)
{
    const cairn_vec3 offset = position_sub(ray.origin, part->pose.position);
    if (vec3_length(vec3_cross(offset, ray.direction)) > part->radius) {
        return INFINITY;
    }
    const cairn_vec3 origin = quat_unrotate(part->pose.rotation, offset);
    const cairn_vec3 direction = quat_unrotate(part->pose.rotation, ray.direction);
    const cairn_model *model = &stage->models.slots.items[part->model].model;
    float nearest = INFINITY;
    for (uint32_t i = 0; i < model->indices.count; i += 3) {
        const cairn_vec3 corners[] = {corner_of(model, part, i), corner_of(model, part, i + 1),
                                      corner_of(model, part, i + 2)};
        nearest = cairn_min(cast_at_triangle(origin, direction, corners), nearest);
    }
    return nearest;
}

static cairn_pick pick_among(const cairn_stage *stage, cairn_view_ray ray, bool glassy)
{
    cairn_pick pick = {.distance = INFINITY};
    for (uint32_t i = 0; i < stage->actors.count; i++) {
        const cairn_actor *actor = &stage->actors.items[i];
        for (uint32_t k = 0; k < actor->part_count; k++) {
            const cairn_part *part = &stage->parts.items[actor->first_part + k];
            const float distance =
                part->glassy == glassy ? cairn_stage_cast_at(stage, part, ray) : INFINITY;
            if (distance < pick.distance) {
                pick = (cairn_pick){actor, distance,
                                    position_add(ray.origin, vec3_scale(ray.direction, distance))};
            }
        }
    }
    return pick;
}

cairn_pick cairn_stage_pick(const cairn_stage *stage, cairn_view_ray ray, bool with_glass)
{
    const cairn_pick solid = pick_among(stage, ray, false);
    if (!with_glass || (solid.actor && solid.actor->role != CAIRN_ROLE_GROUND)) {
        return solid;
    }
    const cairn_pick glass = pick_among(stage, ray, true);
    return glass.distance < solid.distance ? glass : solid;
}
