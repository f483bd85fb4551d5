#include "server/world/definition/joint_settings.h"

/* Metres: more than the world's diagonal. */
#define MAX_LENGTH 1e6

const char *const CAIRN_JOINT_TYPE_NAMES[] = {
    [CAIRN_JOINT_FIXED] = "fixed",       [CAIRN_JOINT_BALL] = "ball",
    [CAIRN_JOINT_HINGE] = "hinge",       [CAIRN_JOINT_SLIDER] = "slider",
    [CAIRN_JOINT_DISTANCE] = "distance", [CAIRN_JOINT_GENERIC] = "generic",
    [CAIRN_JOINT_WHEEL] = "wheel"};

static const char *const AXIS_NAMES[] = {"x", "y", "z", "rotation_x", "rotation_y", "rotation_z"};

/* Sets of joint types. */
enum {
    FIXED = 1 << CAIRN_JOINT_FIXED,
    BALL = 1 << CAIRN_JOINT_BALL,
    HINGE_OR_SLIDER = 1 << CAIRN_JOINT_HINGE | 1 << CAIRN_JOINT_SLIDER,
    DISTANCE = 1 << CAIRN_JOINT_DISTANCE,
    GENERIC = 1 << CAIRN_JOINT_GENERIC,
    WHEEL = 1 << CAIRN_JOINT_WHEEL,
    ANY_TYPE = (1 << CAIRN_JOINT_TYPE_COUNT) - 1,
};

typedef enum setting {
    LIMITS,
    MOTOR,
    SPRING,
    AXES,
    SUSPENSION,
    STEERING,
    TWIST_LIMITS,
    LENGTH,
    FRICTION,
    COLLIDE,
    BREAK_FORCE,
    BREAK_TORQUE,
    SETTING_COUNT,
} setting;

static const struct {
    const char *key;
    uint32_t types; /* that have it */
} SETTINGS[SETTING_COUNT] = {
    [LIMITS] = {"limits", BALL | HINGE_OR_SLIDER | DISTANCE},
    [MOTOR] = {"motor", BALL | HINGE_OR_SLIDER | DISTANCE | WHEEL},
    [SPRING] = {"spring", FIXED | BALL | HINGE_OR_SLIDER | DISTANCE},
    [AXES] = {"axes", GENERIC},
    [SUSPENSION] = {"suspension", WHEEL},
    [STEERING] = {"steering", WHEEL},
    [TWIST_LIMITS] = {"twist_limits", BALL},
    [LENGTH] = {"length", DISTANCE},
    [FRICTION] = {"friction", ANY_TYPE},
    [COLLIDE] = {"collide", ANY_TYPE},
    [BREAK_FORCE] = {"break_force", ANY_TYPE},
    [BREAK_TORQUE] = {"break_torque", ANY_TYPE},
};

static bool mentions(const cairn_joint_patch *patch, setting key)
{
    return patch->mentioned >> key & 1;
}

/* ---- Reading ---- */

static uint32_t find_mentioned(cairn_fields in)
{
    uint32_t mentioned = 0;
    for (setting i = 0; i < SETTING_COUNT; i++) {
        const msgpack_object *value = cairn_value_find_raw(in.map, SETTINGS[i].key);
        const bool removes = i != LENGTH && cairn_value_is(value, MSGPACK_OBJECT_NIL);
        mentioned |= removes || cairn_value_is_given(value) ? 1U << i : 0;
    }
    return mentioned;
}

/* An axis with a map of its own, which nil locks. */
static bool read_axis(cairn_axis_patch *patch, cairn_fields parent, const char *key,
                      cairn_axis_form form)
{
    static const char *const keys[] = {
        [CAIRN_AXIS_FORM_NESTED] = "limits motor spring",
        [CAIRN_AXIS_FORM_SUSPENSION] = ("axis limits " CAIRN_SPRING_KEYS),
        [CAIRN_AXIS_FORM_STEERING] = "target max_force speed limits"};
    const cairn_fields in = cairn_fields_at(parent, key);
    if (cairn_field_is_nil(parent, key)) {
        *patch = cairn_axis_patch_lock();
    }
    return !in.map ||
           (cairn_fields_check(in, (cairn_keys){NULL, keys[form], NULL}) &&
            cairn_axis_patch_read(patch, form, in, NULL)) ||
           cairn_fault_within(in.error, "%s", key);
}

