#include "tests/common/geometry/character/level.h"

static const cairn_vec3 UP = {0, 1, 0};

void level_open(test_level *level, uint32_t variant)
{
    static const struct {
        double rate;
        float turn;
        cairn_position origin;
    } VARIANTS[LEVEL_VARIANTS] = {{60, 0, {0, 0, 0}},         {60, 0.7f, {9000.3, -4000.1, 7000}},
                                  {30, 2.9f, {3.3, 1.7, -8}}, {240, -1.1f, {-9500, 9500, 40}},
                                  {10, 4, {0, 0, 0}},         {128, 0.01f, {500, 0.1234, 0}}};
    *level = (test_level){
        .variant = variant,
        .dt = 1 / VARIANTS[variant].rate,
        .frame = {VARIANTS[variant].origin, quat_from_axis_angle(UP, VARIANTS[variant].turn)},
        .settings = CAIRN_DEFAULT_CHARACTER};
    level->shapes[MAX_LEVEL_BODIES] = make_capsule((float)RADIUS, 1.2f);
    level_place(level, (cairn_vec3){0, (float)STANDING, 0});
}

void level_close(test_level *level)
{
    for (uint32_t i = 0; i <= MAX_LEVEL_BODIES; i++) {
        cairn_shape_release(level->shapes[i]);
    }
}

static cairn_position in_world(const test_level *level, cairn_vec3 at)
{
    return position_add(level->frame.position, quat_rotate(level->frame.rotation, at));
}

cairn_obstacle *level_add(test_level *level, cairn_shape *shape, cairn_vec3 at, cairn_quat rotation)
{
    cr_assert_lt(level->count, MAX_LEVEL_BODIES);
    level->shapes[level->count] = shape;
    level->bodies[level->count] = (cairn_obstacle){
        level->count + 1, shape, {in_world(level, at), quat_mul(level->frame.rotation, rotation)}};
    return &level->bodies[level->count++];
}

cairn_obstacle *level_add_box(test_level *level, cairn_vec3 low, cairn_vec3 high)
{
    const cairn_vec3 size = vec3_sub(high, low);
    return level_add(level, make_box(size.x, size.y, size.z), vec3_lerp(low, high, 0.5f),
                     CAIRN_QUAT_IDENTITY);
}

void level_add_floor(test_level *level)
{
    level_add_box(level, (cairn_vec3){-100, -1, -100}, (cairn_vec3){100, 0, 100});
}

void level_add_slope(test_level *level, float x, float degrees)
{
    const cairn_quat tilt =
        quat_from_axis_angle((cairn_vec3){0, 0, 1}, degrees * (float)CAIRN_PI / 180);
    level_add(level, make_box(100, 1, 100),
              vec3_add((cairn_vec3){x, 0, 0}, quat_rotate(tilt, (cairn_vec3){0, -0.5f, 0})), tilt);
}

void level_place(test_level *level, cairn_vec3 at)
{
    level->state = (cairn_character_state){{in_world(level, at), CAIRN_QUAT_IDENTITY}};
}

cairn_vec3 level_position(const test_level *level)
{
    return pose_relative_to(level->state.pose, level->frame).position;
}

typedef struct level_search {
    const test_level *level;
    cairn_obstacle found[MAX_LEVEL_BODIES];
} level_search;

/* Gives no more than it must, so that a box that is too small shows. */
static cairn_obstacle_list find_obstacles(void *context, cairn_aabb box)
{
    level_search *search = context;
    uint32_t count = 0;
    for (uint32_t i = 0; i < search->level->count; i++) {
        const cairn_obstacle *body = &search->level->bodies[i];
        const cairn_aabb bounds = cairn_shape_bounds(body->shape, body->pose.rotation);
        if (aabb_overlaps(aabb_shift(bounds, position_to_vec3(body->pose.position)), box)) {
            search->found[count++] = *body;
        }
    }
    return (cairn_obstacle_list){search->found, count};
}

void level_step(test_level *level, cairn_character_input input)
{
    level_search search;
    search.level = level;
    const cairn_capsule_mover mover = {
        level->shapes[MAX_LEVEL_BODIES], level->settings, {0, -9.81f, 0}, find_obstacles, &search};
    input.direction = quat_rotate(level->frame.rotation, input.direction);
    cairn_mover_step(&mover, &level->state, input, level->dt);
}

void level_walk(test_level *level, float x, float z, double seconds)
{
    for (long i = lround(seconds / level->dt); i > 0; i--) {
        level_step(level, (cairn_character_input){{x, 0, z}});
    }
}

double level_overlap(const test_level *level)
{
    const cairn_collider capsule = {level->shapes[MAX_LEVEL_BODIES], level->state.pose};
    double deepest = 0;
    for (uint32_t i = 0; i < level->count; i++) {
        const cairn_collider body = {level->bodies[i].shape, level->bodies[i].pose};
        const cairn_collision collision = collide_afresh(&body, &capsule, 0);
        if (collision.count > 0) {
            deepest = fmax(deepest, -least_separation(&collision));
        }
    }
    return deepest;
}
