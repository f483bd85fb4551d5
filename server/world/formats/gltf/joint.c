/* The joints of KHR_physics_rigid_bodies. Its limits and drives are those of the connected node as
 * the joint's node sees it, so the connected body is a scene's `a`. */
#include "server/world/formats/gltf/level.h"

#include "common/geometry/shape.h"

enum {
    FIRST_ANGULAR = 3,
    WORK_PER_SETTING = 64,
};

/* m or rad: stands in for a bound that is left out. */
static const double UNBOUNDED = CAIRN_MAX_COORDINATE;
/* N or N·m, for a drive with no maxForce. */
static const double ANY_FORCE = 1e12;
/* A damper that follows the mass is a spring with this ratio, which leaves next to no stiffness. */
static const double DAMPER_RATIO = 100;

typedef struct range {
    bool is_set;
    double low, high;
} range;

typedef struct joint_axis {
    range limits;
    bool has_spring, follows_mass, has_motor;
    double stiffness, damping, rest;
    double speed, max_force;
} joint_axis;

typedef struct joint {
    cairn_gltf_level *level;
    uint32_t node;
    joint_axis axes[CAIRN_GLTF_AXIS_COUNT];
    range distance;
    range cone;
    uint32_t cone_axis;
    uint32_t ids[2]; /* of a and b; zero for the world */
    cairn_affine frames[2];
    bool collide;
    bool is_named; /* a joint of the scene has its name already */
} joint;

static bool is_locked(const joint_axis *axis)
{
    return axis->limits.is_set && axis->limits.low == 0 && axis->limits.high == 0;
}

static uint32_t count_locked(const joint_axis *three)
{
    return (uint32_t)(is_locked(&three[0]) + is_locked(&three[1]) + is_locked(&three[2]));
}

static void narrow(range *limits, range to)
{
    *limits =
        limits->is_set ? (range){true, fmax(limits->low, to.low), fmin(limits->high, to.high)} : to;
}

static bool read_number(cairn_fields in, const char *key, double *value)
{
    return cairn_read_real(in, key, -CAIRN_MAX_NUMBER, CAIRN_MAX_NUMBER, value);
}

static bool read_axes(cairn_fields in, const char *key, uint32_t *bits)
{
    const msgpack_object *list = cairn_field(in, key);
    const uint32_t count = cairn_value_length(list);
    bool valid = count >= 1 && count <= 3;
    for (uint32_t i = 0; valid && i < count; i++) {
        uint64_t axis = 0;
        valid = cairn_value_to_uint(cairn_value_at(list, i), &axis) && axis < 3;
        *bits |= valid ? 1U << axis : 0;
    }
    return valid || cairn_refuse(in.error, "%s: must list one to three of 0, 1 and 2", key);
}

/* A soft limit with no width is a spring. */
static void limit_each(joint *made, uint32_t bits, const joint_axis *given)
{
    for (uint32_t i = 0; i < CAIRN_GLTF_AXIS_COUNT; i++) {
        if (bits >> i & 1 && given->has_spring) {
            made->axes[i] = (joint_axis){made->axes[i].limits, true, .stiffness = given->stiffness,
                                         .damping = given->damping, .rest = given->limits.low};
        } else if (bits >> i & 1) {
            narrow(&made->axes[i].limits, given->limits);
        }
    }
}

static bool read_limit(joint *made, cairn_fields in)
{
    const bool is_linear = cairn_field(in, "linearAxes") != NULL;
    joint_axis given = {{true, -UNBOUNDED, UNBOUNDED}};
    range *limits = &given.limits;
    uint32_t bits = 0;
    if (!cairn_fields_need_either(in, "linearAxes", "angularAxes") ||
        !read_axes(in, is_linear ? "linearAxes" : "angularAxes", &bits) ||
        !read_number(in, "min", &limits->low) || !read_number(in, "max", &limits->high) ||
        !read_number(in, "stiffness", &given.stiffness) ||
        !read_number(in, "damping", &given.damping)) {
        return false;
    }
    const int count = __builtin_popcount(bits);
    limits->low = count > 1 ? fmax(limits->low, 0) : limits->low; /* it bounds a length */
    given.has_spring = cairn_field(in, "stiffness") && limits->low == limits->high &&
                       (count == 1 || limits->high == 0);
    if (cairn_field(in, "stiffness") && !given.has_spring) {
        cairn_gltf_approximate(made->level, made->node, CAIRN_GLTF_SOFT_LIMIT);
    }
    if (!cairn_field(in, "min") && !cairn_field(in, "max")) {
        return true;
    }
    if (count == 1 || limits->high == 0) {
        limit_each(made, is_linear ? bits : bits << FIRST_ANGULAR, &given);
    } else if (is_linear && count == 3) {
        narrow(&made->distance, *limits);
    } else if (limits->low > 0) {
        return cairn_fail(in.error, CAIRN_ERROR_UNSUPPORTED,
                          "min: is supported only on one axis, or on three linear ones");
    } else if (!is_linear && count == 2 && !made->cone.is_set) {
        made->cone = *limits;
        made->cone_axis = (uint32_t)__builtin_ctz(~bits);
    } else {
        limits->low = -limits->high;
        limit_each(made, is_linear ? bits : bits << FIRST_ANGULAR, &given);
        cairn_gltf_approximate(made->level, made->node, CAIRN_GLTF_ROUND_LIMIT);
    }
    return true;
}

