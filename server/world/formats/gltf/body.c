/* The bodies of KHR_physics_rigid_bodies: motions, materials, filters and triggers. */
#include "server/world/formats/gltf/level.h"

#include <string.h>

enum {
    MAX_SYSTEMS = 31,
    NO_SYSTEM = 1, /* the group of a collider that is in none, and of any other body */
};

/* kg, of a sensor that rides on a moving body: too little to change how that moves. */
static const float RIDER_MASS = 1e-3f;
/* Of the greatest moment: what an exporter's rounding may add to that of a flat body. */
static const double INERTIA_ROUNDING = 0.005;
/* Cosine. An axis this near one of the world's is that axis. */
static const double ALIGNED = 0.9999;

typedef struct material {
    double friction, restitution;
} material;

typedef struct filter {
    uint32_t group, mask;
} filter;

static bool read_material(cairn_gltf_level *level, uint32_t node, cairn_fields in, material *result)
{
    double at_rest = 0.6;
    if (!cairn_read_real(in, "staticFriction", 0, CAIRN_MAX_NUMBER, &at_rest)) {
        return false;
    }
    *result = (material){at_rest, 0};
    if (!cairn_read_real(in, "dynamicFriction", 0, CAIRN_MAX_NUMBER, &result->friction) ||
        !cairn_read_real(in, "restitution", 0, CAIRN_MAX_NUMBER, &result->restitution)) {
        return false;
    }
    if (cairn_field(in, "staticFriction") && at_rest != result->friction) {
        cairn_gltf_approximate(level, node, CAIRN_GLTF_STATIC_FRICTION);
    }
    if (cairn_field(in, "frictionCombine") ||
        (cairn_field(in, "restitutionCombine") &&
         !cairn_value_is_string(cairn_field(in, "restitutionCombine"), "maximum"))) {
        cairn_gltf_approximate(level, node, CAIRN_GLTF_COMBINE_MODE);
    }
    return true;
}

static uint32_t find_system(const cairn_gltf_level *level, cairn_text name)
{
    uint32_t index = 0;
    while (index < level->systems.count &&
           !(level->systems.items[index].size == name.size &&
             memcmp(level->systems.items[index].data, name.data, name.size) == 0)) {
        index++;
    }
    return index;
}

static bool read_systems(cairn_gltf_level *level, cairn_fields in, const char *key, uint32_t *bits)
{
    uint32_t count = 0;
    if (!cairn_read_list(in, key, &count) ||
        !cairn_gltf_spend(level->gltf, (uint64_t)MAX_SYSTEMS * count)) {
        return false;
    }
    *bits = cairn_field(in, key) ? 0 : *bits;
    for (uint32_t i = 0; i < count; i++) {
        cairn_text name;
        if (!cairn_value_to_text(cairn_value_at(cairn_field(in, key), i), &name)) {
            return cairn_refuse(in.error, "%s[%u]: must be a string", key, i);
        }
        const uint32_t index = find_system(level, name);
        if (index >= MAX_SYSTEMS) {
            return cairn_fail(in.error, CAIRN_ERROR_LIMIT,
                              "%s: the file has over the limit of %d collision systems", key,
                              MAX_SYSTEMS);
        }
        if (index == level->systems.count) {
            cairn_array_push(&level->systems, name);
        }
        *bits |= 2U << index;
    }
    return true;
}

static bool read_filter(cairn_gltf_level *level, cairn_fields in, filter *result)
{
    uint32_t barred = 0;
    *result = (filter){NO_SYSTEM, UINT32_MAX};
    const bool read = read_systems(level, in, "collisionSystems", &result->group) &&
                      read_systems(level, in, "collideWithSystems", &result->mask) &&
                      read_systems(level, in, "notCollideWithSystems", &barred);
    /* The empty set of systems is a subset of any, so a collider that is in none meets all. */
    result->group = result->group == 0 ? NO_SYSTEM : result->group;
    result->mask = (result->mask & ~barred) | NO_SYSTEM;
    return read;
}

static bool put_material_and_filter(cairn_gltf_level *level, cairn_map_builder *map,
                                    const cairn_index_array *nodes, const char *key)
{
    material first = {0};
    filter all = {0};
    for (uint32_t i = 0; i < nodes->count; i++) {
        const uint32_t node = nodes->items[i];
        const cairn_fields in = cairn_gltf_physics(level->gltf, node, key);
        cairn_fields item;
        material own;
        filter meets;
        if (!cairn_gltf_follow_physics(level->gltf, in, "physicsMaterial", "physicsMaterials",
                                       &item) ||
            !read_material(level, node, item, &own) ||
            !cairn_gltf_follow_physics(level->gltf, in, "collisionFilter", "collisionFilters",
                                       &item) ||
            !read_filter(level, item, &meets)) {
            return cairn_fault_within(in.error, "%s", key);
        }
        first = i == 0 ? own : first;
        if (i > 0 && (own.friction != first.friction || own.restitution != first.restitution ||
                      meets.group != all.group || meets.mask != all.mask)) {
            cairn_gltf_approximate(level, node, CAIRN_GLTF_MIXED_COLLIDERS);
        }
        all = (filter){all.group | meets.group, all.mask | meets.mask};
    }
    cairn_write_real(cairn_map_key(map, "friction"), first.friction);
    cairn_write_real(cairn_map_key(map, "restitution"), first.restitution);
    cairn_write_uint(cairn_map_key(map, "group"), all.group);
    cairn_write_uint(cairn_map_key(map, "mask"), all.mask);
    return true;
}