static bool read_axes(cairn_joint_patch *patch, cairn_fields joint)
{
    const cairn_fields in = cairn_fields_at(joint, "axes");
    const cairn_keys keys = {NULL, "x y z rotation_x rotation_y rotation_z", NULL};
    if (in.map && !cairn_fields_check(in, keys)) {
        return cairn_fault_within(in.error, "axes");
    }
    for (cairn_axis i = 0; i < CAIRN_AXIS_COUNT; i++) {
        if (!in.map) {
            patch->axes[i] = cairn_axis_patch_lock();
        } else if (!read_axis(&patch->axes[i], in, AXIS_NAMES[i], CAIRN_AXIS_FORM_NESTED)) {
            return cairn_fault_within(in.error, "axes");
        }
    }
    return true;
}

static bool read_setting(cairn_joint_patch *patch, cairn_fields in, setting which)
{
    const char *key = SETTINGS[which].key;
    double length = 0;
    switch (which) {
    case AXES:
        return read_axes(patch, in);
    case SUSPENSION:
        return read_axis(&patch->axes[CAIRN_AXIS_Y], in, key, CAIRN_AXIS_FORM_SUSPENSION);
    case STEERING:
        return read_axis(&patch->axes[CAIRN_AXIS_ROTATION_Y], in, key, CAIRN_AXIS_FORM_STEERING);
    case TWIST_LIMITS:
        return cairn_joint_limits_read(in, key, &patch->twist_limits);
    case LENGTH: {
        const bool read = cairn_read_real(in, key, 0, MAX_LENGTH, &length);
        patch->length = (float)length;
        return read;
    }
    case FRICTION:
        return cairn_read_float(in, key, &patch->friction);
    case COLLIDE:
        return cairn_read_bool(in, key, &patch->collide);
    case BREAK_FORCE:
        return cairn_read_positive(in, key, &patch->break_force);
    case BREAK_TORQUE:
        return cairn_read_positive(in, key, &patch->break_torque);
    default:
        return true; /* one of the main axis's, which are read together */
    }
}

bool cairn_joint_patch_read(cairn_joint_patch *patch, cairn_fields in)
{
    const msgpack_object *target = cairn_field(cairn_fields_at(in, "motor"), "target");
    *patch =
        (cairn_joint_patch){.mentioned = find_mentioned(in),
                            .target_is_rotation = cairn_value_is(target, MSGPACK_OBJECT_ARRAY)};
    for (setting i = 0; i < SETTING_COUNT; i++) {
        if (mentions(patch, i) && !read_setting(patch, in, i)) {
            return false;
        }
    }
    return cairn_axis_patch_read(&patch->main, CAIRN_AXIS_FORM_NESTED, in,
                                 patch->target_is_rotation ? &patch->target_rotation : NULL);
}

/* ---- Applying ---- */

static bool check_fit(const cairn_joint_patch *patch, cairn_joint_type type, cairn_error *error)
{
    const char *name = CAIRN_JOINT_TYPE_NAMES[type];
    for (setting i = 0; i < SETTING_COUNT; i++) {
        if (mentions(patch, i) && !(SETTINGS[i].types >> type & 1)) {
            return cairn_refuse(error, "%s: a %s joint has none", SETTINGS[i].key, name);
        }
    }
    if (cairn_axis_patch_states_rest(&patch->main) && !(HINGE_OR_SLIDER >> type & 1)) {
        return cairn_refuse(error, "spring.rest: a %s joint has none", name);
    }
    return !cairn_axis_patch_states_target(&patch->main) ||
           patch->target_is_rotation == (type == CAIRN_JOINT_BALL) ||
           cairn_refuse(error, "motor.target: must be %s for a %s joint",
                        type == CAIRN_JOINT_BALL ? "a rotation, [x, y, z, w]," : "a number", name);
}

/* The engine keeps a distance joint's length in `rest`, but it is no part of the spring. */
static cairn_joint_axis main_axis(const cairn_joint_def *def)
{
    return (cairn_joint_axis){true, def->limits, def->motor, def->spring,
                              def->type == CAIRN_JOINT_DISTANCE ? 0 : def->rest};
}

