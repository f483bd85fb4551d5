#include "client/view/scene/pick.h"

/* The caller releases it. NULL if the part is too small or too large to be a shape. */
static cairn_shape *shape_of(const cairn_view_scene *scene, const cairn_view_part *part)
{
    cairn_shape_def def = {.radius = part->scale.x, .size = vec3_scale(part->scale, 2)};
    switch (part->model) {
    case CAIRN_MODEL_BOX:
        def.type = CAIRN_SHAPE_BOX;
        break;
    case CAIRN_MODEL_BALL:
        def.type = part->stretch > 0 ? CAIRN_SHAPE_CAPSULE : CAIRN_SHAPE_SPHERE;
        def.length = 2 * part->stretch;
        break;
    case CAIRN_MODEL_CYLINDER:
        def.type = CAIRN_SHAPE_CYLINDER;
        def.length = def.size.y;
        break;
    default:
        return cairn_stored_model_mesh(&scene->models.slots.items[part->model]);
    }
    return cairn_shape_create(&def, &(cairn_error){0});
}

float cairn_view_scene_cast_at(const cairn_view_scene *scene, const cairn_view_part *part,
                               cairn_ray ray)
{
    const cairn_vec3 offset = position_sub(ray.origin, part->pose.position);
    if (vec3_length(vec3_cross(offset, ray.direction)) > part->radius) {
        return INFINITY;
    }
    cairn_shape *shape = shape_of(scene, part);
    cairn_cast_hit hit;
    const bool met =
        shape && cairn_cast_ray(&(cairn_placed_shape){shape, part->pose}, &ray, 0, &hit, NULL);
    cairn_shape_release(shape);
    return met ? hit.distance : INFINITY;
}

static cairn_pick pick_among(const cairn_view_scene *scene, cairn_ray ray, bool transparent)
{
    cairn_pick pick = {.distance = INFINITY};
    for (uint32_t i = 0; i < scene->objects.count; i++) {
        const cairn_view_object *object = &scene->objects.items[i];
        for (uint32_t k = 0; k < object->part_count; k++) {
            const cairn_view_part *part = &scene->parts.items[object->first_part + k];
            const float distance = part->transparent == transparent
                                       ? cairn_view_scene_cast_at(scene, part, ray)
                                       : INFINITY;
            if (distance < pick.distance) {
                pick = (cairn_pick){object, distance,
                                    position_add(ray.origin, vec3_scale(ray.direction, distance))};
            }
        }
    }
    return pick;
}

cairn_pick cairn_view_scene_pick(const cairn_view_scene *scene, cairn_ray ray,
                                 bool with_transparent)
{
    const cairn_pick opaque = pick_among(scene, ray, false);
    if (!with_transparent || (opaque.object && opaque.object->role != CAIRN_ROLE_GROUND)) {
        return opaque;
    }
    const cairn_pick transparent = pick_among(scene, ray, true);
    return transparent.distance < opaque.distance ? transparent : opaque;
}