/* Every body has a shape, so one with no collider gets a small ball, which meets nothing. */
static bool put_shape(cairn_gltf_level *level, cairn_map_builder *map, uint32_t node,
                      const cairn_index_array *nodes, const char *key, bool is_dynamic)
{
    const cairn_affine frame = cairn_affine_rigid(&level->gltf->nodes.items[node].world);
    if (!put_material_and_filter(level, map, nodes, key)) {
        return false;
    }
    cairn_map_key(map, "shape");
    if (nodes->count > 0) {
        return cairn_gltf_write_colliders(level, nodes, key, &frame, is_dynamic);
    }
    cairn_map_builder ball = cairn_map_open(map->out);
    cairn_write_string(cairn_map_key(&ball, "type"), "sphere");
    cairn_write_real(cairn_map_key(&ball, "radius"), 0.1);
    cairn_map_close(&ball);
    return true;
}

/* A moment of zero stands for an infinite one. It becomes a lock, which is on the world's axes. */
static bool lock_rotation(cairn_dvec3 axis, uint32_t *locks, cairn_error *error)
{
    const double parts[] = {axis.x, axis.y, axis.z};
    for (uint32_t i = 0; i < 3; i++) {
        if (fabs(parts[i]) > ALIGNED) {
            *locks |= 8U << i;
            return true;
        }
    }
    return cairn_fail(
        error, CAIRN_ERROR_UNSUPPORTED,
        "inertiaDiagonal: an infinite moment is supported only about an axis of the world");
}

/* No real body has a moment above the sum of the other two. Gives whether it changed any. */
static bool make_physical(double *moments)
{
    const double greatest = fmax(moments[0], fmax(moments[1], moments[2]));
    const double lack = 2 * greatest - (moments[0] + moments[1] + moments[2]);
    const bool is_impossible = lack > INERTIA_ROUNDING * greatest;
    for (uint32_t i = 0; is_impossible && i < 3; i++) {
        moments[i] += moments[i] > 0 && moments[i] < greatest ? lack / 2 : 0;
    }
    return is_impossible;
}

static bool put_inertia(cairn_gltf_level *level, uint32_t node, cairn_map_builder *map,
                        cairn_fields in, const cairn_affine *frame, uint32_t *locks)
{
    double moments[3] = {0};
    cairn_quat turn = CAIRN_QUAT_IDENTITY;
    if (!cairn_read_reals(in, "inertiaDiagonal", 3, moments) ||
        !cairn_read_rotation(in, "inertiaOrientation", &turn)) {
        return false;
    }
    if (moments[0] == 0 && moments[1] == 0 && moments[2] == 0) {
        *locks |= 7U << 3;
        return true;
    }
    const double greatest = fmax(moments[0], fmax(moments[1], moments[2]));
    for (uint32_t i = 0; i < 3; i++) {
        const cairn_vec3 axis = quat_rotate(turn, dvec3_round(CAIRN_AFFINE_IDENTITY.axes[i]));
        if (moments[i] == 0 &&
            !lock_rotation(cairn_affine_vector(frame, dvec3_from(axis)), locks, in.error)) {
            return false;
        }
        moments[i] = moments[i] == 0 ? greatest : moments[i];
    }
    if (make_physical(moments)) {
        cairn_gltf_approximate(level, node, CAIRN_GLTF_INERTIA);
    }
    cairn_write_position(cairn_map_key(map, "inertia"),
                         (cairn_position){moments[0], moments[1], moments[2]});
    cairn_write_quat(cairn_map_key(map, "inertia_rotation"), turn);
    return true;
}

/* A mass of zero stands for an infinite one too. */
static bool put_mass(cairn_gltf_level *level, uint32_t node, cairn_map_builder *map,
                     cairn_fields in, const cairn_affine *frame)
{
    double mass = 1;
    double gravity = 1;
    uint32_t locks = 0;
    if (!cairn_read_real(in, "mass", 0, CAIRN_MAX_NUMBER, &mass) ||
        !cairn_read_real(in, "gravityFactor", -CAIRN_MAX_NUMBER, CAIRN_MAX_NUMBER, &gravity) ||
        (cairn_field(in, "inertiaDiagonal") && !put_inertia(level, node, map, in, frame, &locks))) {
        return false;
    }
    if (cairn_field(in, "mass")) {
        cairn_write_real(cairn_map_key(map, "mass"), mass == 0 ? 1 : mass);
    }
    cairn_write_real(cairn_map_key(map, "gravity_scale"), gravity);
    locks |= mass == 0 ? 7 : 0;
    cairn_write_array(cairn_map_key(map, "locks"), (uint32_t)__builtin_popcount(locks));
    for (uint32_t i = 0; i < CAIRN_GLTF_AXIS_COUNT; i++) {
        if (locks >> i & 1) {
            cairn_write_string(map->out, CAIRN_GLTF_AXIS_NAMES[i]);
        }
    }
    return true;
}