/* force = stiffness × (positionTarget − position) + damping × (velocityTarget − velocity) */
static bool read_drive(joint *made, cairn_fields in)
{
    static const char *const TYPES[] = {"linear", "angular", NULL};
    static const char *const MODES[] = {"force", "acceleration", NULL};
    uint32_t type = 0;
    uint32_t mode = 0;
    uint64_t index = 0;
    joint_axis drive = {.max_force = ANY_FORCE};
    if (!cairn_fields_require(in, "type axis") || !cairn_read_choice(in, "type", TYPES, &type) ||
        !cairn_read_choice(in, "mode", MODES, &mode) ||
        !cairn_read_whole(in, "axis", 0, 2, &index) ||
        !read_number(in, "stiffness", &drive.stiffness) ||
        !read_number(in, "damping", &drive.damping) ||
        !read_number(in, "positionTarget", &drive.rest) ||
        !read_number(in, "velocityTarget", &drive.speed) ||
        !read_number(in, "maxForce", &drive.max_force)) {
        return false;
    }
    const bool is_capped = cairn_field(in, "maxForce") != NULL;
    drive.follows_mass = mode == 1;
    drive.has_motor = drive.stiffness <= 0 && drive.damping > 0 && (drive.speed != 0 || is_capped);
    drive.has_spring = !drive.has_motor && (drive.stiffness > 0 || drive.damping > 0);
    drive.rest += drive.stiffness > 0 ? drive.damping * drive.speed / drive.stiffness : 0;
    if (drive.has_motor || (drive.has_spring && is_capped)) {
        cairn_gltf_approximate(made->level, made->node, CAIRN_GLTF_DRIVE);
    }
    joint_axis *axis = &made->axes[index + (type == 1 ? FIRST_ANGULAR : 0)];
    drive.limits = axis->limits;
    *axis = drive.has_motor || drive.has_spring ? drive : *axis;
    return true;
}

static bool read_settings(joint *made, cairn_fields in, const char *key,
                          bool (*read)(joint *, cairn_fields))
{
    uint32_t count = 0;
    if (!cairn_read_list(in, key, &count) ||
        !cairn_gltf_spend(made->level->gltf, (uint64_t)WORK_PER_SETTING * count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!read(made, cairn_fields_item(cairn_fields_at(in, key), i))) {
            return cairn_fault_within(in.error, "%s[%u]", key, i);
        }
    }
    return true;
}

static void attach(joint *made, uint32_t end, uint32_t node)
{
    const cairn_gltf_level *level = made->level;
    const cairn_gltf_node *nodes = level->gltf->nodes.items;
    const uint32_t body_node = level->members[node].body_node;
    const cairn_affine place = cairn_affine_rigid(&nodes[node].world);
    const cairn_affine body = body_node == CAIRN_NO_INDEX
                                  ? CAIRN_AFFINE_IDENTITY
                                  : cairn_affine_rigid(&nodes[body_node].world);
    made->ids[end] = body_node == CAIRN_NO_INDEX ? 0 : level->members[body_node].id;
    made->frames[end] = cairn_affine_relative_to(&place, &body);
}

