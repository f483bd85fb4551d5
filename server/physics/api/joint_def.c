/* Checks a joint's definition. */
#include "server/physics/api/checks.h"

#include <stdio.h>

/* Metres or radians: any position that a joint can reach. */
#define MAX_TRAVEL 1e6f

/* Metres: from one corner of the world to the other, and a little more. */
#define LONGEST_ARM 40000.0f

#define MAX_DAMPING_RATIO 100.0f
#define MAX_STIFFNESS 1e15f /* also of a damping coefficient */
#define MAX_CAMBER 1.05f    /* radians */

/* A scene key, such as "axes.x.motor.speed". */
typedef struct key_text {
    char text[64];
} key_text;

static key_text key_within(const char *parent, const char *key)
{
    key_text joined;
    snprintf(joined.text, sizeof joined.text, "%s%s", parent, key);
    return joined;
}

/* The key is only spelt out on failure, since motors are set at every tick. */
static bool check_part(const char *parent, const char *key, float value, float low, float high,
                       const char *unit, cairn_error *error)
{
    return (value >= low && value <= high) ||
           cairn_check_range(key_within(parent, key).text, value, low, high, unit, error);
}

static bool check_frames(const cairn_joint_frames *frames, cairn_error *error)
{
    return cairn_check_length("anchor", frames->a.position, LONGEST_ARM, " m from its body",
                              error) &&
           cairn_check_length("anchor", position_to_vec3(frames->b.position), LONGEST_ARM,
                              " m from its body", error) &&
           cairn_check_rotation("axis", frames->a.rotation, error) &&
           cairn_check_rotation("axis", frames->b.rotation, error) &&
           cairn_check_rotation("initial", frames->initial, error) &&
           cairn_check_range("camber", frames->camber, -MAX_CAMBER, MAX_CAMBER, "", error) &&
           (isfinite(frames->angle + frames->outer_angle) ||
            cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "angle: must be a number"));
}

static bool check_limits(const char *parent, const char *key, cairn_joint_limits limits,
                         float lowest_high, cairn_error *error)
{
    return !limits.enabled ||
           (check_part(parent, key, limits.low, -MAX_TRAVEL, MAX_TRAVEL, "", error) &&
            check_part(parent, key, limits.high, lowest_high, MAX_TRAVEL, "", error) &&
            (limits.low <= limits.high ||
             cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                        "%s%s: the low one, %g, is above the high one, %g", parent, key, limits.low,
                        limits.high)));
}

static bool check_motor(const char *parent, cairn_joint_motor motor, bool turns, cairn_error *error)
{
    const float fastest = turns ? CAIRN_MAX_ANGULAR_SPEED : CAIRN_MAX_SPEED;
    return check_part(parent, "speed", motor.speed, -fastest, fastest, turns ? " rad/s" : " m/s",
                      error) &&
           check_part(parent, "max_force", motor.max_force, 0, CAIRN_MAX_FORCE, "", error) &&
           check_part(parent, "target", motor.target, -MAX_TRAVEL, MAX_TRAVEL, "", error);
}

static bool check_spring(const char *parent, cairn_joint_spring spring, cairn_error *error)
{
    const bool by_frequency = spring.frequency != 0;
    const bool by_stiffness = spring.stiffness != 0 || spring.damping_coefficient != 0;
    return check_part(parent, "frequency", spring.frequency, 0, CAIRN_MAX_SPRING_FREQUENCY, " Hz",
                      error) &&
           check_part(parent, "damping", spring.damping, 0, MAX_DAMPING_RATIO, "", error) &&
           check_part(parent, "stiffness", spring.stiffness, 0, MAX_STIFFNESS, "", error) &&
           check_part(parent, "damping_coefficient", spring.damping_coefficient, 0, MAX_STIFFNESS,
                      "", error) &&
           (!(by_frequency && by_stiffness) ||
            cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                       "%sfrequency: give either this and damping, or stiffness and "
                       "damping_coefficient",
                       parent));
}

