#include "server/world/definition/joint_axis.h"

typedef enum axis_key {
    AXIS = 1 << 0,
    LIMITS = 1 << 1,
    MOTOR = 1 << 2,
    SPEED = 1 << 3,
    MAX_FORCE = 1 << 4,
    TARGET = 1 << 5,
    SPRING = 1 << 6,
    FREQUENCY = 1 << 7,
    DAMPING = 1 << 8,
    STIFFNESS = 1 << 9,
    DAMPING_COEFFICIENT = 1 << 10,
    REST = 1 << 11,
    MOTOR_KEYS = SPEED | MAX_FORCE | TARGET,
    SPRING_KEYS = FREQUENCY | DAMPING | STIFFNESS | DAMPING_COEFFICIENT | REST,
} axis_key;

/* ---- Reading ---- */

/* Gives whether the key has a value. */
static bool note(cairn_axis_patch *patch, cairn_fields in, const char *key, axis_key bit)
{
    const msgpack_object *value = cairn_value_find_raw(in.map, key);
    if (cairn_value_is_given(value)) {
        patch->stated |= (uint16_t)bit;
    } else if (cairn_value_is(value, MSGPACK_OBJECT_NIL)) {
        patch->removed |= (uint16_t)bit;
    }
    return patch->stated & bit;
}

static bool read_number(cairn_axis_patch *patch, cairn_fields in, const char *key, axis_key bit,
                        float *value)
{
    return !note(patch, in, key, bit) || cairn_read_float(in, key, value);
}

static bool read_motor_keys(cairn_axis_patch *patch, cairn_fields in, cairn_quat *target_rotation)
{
    cairn_joint_motor *motor = &patch->value.motor;
    patch->stated |= MOTOR;
    motor->servo = note(patch, in, "target", TARGET);
    return read_number(patch, in, "speed", SPEED, &motor->speed) &&
           read_number(patch, in, "max_force", MAX_FORCE, &motor->max_force) &&
           (target_rotation ? cairn_read_rotation(in, "target", target_rotation)
                            : cairn_read_float(in, "target", &motor->target));
}

static bool read_spring_keys(cairn_axis_patch *patch, cairn_fields in)
{
    cairn_joint_spring *spring = &patch->value.spring;
    return (!note(patch, in, "frequency", FREQUENCY) ||
            cairn_read_positive(in, "frequency", &spring->frequency)) &&
           read_number(patch, in, "damping", DAMPING, &spring->damping) &&
           read_number(patch, in, "stiffness", STIFFNESS, &spring->stiffness) &&
           read_number(patch, in, "damping_coefficient", DAMPING_COEFFICIENT,
                       &spring->damping_coefficient) &&
           read_number(patch, in, "rest", REST, &patch->value.rest);
}

static bool read_motor(cairn_axis_patch *patch, cairn_fields axis, cairn_quat *target_rotation)
{
    if (!note(patch, axis, "motor", MOTOR)) {
        patch->removed |= patch->removed & MOTOR ? MOTOR_KEYS : 0;
        return true;
    }
    const cairn_fields in = cairn_fields_at(axis, "motor");
    return (cairn_fields_check(in, (cairn_keys){NULL, "max_force speed target", NULL}) &&
            read_motor_keys(patch, in, target_rotation)) ||
           cairn_fault_within(in.error, "motor");
}

static bool read_spring(cairn_axis_patch *patch, cairn_fields axis)
{
    if (!note(patch, axis, "spring", SPRING)) {
        patch->removed |= patch->removed & SPRING ? SPRING_KEYS : 0;
        return true;
    }
    const cairn_fields in = cairn_fields_at(axis, "spring");
    return (cairn_fields_check(in, (cairn_keys){NULL, CAIRN_SPRING_KEYS, NULL}) &&
            read_spring_keys(patch, in)) ||
           cairn_fault_within(in.error, "spring");
}

bool cairn_joint_limits_read(cairn_fields in, const char *key, cairn_joint_limits *limits)
{
    double range[2] = {0};
    const bool read = cairn_read_reals(in, key, 2, range);
    *limits = (cairn_joint_limits){cairn_field(in, key) != NULL, (float)range[0], (float)range[1]};
    return read;
}

bool cairn_axis_patch_read(cairn_axis_patch *patch, cairn_axis_form form, cairn_fields in,
                           cairn_quat *target_rotation)
{
    *patch = (cairn_axis_patch){.stated = AXIS};
    if (note(patch, in, "limits", LIMITS) &&
        !cairn_joint_limits_read(in, "limits", &patch->value.limits)) {
        return false;
    }
    switch (form) {
    case CAIRN_AXIS_FORM_SUSPENSION:
        return read_spring_keys(patch, in);
    case CAIRN_AXIS_FORM_STEERING:
        return read_motor_keys(patch, in, NULL);
    default:
        return read_motor(patch, in, target_rotation) && read_spring(patch, in);
    }
}

cairn_axis_patch cairn_axis_patch_lock(void)
{
    return (cairn_axis_patch){.removed = AXIS};
}

bool cairn_axis_patch_states_target(const cairn_axis_patch *patch)
{
    return patch->stated & TARGET;
}

bool cairn_axis_patch_states_rest(const cairn_axis_patch *patch)
{
    return patch->stated & REST;
}

/* ---- Applying ---- */

static bool changes(const cairn_axis_patch *patch, axis_key key)
{
    return (patch->stated | patch->removed) & key;
}

static bool has_motor(cairn_joint_motor motor)
{
    return motor.max_force != 0 || motor.speed != 0 || motor.servo;
}

static bool has_spring(cairn_joint_spring spring)
{
    return spring.frequency != 0 || spring.stiffness != 0 || spring.damping_coefficient != 0;
}