/* Only `b` can be the world. Seen from the other end, each position and speed is reversed. */
static void swap_ends(joint *made)
{
    const cairn_affine frame = made->frames[0];
    made->frames[0] = made->frames[1];
    made->frames[1] = frame;
    made->ids[0] = made->ids[1];
    made->ids[1] = 0;
    bool limits_travel = false;
    for (uint32_t i = 0; i < CAIRN_GLTF_AXIS_COUNT; i++) {
        joint_axis *axis = &made->axes[i];
        axis->limits = (range){axis->limits.is_set, -axis->limits.high, -axis->limits.low};
        axis->rest = -axis->rest;
        axis->speed = -axis->speed;
        limits_travel |= i < FIRST_ANGULAR && axis->limits.is_set;
    }
    if (limits_travel && count_locked(made->axes) < 3 &&
        count_locked(&made->axes[FIRST_ANGULAR]) < 2) {
        cairn_gltf_approximate(made->level, made->node, CAIRN_GLTF_TURNING_LIMIT);
    }
}

static cairn_map_builder open_joint(joint *made, const char *type)
{
    cairn_gltf_level *level = made->level;
    cairn_map_builder map = cairn_map_open(&level->joints);
    cairn_gltf_put_name(level->gltf, &map, &level->joint_names, made->node, made->is_named);
    cairn_write_string(cairn_map_key(&map, "type"), type);
    cairn_write_bool(cairn_map_key(&map, "collide"), made->collide);
    cairn_write_uint(cairn_map_key(&map, "a"), made->ids[0]);
    if (made->ids[1] != 0) {
        cairn_write_uint(cairn_map_key(&map, "b"), made->ids[1]);
    }
    cairn_map_builder frames = cairn_map_open(cairn_map_key(&map, "frames"));
    for (uint32_t end = 0; end < 2; end++) {
        cairn_map_builder frame = cairn_map_open(cairn_map_key(&frames, end == 0 ? "a" : "b"));
        cairn_gltf_put_pose(&frame, &made->frames[end]);
        cairn_map_close(&frame);
    }
    cairn_map_close(&frames);
    made->is_named = true;
    level->joint_count++;
    return map;
}

static void put_range(cairn_map_builder *map, const char *key, range limits)
{
    if (limits.is_set) {
        cairn_write_array(cairn_map_key(map, key), 2);
        cairn_write_real(map->out, limits.low);
        cairn_write_real(map->out, limits.high);
    }
}

static void write_spring(cairn_buffer *out, const joint_axis *axis)
{
    cairn_map_builder map = cairn_map_open(out);
    if (axis->follows_mass) {
        /* For a unit mass, stiffness = ω² and damping = 2 ζ ω. */
        const double omega =
            axis->stiffness > 0 ? sqrt(axis->stiffness) : axis->damping / (2 * DAMPER_RATIO);
        cairn_write_real(cairn_map_key(&map, "frequency"), omega / (2 * CAIRN_PI));
        cairn_write_real(cairn_map_key(&map, "damping"),
                         fmin(axis->damping / (2 * omega), DAMPER_RATIO));
    } else {
        cairn_write_real(cairn_map_key(&map, "stiffness"), axis->stiffness);
        cairn_write_real(cairn_map_key(&map, "damping_coefficient"), axis->damping);
    }
    cairn_write_real(cairn_map_key(&map, "rest"), axis->rest);
    cairn_map_close(&map);
}

static void write_axis(cairn_buffer *out, const joint_axis *axis)
{
    cairn_map_builder map = cairn_map_open(out);
    put_range(&map, "limits", axis->limits);
    if (axis->has_spring) {
        write_spring(cairn_map_key(&map, "spring"), axis);
    }
    if (axis->has_motor) {
        cairn_map_builder motor = cairn_map_open(cairn_map_key(&map, "motor"));
        cairn_write_real(cairn_map_key(&motor, "speed"), axis->speed);
        cairn_write_real(cairn_map_key(&motor, "max_force"), axis->max_force);
        cairn_map_close(&motor);
    }
    cairn_map_close(&map);
}

static void write_generic(joint *made)
{
    const bool is_fixed = count_locked(made->axes) + count_locked(&made->axes[FIRST_ANGULAR]) ==
                          CAIRN_GLTF_AXIS_COUNT;
    cairn_map_builder map = open_joint(made, is_fixed ? "fixed" : "generic");
    if (!is_fixed) {
        cairn_map_builder axes = cairn_map_open(cairn_map_key(&map, "axes"));
        for (uint32_t i = 0; i < CAIRN_GLTF_AXIS_COUNT; i++) {
            if (!is_locked(&made->axes[i])) {
                write_axis(cairn_map_key(&axes, CAIRN_GLTF_AXIS_NAMES[i]), &made->axes[i]);
            }
        }
        cairn_map_close(&axes);
    }
    cairn_map_close(&map);
}

