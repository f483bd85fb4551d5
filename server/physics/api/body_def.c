/* The API of a body's definition, which needs no world. */
#include "server/physics/api/checks.h"
#include "server/physics/bodies/inertia.h"
#include "server/physics/tuning.h"

#include <float.h>

cairn_body_def cairn_body_default_def(void)
{
    return (cairn_body_def){.properties = {.density = 1000,
                                           .friction = 0.6f,
                                           .gravity_scale = 1,
                                           .group = 1,
                                           .mask = UINT32_MAX,
                                           .can_sleep = true,
                                           .distribution.inertia_rotation = CAIRN_QUAT_IDENTITY,
                                           .character = CAIRN_DEFAULT_CHARACTER},
                            .state = {.pose = {.rotation = CAIRN_QUAT_IDENTITY}}};
}

static bool check_mass(const cairn_body_properties *properties, cairn_error *error)
{
    if (properties->mass != 0) {
        return cairn_check_range("mass", properties->mass, CAIRN_MIN_MASS, CAIRN_MAX_MASS, " kg",
                                 error);
    }
    if (!(properties->density > 0 && properties->density <= FLT_MAX)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "density: must be above 0, not %g",
                          properties->density);
    }
    const float mass = cairn_mass_of(properties);
    return properties->type != CAIRN_BODY_DYNAMIC ||
           (mass >= CAIRN_MIN_MASS_TOLERANCE * CAIRN_MIN_MASS && mass <= CAIRN_MAX_MASS) ||
           cairn_fail(
               error, CAIRN_ERROR_BAD_REQUEST,
               "density: %g gives this shape a mass of %g kg, which must be from %g to %g kg",
               properties->density, mass, CAIRN_MIN_MASS, CAIRN_MAX_MASS);
}

static bool check_character(const cairn_body_properties *properties, cairn_error *error)
{
    const char *fault = NULL;
    if (cairn_shape_describe(properties->shape).type != CAIRN_SHAPE_CAPSULE) {
        fault = "shape: a character's must be a capsule";
    } else if (properties->type != CAIRN_BODY_DYNAMIC) {
        fault = "type: a character must be dynamic";
    } else if (properties->sensor) {
        fault = "sensor: a character cannot be one";
    } else if (properties->locks & (CAIRN_LOCK_X | CAIRN_LOCK_Y | CAIRN_LOCK_Z)) {
        fault = "locks: a character cannot be locked along an axis";
    }
    return fault ? cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s", fault)
                 : cairn_character_settings_check(properties->character, error);
}

/* No moment of a real body exceeds the sum of the other two. A flat one has them equal, so rounded
 * figures get some room. */
static bool check_moments(cairn_vec3 moments, float mass, cairn_error *error)
{
    const float rounding = 1.01f;
    const float least = cairn_min(moments.x, cairn_min(moments.y, moments.z));
    const float greatest = cairn_max(moments.x, cairn_max(moments.y, moments.z));
    const float others = moments.x + moments.y + moments.z - greatest;
    if (!(least > 0 && isfinite(others))) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "inertia: each moment must be above 0");
    }
    if (greatest > rounding * others) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "inertia: no body has a moment, %g, above the sum of the other two, %g",
                          greatest, others);
    }
    if (greatest > CAIRN_MAX_INERTIA_RATIO * least) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "inertia: the greatest moment must be at most %g times the least",
                          CAIRN_MAX_INERTIA_RATIO);
    }
    const float low = CAIRN_MIN_SPECIFIC_INERTIA * mass;
    const float high = CAIRN_MAX_SPECIFIC_INERTIA * mass;
    return mass == 0 || (least >= low && greatest <= high) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "inertia: for a mass of %g kg, each moment must be from %g to %g kg·m²", mass,
                      low, high);
}

static bool check_distribution(const cairn_body_properties *properties, cairn_error *error)
{
    const cairn_mass_distribution *given = &properties->distribution;
    if (properties->is_character && (given->has_center || given->has_inertia)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s: a character has its shape's",
                          given->has_center ? "center_of_mass" : "inertia");
    }
    if (given->has_center && !cairn_check_length("center_of_mass", given->center,
                                                 CAIRN_MAX_CENTER_OFFSET, " m", error)) {
        return false;
    }
    if (!given->has_inertia) {
        return vec3_is_zero(quat_vector(given->inertia_rotation)) ||
               cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "inertia_rotation: means nothing without inertia");
    }
    const float mass = properties->type == CAIRN_BODY_DYNAMIC ? cairn_mass_of(properties) : 0;
    return check_moments(given->inertia, mass, error) &&
           cairn_check_rotation("inertia_rotation", given->inertia_rotation, error);
}