static bool apply_motor(const cairn_axis_patch *patch, cairn_joint_motor *motor, cairn_error *error)
{
    const cairn_joint_motor *given = &patch->value.motor;
    if ((patch->stated & (MOTOR | MAX_FORCE)) == MOTOR && !has_motor(*motor)) {
        return cairn_refuse(error, "max_force: missing");
    }
    motor->speed = changes(patch, SPEED) ? given->speed : motor->speed;
    motor->max_force = changes(patch, MAX_FORCE) ? given->max_force : motor->max_force;
    motor->servo = changes(patch, TARGET) ? given->servo : motor->servo;
    motor->target = changes(patch, TARGET) ? given->target : motor->target;
    return true;
}

/* A spring that is given the other measure of stiffness loses the old one, with its damping. */
static bool apply_spring(const cairn_axis_patch *patch, cairn_joint_axis *axis, cairn_error *error)
{
    const cairn_joint_spring *given = &patch->value.spring;
    cairn_joint_spring *spring = &axis->spring;
    if (patch->stated & FREQUENCY) {
        spring->stiffness = spring->damping_coefficient = 0;
    } else if (patch->stated & STIFFNESS || patch->removed & FREQUENCY) {
        spring->frequency = spring->damping = 0;
    }
    spring->frequency = changes(patch, FREQUENCY) ? given->frequency : spring->frequency;
    spring->damping = changes(patch, DAMPING) ? given->damping : spring->damping;
    spring->stiffness = changes(patch, STIFFNESS) ? given->stiffness : spring->stiffness;
    spring->damping_coefficient = changes(patch, DAMPING_COEFFICIENT) ? given->damping_coefficient
                                                                      : spring->damping_coefficient;
    axis->rest = changes(patch, REST) ? patch->value.rest : axis->rest;

    const bool in_newtons = patch->stated & (STIFFNESS | DAMPING_COEFFICIENT);
    if (patch->stated & (SPRING | DAMPING | REST) && !in_newtons && !has_spring(*spring)) {
        return cairn_refuse(error, "frequency: missing, and so is stiffness");
    }
    return spring->damping == 0 || spring->frequency != 0 ||
           cairn_refuse(error, "damping: is a ratio, and goes with frequency; with stiffness, give "
                               "damping_coefficient");
}

bool cairn_axis_patch_apply(const cairn_axis_patch *patch, cairn_axis_form form,
                            cairn_joint_axis *axis, cairn_error *error)
{
    if (!(patch->stated & AXIS)) {
        *axis = patch->removed & AXIS ? (cairn_joint_axis){0} : *axis;
        return true;
    }
    const bool nested = form == CAIRN_AXIS_FORM_NESTED;
    axis->unlocked = true;
    axis->limits = changes(patch, LIMITS) ? patch->value.limits : axis->limits;
    if (!apply_motor(patch, &axis->motor, error)) {
        return nested && cairn_fault_within(error, "motor");
    }
    axis->motor.servo |= form == CAIRN_AXIS_FORM_STEERING;
    return apply_spring(patch, axis, error) || (nested && cairn_fault_within(error, "spring"));
}

/* ---- Writing ---- */

void cairn_joint_limits_write(cairn_map_builder *map, const char *key, cairn_joint_limits limits)
{
    if (limits.enabled) {
        cairn_write_array(cairn_map_key(map, key), 2);
        cairn_write_float(map->out, limits.low);
        cairn_write_float(map->out, limits.high);
    }
}

static void write_motor_keys(cairn_map_builder *map, cairn_joint_motor motor,
                             const cairn_quat *target_rotation)
{
    if (motor.servo && target_rotation) {
        cairn_write_quat(cairn_map_key(map, "target"), *target_rotation);
    } else if (motor.servo) {
        cairn_write_float(cairn_map_key(map, "target"), motor.target);
    }
    if (!motor.servo || motor.speed != 0) {
        cairn_write_float(cairn_map_key(map, "speed"), motor.speed);
    }
    cairn_write_float(cairn_map_key(map, "max_force"), motor.max_force);
}

static void write_spring_keys(cairn_map_builder *map, const cairn_joint_axis *axis)
{
    const cairn_joint_spring *spring = &axis->spring;
    if (spring->frequency != 0) {
        cairn_write_float(cairn_map_key(map, "frequency"), spring->frequency);
        cairn_map_put_unless_zero(map, "damping", spring->damping);
    } else {
        cairn_write_float(cairn_map_key(map, "stiffness"), spring->stiffness);
        cairn_map_put_unless_zero(map, "damping_coefficient", spring->damping_coefficient);
    }
    cairn_map_put_unless_zero(map, "rest", axis->rest);
}

void cairn_axis_write_keys(cairn_map_builder *map, cairn_axis_form form,
                           const cairn_joint_axis *axis, const cairn_quat *target_rotation)
{
    cairn_joint_limits_write(map, "limits", axis->limits);
    if (form == CAIRN_AXIS_FORM_SUSPENSION) {
        write_spring_keys(map, axis);
        return;
    }
    if (form == CAIRN_AXIS_FORM_STEERING) {
        write_motor_keys(map, axis->motor, NULL);
        return;
    }
    if (has_motor(axis->motor)) {
        cairn_map_builder motor = cairn_map_open(cairn_map_key(map, "motor"));
        write_motor_keys(&motor, axis->motor, target_rotation);
        cairn_map_close(&motor);
    }
    if (has_spring(axis->spring) || axis->rest != 0) {
        cairn_map_builder spring = cairn_map_open(cairn_map_key(map, "spring"));
        write_spring_keys(&spring, axis);
        cairn_map_close(&spring);
    }
}