static bool put_motion(cairn_gltf_level *level, uint32_t node, cairn_map_builder *map,
                       cairn_fields in, bool is_kinematic)
{
    const cairn_affine *world = &level->gltf->nodes.items[node].world;
    const cairn_affine frame = cairn_affine_rigid(world);
    const cairn_affine stretch = cairn_affine_relative_to(world, &frame);
    cairn_dvec3 velocity = {0};
    cairn_dvec3 spin = {0};
    cairn_dvec3 center = {0};
    if (!cairn_gltf_read_vector(in, "linearVelocity", &velocity) ||
        !cairn_gltf_read_vector(in, "angularVelocity", &spin) ||
        !cairn_gltf_read_vector(in, "centerOfMass", &center)) {
        return false;
    }
    cairn_write_position(cairn_map_key(map, "velocity"), cairn_affine_vector(&frame, velocity));
    cairn_write_position(cairn_map_key(map, "angular_velocity"), cairn_affine_vector(&frame, spin));
    if (cairn_field(in, "centerOfMass")) {
        cairn_write_position(cairn_map_key(map, "center_of_mass"),
                             cairn_affine_point(&stretch, center));
    }
    return is_kinematic || put_mass(level, node, map, in, &frame);
}

/* Its own collider, and those of the descendants that move with it. */
static void list_colliders(const cairn_gltf_level *level, uint32_t node, cairn_index_array *nodes)
{
    const cairn_gltf *gltf = level->gltf;
    for (uint32_t i = gltf->nodes.items[node].first; i < gltf->nodes.items[node].end;) {
        const uint32_t other = gltf->order.items[i];
        const bool is_own = level->members[other].body_node == node;
        if (is_own && cairn_gltf_physics(gltf, other, "collider").map) {
            cairn_array_push(nodes, other);
        }
        i = is_own ? i + 1 : gltf->nodes.items[other].end;
    }
}

static bool write_solid(cairn_gltf_level *level, uint32_t node)
{
    const cairn_fields motion = cairn_gltf_physics(level->gltf, node, "motion");
    bool is_kinematic = false;
    if (motion.map && !(cairn_fields_check_map(motion) &&
                        cairn_read_bool(motion, "isKinematic", &is_kinematic))) {
        return cairn_fault_within(motion.error, "motion");
    }
    cairn_map_builder map = cairn_gltf_open_body(level, node,
                                                 !motion.map    ? "static"
                                                 : is_kinematic ? "kinematic"
                                                                : "dynamic",
                                                 false);
    cairn_index_array colliders = {0};
    list_colliders(level, node, &colliders);
    level->members[node].id = level->body_count;
    const bool written =
        put_shape(level, &map, node, &colliders, "collider", motion.map && !is_kinematic) &&
        (!motion.map || put_motion(level, node, &map, motion, is_kinematic) ||
         cairn_fault_within(motion.error, "motion"));
    cairn_map_close(&map);
    cairn_array_free(&colliders);
    return written;
}

/* A trigger becomes a sensor. One that only lists other triggers leaves them as they are. */
static bool write_sensor(cairn_gltf_level *level, uint32_t node)
{
    cairn_gltf_membership *member = &level->members[node];
    const bool rides = member->motion_node != CAIRN_NO_INDEX;
    cairn_map_builder map =
        cairn_gltf_open_body(level, node, rides ? "dynamic" : "static", member->body_node == node);
    cairn_write_bool(cairn_map_key(&map, "sensor"), true);
    if (rides) {
        member->sensor_id = level->body_count;
        cairn_write_float(cairn_map_key(&map, "mass"), RIDER_MASS);
        cairn_write_uint(cairn_map_key(&map, "gravity_scale"), 0);
    }
    const bool written =
        put_shape(level, &map, node, &(cairn_index_array){&node, 1, 1}, "trigger", rides);
    cairn_map_close(&map);
    return written;
}

bool cairn_gltf_write_bodies(cairn_gltf_level *level, uint32_t node)
{
    const cairn_fields trigger = cairn_gltf_physics(level->gltf, node, "trigger");
    return (level->members[node].body_node != node || write_solid(level, node)) &&
           (!trigger.map || cairn_field(trigger, "nodes") || write_sensor(level, node));
}