static bool check_axes(const cairn_joint_def *def, cairn_error *error)
{
#define AXIS_KEYS(name)                                                                            \
    {                                                                                              \
        "axes." name ".", "axes." name ".motor.", "axes." name ".spring."                          \
    }
    static const struct axis_keys {
        const char *axis, *motor, *spring;
    } generic[] = {AXIS_KEYS("x"),          AXIS_KEYS("y"),          AXIS_KEYS("z"),
                   AXIS_KEYS("rotation_x"), AXIS_KEYS("rotation_y"), AXIS_KEYS("rotation_z")},
      wheel[] = {{"suspension.", "suspension.", "suspension."},
                 {"steering.", "steering.", "steering."}};
#undef AXIS_KEYS
    for (int i = 0; i < CAIRN_AXIS_COUNT; i++) {
        const cairn_joint_axis *axis = &def->axes[i];
        const bool turns = i >= CAIRN_AXIS_ROTATION_X;
        const struct axis_keys *keys = def->type == CAIRN_JOINT_WHEEL ? &wheel[turns] : &generic[i];
        if (axis->unlocked &&
            !(check_limits(keys->axis, "limits", axis->limits, -MAX_TRAVEL, error) &&
              check_motor(keys->motor, axis->motor, turns, error) &&
              check_spring(keys->spring, axis->spring, error) &&
              check_part(keys->spring, "rest", axis->rest, -MAX_TRAVEL, MAX_TRAVEL, "", error))) {
            return false;
        }
    }
    return true;
}

static bool refuse_if(bool present, const char *key, cairn_error *error)
{
    return !present ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s: this type of joint has none", key);
}

static bool check_fit_to_type(const cairn_joint_def *def, cairn_error *error)
{
    const bool no_position = def->type == CAIRN_JOINT_FIXED || def->type == CAIRN_JOINT_GENERIC;
    return refuse_if(def->limits.enabled && (no_position || def->type == CAIRN_JOINT_GRAB),
                     "limits", error) &&
           refuse_if(def->motor.max_force != 0 && no_position, "motor", error) &&
           refuse_if(def->twist_limits.enabled && def->type != CAIRN_JOINT_BALL, "twist_limits",
                     error);
}

static bool check_drives(const cairn_joint_def *def, cairn_error *error)
{
    const bool is_ball = def->type == CAIRN_JOINT_BALL;
    const bool is_length = def->type == CAIRN_JOINT_DISTANCE;
    const bool turns = is_ball || def->type == CAIRN_JOINT_HINGE || def->type == CAIRN_JOINT_WHEEL;
    return check_limits("", "limits", def->limits, is_ball || is_length ? 0 : -MAX_TRAVEL, error) &&
           check_limits("", "twist_limits", def->twist_limits, -MAX_TRAVEL, error) &&
           check_motor(def->type == CAIRN_JOINT_GRAB ? "" : "motor.", def->motor, turns, error) &&
           (!(is_ball && def->motor.servo) ||
            cairn_check_rotation("motor.target", def->target_rotation, error)) &&
           check_spring("spring.", def->spring, error) &&
           cairn_check_range("rest", def->rest, is_length ? 0 : -MAX_TRAVEL, MAX_TRAVEL, "",
                             error) &&
           cairn_check_range("friction", def->friction, 0, CAIRN_MAX_FORCE, "", error);
}

bool cairn_joint_check(const cairn_joint_def *def, cairn_error *error)
{
    if (def->type >= CAIRN_JOINT_TYPE_COUNT) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "type: is not a joint's type");
    }
    return check_frames(&def->frames, error) && check_fit_to_type(def, error) &&
           check_drives(def, error) && check_axes(def, error) &&
           cairn_check_range("break_force", def->break_force, 0, CAIRN_MAX_FORCE, " N", error) &&
           cairn_check_range("break_torque", def->break_torque, 0, CAIRN_MAX_FORCE, " N·m", error);
}
