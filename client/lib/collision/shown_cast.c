#include "client/lib/collision/shown_cast.h"

#include "client/lib/messages/values.h"
#include "client/lib/replica/definition.h"
#include "common/geometry/cast.h"

/* Metres. The diagonal of the largest world is shorter. */
#define LONGEST_CAST (4 * CAIRN_MAX_COORDINATE)

typedef struct cast_context {
    cairn_client_cast cast;
    cairn_ray ray; /* it is shortened to each hit */
    cairn_shape *shape;
    cairn_quat rotation;
    float reach; /* of the shape, from its origin */
    cairn_resting_planes resting;
    bool out_of_memory;
} cast_context;

static bool read_ray(const cairn_client_cast *cast, cairn_ray *ray)
{
    const cairn_client_vector at = cast->origin;
    const cairn_client_vector way = cast->direction;
    const double length = sqrt(way.x * way.x + way.y * way.y + way.z * way.z);
    if (!(length > 0 && isfinite(length) && cast->distance > 0 &&
          fabs(at.x) + fabs(at.y) + fabs(at.z) <= LONGEST_CAST)) {
        return false;
    }
    *ray = (cairn_ray){cairn_position_of_vector(at),
                       {(float)(way.x / length), (float)(way.y / length), (float)(way.z / length)},
                       (float)fmin(cast->distance, LONGEST_CAST)};
    return true;
}

static cairn_client_code read_shape(cast_context *in)
{
    const cairn_quat rotation = cairn_quat_of_rotation(in->cast.rotation);
    if (!isnormal(quat_dot(rotation, rotation))) {
        return CAIRN_CLIENT_BAD_REQUEST;
    }
    cairn_error error;
    in->rotation = quat_normalize(rotation);
    in->shape = cairn_collision_shape_create(in->cast.shape, &error);
    if (!in->shape) {
        return error.code == CAIRN_ERROR_NO_MEMORY ? CAIRN_CLIENT_NO_MEMORY
                                                   : CAIRN_CLIENT_BAD_REQUEST;
    }
    const cairn_shape_measures *measures = cairn_shape_measure(in->shape);
    in->reach = vec3_length(measures->center) + measures->outer_radius;
    return measures->is_surface ? CAIRN_CLIENT_BAD_REQUEST : CAIRN_CLIENT_OK;
}

static bool is_passed_over(const cairn_client_cast *cast, const cairn_client_body *body)
{
    return body->id == cast->ignore || (body->definition->sensor && !cast->sensors) ||
           (cast->types != 0 && !(cast->types & 1U << body->definition->type));
}

/* The bounding spheres are tested first, so that only bodies along the way get collision shapes. */
static bool find_target(cast_context *in, const cairn_client_body *body, float distance,
                        cairn_placed_shape *target)
{
    const float slack = 0.01f; /* metres, for rounding and for what a shape rests on */
    const cairn_pose pose = cairn_pose_of_body(body);
    const cairn_vec3 offset = position_sub(pose.position, in->ray.origin);
    const float along = cairn_clamp(vec3_dot(offset, in->ray.direction), 0, distance);
    const float reach = (float)body->definition->shape->reach + in->reach + slack;
    if (vec3_length_squared(vec3_add_scaled(offset, in->ray.direction, -along)) > reach * reach ||
        is_passed_over(&in->cast, body)) {
        return false;
    }
    const cairn_client_collider *collider = cairn_definition_collider(body->definition);
    in->out_of_memory |= !collider;
    if (!collider || !collider->shape || !(collider->group & in->cast.mask)) {
        return false;
    }
    *target = (cairn_placed_shape){collider->shape, pose};
    return true;
}

static void find_nearest(cast_context *in, const cairn_client_frame *frame,
                         cairn_client_hit *nearest)
{
    cairn_placed_shape target;
    for (size_t i = 0; in->shape && i < frame->body_count; i++) {
        if (find_target(in, &frame->bodies[i], 0, &target)) {
            cairn_resting_planes_add(&in->resting, &target, in->shape, in->rotation, &in->ray,
                                     NULL);
        }
    }
    for (size_t i = 0; i < frame->body_count; i++) {
        cairn_cast_hit hit;
        if (find_target(in, &frame->bodies[i], in->ray.distance, &target) &&
            (in->shape ? cairn_cast_resting_shape(&in->resting, &target, in->shape, in->rotation,
                                                  &in->ray, &hit, NULL)
                       : cairn_cast_ray(&target, &in->ray, 0, &hit, NULL))) {
            in->ray.distance = hit.distance;
            *nearest = (cairn_client_hit){frame->bodies[i].id,
                                          cairn_vector_of_position(hit.point),
                                          {hit.normal.x, hit.normal.y, hit.normal.z},
                                          hit.distance};
        }
    }
}

cairn_client_code cairn_cast_at_frame(const cairn_client_frame *frame,
                                      const cairn_client_cast *given, cairn_client_hit *nearest)
{
    *nearest = (cairn_client_hit){0};
    cast_context in = {.cast = CAIRN_CLIENT_CAST_INIT};
    if (!cairn_copy_sized(&in.cast, sizeof in.cast, given) || !read_ray(&in.cast, &in.ray)) {
        return CAIRN_CLIENT_BAD_REQUEST;
    }
    const cairn_client_code code = in.cast.shape ? read_shape(&in) : CAIRN_CLIENT_OK;
    if (code == CAIRN_CLIENT_OK) {
        find_nearest(&in, frame, nearest);
    }
    cairn_shape_release(in.shape);
    return in.out_of_memory ? CAIRN_CLIENT_NO_MEMORY : code;
}