static bool check_properties(const cairn_body_properties *properties, cairn_error *error)
{
    if (!properties->shape) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "shape: is required");
    }
    if (properties->type > CAIRN_BODY_KINEMATIC) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "type: is not a body's type");
    }
    if (properties->locks >= 2 * CAIRN_LOCK_TURN_Z) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "locks: holds one that is not known");
    }
    if (properties->type == CAIRN_BODY_DYNAMIC &&
        cairn_shape_measure(properties->shape)->is_surface) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "type: a %s must be static or kinematic; a hull or a compound can be "
                          "dynamic",
                          cairn_shape_describe(properties->shape).type == CAIRN_SHAPE_MESH
                              ? "mesh"
                              : "height field");
    }
    return (!properties->is_character || check_character(properties, error)) &&
           check_mass(properties, error) && check_distribution(properties, error) &&
           cairn_check_range("gravity_scale", properties->gravity_scale, -CAIRN_MAX_GRAVITY_SCALE,
                             CAIRN_MAX_GRAVITY_SCALE, "", error) &&
           cairn_check_length("surface_velocity", properties->surface_velocity, CAIRN_MAX_SPEED,
                              " m/s", error) &&
           cairn_check_range("friction", properties->friction, 0, CAIRN_MAX_FRICTION, "", error) &&
           cairn_check_range("restitution", properties->restitution, 0, 1, "", error) &&
           cairn_check_range("rolling_resistance", properties->rolling_resistance, 0,
                             CAIRN_MAX_ROLLING_RESISTANCE, "", error) &&
           cairn_check_range("linear_damping", properties->linear_damping, 0, CAIRN_MAX_DAMPING,
                             " per second", error) &&
           cairn_check_range("angular_damping", properties->angular_damping, 0, CAIRN_MAX_DAMPING,
                             " per second", error);
}

static bool check_speeds(const cairn_body_state *state, cairn_error *error)
{
    return cairn_check_length("velocity", state->velocity, CAIRN_MAX_SPEED, " m/s", error) &&
           cairn_check_length("angular_velocity", state->angular_velocity, CAIRN_MAX_ANGULAR_SPEED,
                              " rad/s", error);
}

static bool check_stillness(const cairn_body_def *def, cairn_error *error)
{
    const cairn_body_state *state = &def->state;
    if (state->asleep && def->properties.type != CAIRN_BODY_DYNAMIC) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "asleep: only a dynamic body can be");
    }
    if (vec3_is_zero(state->velocity) && vec3_is_zero(state->angular_velocity)) {
        return true;
    }
    const char *key = vec3_is_zero(state->velocity) ? "angular_velocity" : "velocity";
    if (def->properties.type == CAIRN_BODY_STATIC) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "%s: a static body cannot move; make it kinematic", key);
    }
    return !state->asleep || cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                                        "%s: a body that is asleep cannot have one", key);
}

bool cairn_body_check(const cairn_body_def *def, cairn_error *error)
{
    return check_properties(&def->properties, error) &&
           cairn_check_position("position", def->state.pose.position, error) &&
           cairn_check_rotation("rotation", def->state.pose.rotation, error) &&
           check_speeds(&def->state, error) && check_stillness(def, error);
}

cairn_vec3 cairn_body_local_center(const cairn_body_properties *properties)
{
    return properties->distribution.has_center ? properties->distribution.center
                                               : cairn_shape_measure(properties->shape)->center;
}

bool cairn_body_def_apply_impulse(cairn_body_def *def, cairn_vec3 impulse,
                                  const cairn_position *point, cairn_error *error)
{
    if (def->properties.type != CAIRN_BODY_DYNAMIC) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "body: only a dynamic one can be pushed");
    }
    if (!cairn_check_length("impulse", impulse, CAIRN_MAX_FORCE, " N·s", error) ||
        (point && !cairn_check_position("point", *point, error))) {
        return false;
    }
    const cairn_shape_measures measures = cairn_measures_of(&def->properties);
    const cairn_body body = {.measures = &measures,
                             .properties = def->properties,
                             .inverse_mass = 1 / cairn_mass_of(&def->properties),
                             .isotropic = cairn_is_isotropic(&measures.inertia)};
    cairn_body_state after = def->state;
    after.velocity = vec3_add_scaled(
        after.velocity, vec3_mul(impulse, cairn_free_axes(def->properties.locks).linear),
        body.inverse_mass);
    if (point && !def->properties.is_character) {
        const cairn_pose pose = {after.pose.position, cairn_unit_rotation(after.pose.rotation)};
        const cairn_vec3 arm = position_sub(*point, cairn_center_of(pose, &measures));
        after.angular_velocity = vec3_add(
            after.angular_velocity,
            mat3_apply(cairn_body_inverse_inertia(&body, pose.rotation), vec3_cross(arm, impulse)));
    }
    if (!check_speeds(&after, error)) {
        cairn_error_prefix(error, "impulse: is too strong for this body: ");
        return false;
    }
    def->state = after;
    return true;
}

bool cairn_force_check(cairn_vec3 force, cairn_vec3 torque, cairn_error *error)
{
    return cairn_check_length("force", force, CAIRN_MAX_FORCE, " N", error) &&
           cairn_check_length("torque", torque, CAIRN_MAX_FORCE, " N·m", error);
}