static bool apply_main(const cairn_joint_patch *patch, cairn_joint_def *def, cairn_error *error)
{
    cairn_joint_axis axis = main_axis(def);
    if (!cairn_axis_patch_apply(&patch->main, CAIRN_AXIS_FORM_NESTED, &axis, error)) {
        return false;
    }
    def->limits = axis.limits;
    def->motor = axis.motor;
    def->spring = axis.spring;
    if (def->type != CAIRN_JOINT_DISTANCE) {
        def->rest = axis.rest;
    } else if (mentions(patch, LENGTH)) {
        def->rest = patch->length;
    }
    if (patch->target_is_rotation) {
        def->target_rotation = patch->target_rotation;
    }
    return true;
}

static cairn_axis_form form_of(cairn_joint_type type, cairn_axis axis)
{
    if (type != CAIRN_JOINT_WHEEL) {
        return CAIRN_AXIS_FORM_NESTED;
    }
    return axis == CAIRN_AXIS_Y ? CAIRN_AXIS_FORM_SUSPENSION : CAIRN_AXIS_FORM_STEERING;
}

const char *cairn_joint_axis_key(cairn_joint_type type, cairn_axis axis)
{
    if (type != CAIRN_JOINT_WHEEL) {
        return AXIS_NAMES[axis];
    }
    return SETTINGS[axis == CAIRN_AXIS_Y ? SUSPENSION : STEERING].key;
}

static bool apply_axes(const cairn_joint_patch *patch, cairn_joint_def *def, cairn_error *error)
{
    for (cairn_axis i = 0; i < CAIRN_AXIS_COUNT; i++) {
        if (!cairn_axis_patch_apply(&patch->axes[i], form_of(def->type, i), &def->axes[i], error)) {
            return cairn_fault_within(error, "%s%s",
                                      def->type == CAIRN_JOINT_GENERIC ? "axes." : "",
                                      cairn_joint_axis_key(def->type, i));
        }
    }
    return true;
}

bool cairn_joint_patch_apply(const cairn_joint_patch *patch, cairn_joint_def *def,
                             cairn_error *error)
{
    def->twist_limits = mentions(patch, TWIST_LIMITS) ? patch->twist_limits : def->twist_limits;
    def->friction = mentions(patch, FRICTION) ? patch->friction : def->friction;
    def->collide = mentions(patch, COLLIDE) ? patch->collide : def->collide;
    def->break_force = mentions(patch, BREAK_FORCE) ? patch->break_force : def->break_force;
    def->break_torque = mentions(patch, BREAK_TORQUE) ? patch->break_torque : def->break_torque;
    return check_fit(patch, def->type, error) && apply_main(patch, def, error) &&
           apply_axes(patch, def, error);
}

/* ---- Writing ---- */

static void write_axes(cairn_map_builder *map, const cairn_joint_def *def)
{
    for (cairn_axis i = 0; i < CAIRN_AXIS_COUNT; i++) {
        if (def->axes[i].unlocked) {
            cairn_map_builder axis =
                cairn_map_open(cairn_map_key(map, cairn_joint_axis_key(def->type, i)));
            cairn_axis_write_keys(&axis, form_of(def->type, i), &def->axes[i], NULL);
            cairn_map_close(&axis);
        }
    }
}

void cairn_joint_write_settings(cairn_map_builder *map, const cairn_joint_def *def)
{
    const cairn_joint_axis axis = main_axis(def);
    if (def->type == CAIRN_JOINT_DISTANCE) {
        cairn_write_float(cairn_map_key(map, "length"), def->rest);
    }
    cairn_axis_write_keys(map, CAIRN_AXIS_FORM_NESTED, &axis,
                          def->type == CAIRN_JOINT_BALL ? &def->target_rotation : NULL);
    if (def->type == CAIRN_JOINT_GENERIC) {
        cairn_map_builder axes = cairn_map_open(cairn_map_key(map, "axes"));
        write_axes(&axes, def);
        cairn_map_close(&axes);
    } else {
        write_axes(map, def);
    }
    cairn_joint_limits_write(map, "twist_limits", def->twist_limits);
    cairn_map_put_unless_zero(map, "friction", def->friction);
    if (def->collide) {
        cairn_write_bool(cairn_map_key(map, "collide"), true);
    }
    cairn_map_put_unless_zero(map, "break_force", def->break_force);
    cairn_map_put_unless_zero(map, "break_torque", def->break_torque);
}
