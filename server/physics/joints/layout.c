/* The types of joint, as presets of the six-axis one. */
#include "server/physics/joints/layout.h"

#include "server/physics/tuning.h"

/* Radians: a lower limit that a swing, which is never negative, cannot reach. */
#define NO_LOWER_LIMIT (-1e6f)

static const cairn_joint_axis locked = {.unlocked = false};
static const cairn_joint_axis unlocked = {.unlocked = true};

static bool is_translation(int coordinate)
{
    return coordinate < CAIRN_AXIS_ROTATION_X;
}

static cairn_joint_axis main_axis(const cairn_joint_def *def)
{
    return (cairn_joint_axis){true, def->limits, def->motor, def->spring, def->rest};
}

static cairn_joint_axis ball_coordinate(const cairn_joint_def *def, int coordinate)
{
    if (is_translation(coordinate)) {
        return locked;
    }
    if (coordinate == CAIRN_COORDINATE_SWING) {
        return (cairn_joint_axis){true, {def->limits.enabled, NO_LOWER_LIMIT, def->limits.high}};
    }
    if (coordinate == CAIRN_COORDINATE_TWIST) {
        return (cairn_joint_axis){true, def->twist_limits};
    }
    return (cairn_joint_axis){.unlocked = true, .motor = def->motor, .spring = def->spring};
}

static cairn_joint_axis distance_coordinate(const cairn_joint_def *def, int coordinate)
{
    if (coordinate != CAIRN_AXIS_X) {
        return unlocked;
    }
    cairn_joint_axis length = main_axis(def);
    length.unlocked =
        def->limits.enabled || def->motor.max_force > 0 || cairn_spring_is_on(def->spring);
    return length;
}

/* The solver makes dampers of the springs on its rotations. */
static cairn_joint_axis grab_coordinate(const cairn_joint_def *def)
{
    const cairn_joint_spring usual = {.frequency = CAIRN_GRAB_FREQUENCY, .damping = 1};
    return (cairn_joint_axis){.unlocked = true,
                              .spring = cairn_spring_is_on(def->spring) ? def->spring : usual};
}

static cairn_joint_axis wheel_coordinate(const cairn_joint_def *def, int coordinate)
{
    if (coordinate == CAIRN_AXIS_ROTATION_X) {
        return main_axis(def);
    }
    const bool is_set = coordinate == CAIRN_AXIS_Y || coordinate == CAIRN_AXIS_ROTATION_Y;
    return is_set ? def->axes[coordinate] : locked;
}

cairn_joint_axis cairn_joint_coordinate(const cairn_joint_def *def, int coordinate)
{
    if (def->type == CAIRN_JOINT_BALL) {
        return ball_coordinate(def, coordinate);
    }
    if (coordinate >= CAIRN_AXIS_COUNT) {
        return unlocked;
    }
    switch (def->type) {
    case CAIRN_JOINT_FIXED:
        return (cairn_joint_axis){cairn_spring_is_on(def->spring), .spring = def->spring};
    case CAIRN_JOINT_DISTANCE:
        return distance_coordinate(def, coordinate);
    case CAIRN_JOINT_GRAB:
        return grab_coordinate(def);
    case CAIRN_JOINT_GENERIC:
        return def->axes[coordinate];
    case CAIRN_JOINT_WHEEL:
        return wheel_coordinate(def, coordinate);
    default:
        return coordinate == cairn_joint_main_coordinate(def) ? main_axis(def) : locked;
    }
}

int cairn_joint_main_coordinate(const cairn_joint_def *def)
{
    switch (def->type) {
    case CAIRN_JOINT_BALL:
        return CAIRN_COORDINATE_SWING;
    case CAIRN_JOINT_HINGE:
    case CAIRN_JOINT_WHEEL:
        return CAIRN_AXIS_ROTATION_X;
    case CAIRN_JOINT_SLIDER:
    case CAIRN_JOINT_DISTANCE:
        return CAIRN_AXIS_X;
    default:
        for (int axis = 0; def->type == CAIRN_JOINT_GENERIC && axis < CAIRN_AXIS_COUNT; axis++) {
            if (def->axes[axis].unlocked) {
                return axis;
            }
        }
        return -1;
    }
}

static unsigned coordinates_with_friction(const cairn_joint_def *def)
{
    if (def->friction == 0) {
        return 0;
    }
    const bool along_main = def->type == CAIRN_JOINT_WHEEL || def->type == CAIRN_JOINT_DISTANCE;
    return along_main ? 1U << cairn_joint_main_coordinate(def)
                      : (unsigned)(CAIRN_TRANSLATIONS | CAIRN_ROTATIONS);
}

cairn_joint_layout cairn_joint_layout_of(const cairn_joint_def *def)
{
    cairn_joint_layout layout = {.type = (uint8_t)def->type};
    for (int coordinate = 0; coordinate < CAIRN_COORDINATE_COUNT; coordinate++) {
        const cairn_joint_axis axis = cairn_joint_coordinate(def, coordinate);
        const uint8_t bit = (uint8_t)(1U << coordinate);
        if (!axis.unlocked) {
            layout.locked |= bit;
            continue;
        }
        const bool has_motor = axis.motor.max_force > 0;
        layout.drives[CAIRN_DRIVE_SPRING] |= cairn_spring_is_on(axis.spring) ? bit : 0;
        layout.drives[CAIRN_DRIVE_MOTOR] |= has_motor ? bit : 0;
        layout.drives[CAIRN_DRIVE_FRICTION] |= (uint8_t)(coordinates_with_friction(def) & bit);
        layout.drives[CAIRN_DRIVE_LIMITS] |= axis.limits.enabled ? bit : 0;
        layout.servos |= has_motor && axis.motor.servo ? bit : 0;
    }
    return layout;
}
