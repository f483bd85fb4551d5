#include "tests/bench/engine/measure/quality.h"

#include "common/containers/array.h"

/* A part of a body, in the world. */
typedef struct solid {
    cairn_position center;
    cairn_vec3 axes[3];
    float half[3];
    float radius;
    cairn_vec3 reach; /* half the size of its bounds */
    bool is_dynamic;
} solid;

typedef CAIRN_ARRAY(solid) solid_array;

/* Half the width of its box along a unit direction. */
static float extent_along(const solid *s, cairn_vec3 direction)
{
    float extent = 0;
    for (int i = 0; i < 3; i++) {
        extent += s->half[i] * fabsf(vec3_dot(s->axes[i], direction));
    }
    return extent;
}

static solid place(const bench_part *part, cairn_pose pose, bool is_dynamic)
{
    const cairn_vec3 x = {1, 0, 0};
    const cairn_vec3 y = {0, 1, 0};
    const cairn_vec3 z = {0, 0, 1};
    const cairn_quat turn = quat_mul(pose.rotation, part->placement.rotation);
    solid s = {
        .center = position_add(pose.position, quat_rotate(pose.rotation, part->placement.position)),
        .axes = {quat_rotate(turn, x), quat_rotate(turn, y), quat_rotate(turn, z)},
        .half = {part->half_size.x, part->half_size.y, part->half_size.z},
        .radius = part->radius,
        .is_dynamic = is_dynamic,
    };
    s.reach = (cairn_vec3){extent_along(&s, x) + s.radius, extent_along(&s, y) + s.radius,
                           extent_along(&s, z) + s.radius};
    return s;
}

static bool is_finite(cairn_pose pose)
{
    return vec3_is_finite(position_to_vec3(pose.position)) &&
           isfinite(quat_dot(pose.rotation, pose.rotation));
}

static solid_array place_all(const bench_scene *scene, const cairn_pose *poses)
{
    solid_array solids = {0};
    for (uint32_t i = 0; i < scene->body_count; i++) {
        const bench_body *body = &scene->bodies[i];
        const bench_form *form = &scene->forms[body->form];
        for (uint32_t k = 0; k < form->part_count && is_finite(poses[i]); k++) {
            cairn_array_push(&solids,
                             place(&form->parts[k], poses[i], body->motion == BENCH_DYNAMIC));
        }
    }
    return solids;
}

/* `direction` may have any length. With none, it separates nothing. */
static float overlap_along(const solid *a, const solid *b, cairn_vec3 direction)
{
    const float length = vec3_length(direction);
    if (length < 1e-3f) {
        return INFINITY;
    }
    const cairn_vec3 unit = vec3_scale(direction, 1 / length);
    return extent_along(a, unit) + extent_along(b, unit) -
           fabsf(vec3_dot(position_sub(a->center, b->center), unit));
}

static float overlap_of_boxes(const solid *a, const solid *b)
{
    float least = INFINITY;
    for (int i = 0; i < 3; i++) {
        least = fminf(least, overlap_along(a, b, a->axes[i]));
        least = fminf(least, overlap_along(a, b, b->axes[i]));
        for (int k = 0; k < 3; k++) {
            least = fminf(least, overlap_along(a, b, vec3_cross(a->axes[i], b->axes[k])));
        }
    }
    return least;
}

/* From the surface to a point at `offset` from the centre. Negative inside. */
static float signed_distance(const solid *s, cairn_vec3 offset)
{
    const cairn_vec3 beyond = {fabsf(vec3_dot(offset, s->axes[0])) - s->half[0],
                               fabsf(vec3_dot(offset, s->axes[1])) - s->half[1],
                               fabsf(vec3_dot(offset, s->axes[2])) - s->half[2]};
    const float inside = fminf(fmaxf(beyond.x, fmaxf(beyond.y, beyond.z)), 0);
    return vec3_length(vec3_max(beyond, (cairn_vec3){0})) + inside - s->radius;
}

/* The distance to a convex solid is convex along a line, so cutting off thirds finds its least. */
static float overlap_with_round(const solid *any, const solid *round)
{
    const cairn_vec3 middle = position_sub(round->center, any->center);
    float low = -round->half[1];
    float high = round->half[1];
    for (int cut = 0; cut < 30 && low < high; cut++) {
        const float third = (high - low) / 3;
        if (signed_distance(any, vec3_add_scaled(middle, round->axes[1], low + third)) <
            signed_distance(any, vec3_add_scaled(middle, round->axes[1], high - third))) {
            high -= third;
        } else {
            low += third;
        }
    }
    return round->radius - signed_distance(any, vec3_add_scaled(middle, round->axes[1], low));
}

static float overlap_of(const solid *a, const solid *b)
{
    if (b->radius > 0) {
        return overlap_with_round(a, b);
    }
    return a->radius > 0 ? overlap_with_round(b, a) : overlap_of_boxes(a, b);
}

static int compare_left_edges(const void *first, const void *second)
{
    const solid *a = first;
    const solid *b = second;
    const double difference = (a->center.x - a->reach.x) - (b->center.x - b->reach.x);
    return (difference > 0) - (difference < 0);
}

double bench_deepest_overlap(const bench_scene *scene, const cairn_pose *poses)
{
    solid_array solids = place_all(scene, poses);
    if (solids.count == 0) {
        return 0;
    }
    qsort(solids.items, solids.count, sizeof *solids.items, compare_left_edges);
    const solid *end = solids.items + solids.count;
    float deepest = 0;
    for (const solid *a = solids.items; a < end; a++) {
        const double right_edge = a->center.x + a->reach.x;
        for (const solid *b = a + 1; b < end && b->center.x - b->reach.x < right_edge; b++) {
            if (fabs(a->center.z - b->center.z) < a->reach.z + b->reach.z &&
                fabs(a->center.y - b->center.y) < a->reach.y + b->reach.y &&
                (a->is_dynamic || b->is_dynamic)) {
                deepest = fmaxf(deepest, overlap_of(a, b));
            }
        }
    }
    cairn_array_free(&solids);
    return deepest;
}

double bench_drift(const bench_scene *scene, const cairn_pose *poses)
{
    float farthest = 0;
    for (uint32_t i = 0; i < scene->body_count; i++) {
        if (scene->bodies[i].motion == BENCH_DYNAMIC) {
            const cairn_vec3 moved =
                position_sub(poses[i].position, scene->bodies[i].pose.position);
            farthest = fmaxf(farthest, vec3_length(moved));
        }
    }
    return farthest;
}

uint32_t bench_lost_bodies(const bench_scene *scene, const cairn_pose *poses)
{
    solid_array solids = place_all(scene, poses);
    double bottom = NAN; /* which fmin passes over, and nothing is beneath */
    for (uint32_t i = 0; i < solids.count; i++) {
        if (!solids.items[i].is_dynamic) {
            bottom = fmin(bottom, solids.items[i].center.y - solids.items[i].reach.y);
        }
    }
    cairn_array_free(&solids);

    uint32_t lost = 0;
    for (uint32_t i = 0; i < scene->body_count; i++) {
        lost += scene->bodies[i].motion == BENCH_DYNAMIC &&
                (!is_finite(poses[i]) || poses[i].position.y < bottom);
    }
    return lost;
}