/* A ball joint's cone is about the x of its frames. */
static void write_ball(joint *made)
{
    for (uint32_t end = 0; end < 2; end++) {
        const cairn_affine given = made->frames[end];
        for (uint32_t i = 0; i < 3; i++) {
            made->frames[end].axes[i] = given.axes[(made->cone_axis + i) % 3];
        }
    }
    cairn_map_builder map = open_joint(made, "ball");
    put_range(&map, "limits", (range){true, 0, fmin(made->cone.high, CAIRN_PI)});
    put_range(&map, "twist_limits", made->axes[FIRST_ANGULAR + made->cone_axis].limits);
    cairn_map_close(&map);
}

static void write_distance(joint *made)
{
    cairn_map_builder map = open_joint(made, "distance");
    cairn_write_real(cairn_map_key(&map, "length"), made->distance.high);
    put_range(&map, "limits", made->distance);
    cairn_map_close(&map);
}

static bool is_free(const joint_axis *axis)
{
    return !axis->limits.is_set && !axis->has_spring && !axis->has_motor;
}

static void write_joint(joint *made)
{
    const joint_axis *twist = &made->axes[FIRST_ANGULAR + made->cone_axis];
    const uint32_t swings = (7U & ~(1U << made->cone_axis)) << FIRST_ANGULAR;
    uint32_t held = 0;
    for (uint32_t i = 0; i < CAIRN_GLTF_AXIS_COUNT; i++) {
        held |= is_free(&made->axes[i]) ? 0 : 1U << i;
    }
    if (made->distance.is_set) {
        write_distance(made);
    }
    if (made->cone.is_set && count_locked(made->axes) == 3 && !(held & swings) &&
        !twist->has_spring && !twist->has_motor) {
        write_ball(made);
        return;
    }
    if (made->cone.is_set) {
        limit_each(made, swings, &(joint_axis){{true, -made->cone.high, made->cone.high}});
        cairn_gltf_approximate(made->level, made->node, CAIRN_GLTF_ROUND_LIMIT);
    }
    if (held || made->cone.is_set || !made->distance.is_set) {
        write_generic(made);
    }
}

static bool read_and_write(joint *made, cairn_fields in)
{
    const cairn_gltf_level *level = made->level;
    uint32_t connected = 0;
    cairn_fields settings;
    if (!cairn_fields_require(in, "connectedNode joint") ||
        !cairn_gltf_read_index(in, "connectedNode", cairn_gltf_list(level->gltf, "nodes"),
                               &connected) ||
        !cairn_read_bool(in, "enableCollision", &made->collide) ||
        !cairn_gltf_follow_physics(level->gltf, in, "joint", "physicsJoints", &settings) ||
        !read_settings(made, settings, "limits", read_limit) ||
        !read_settings(made, settings, "drives", read_drive)) {
        return false;
    }
    if (level->members[connected].motion_node == level->members[made->node].motion_node) {
        return true; /* its ends cannot move apart */
    }
    attach(made, 0, connected);
    attach(made, 1, made->node);
    if (made->ids[0] == 0) {
        swap_ends(made);
    }
    write_joint(made);
    return true;
}

static void weld_rider(cairn_gltf_level *level, uint32_t node)
{
    const cairn_gltf_membership *member = &level->members[node];
    cairn_map_builder map = cairn_map_open(&level->joints);
    cairn_write_string(cairn_map_key(&map, "type"), "fixed");
    cairn_write_uint(cairn_map_key(&map, "a"), member->sensor_id);
    cairn_write_uint(cairn_map_key(&map, "b"), level->members[member->motion_node].id);
    cairn_map_close(&map);
    level->joint_count++;
}

bool cairn_gltf_write_joints(cairn_gltf_level *level, uint32_t node)
{
    const cairn_fields in = cairn_gltf_physics(level->gltf, node, "joint");
    if (level->members[node].sensor_id != 0) {
        weld_rider(level, node);
    }
    return !in.map || read_and_write(&(joint){.level = level, .node = node}, in) ||
           cairn_fault_within(in.error, "joint");
}
