#include "server/world/definition/joint.h"

const char *const CAIRN_JOINT_TYPE_NAMES[] = {
    [CAIRN_JOINT_FIXED] = "fixed",       [CAIRN_JOINT_BALL] = "ball",
    [CAIRN_JOINT_HINGE] = "hinge",       [CAIRN_JOINT_SLIDER] = "slider",
    [CAIRN_JOINT_DISTANCE] = "distance", [CAIRN_JOINT_GRAB] = NULL};

#define COMMON_KEYS "name b spring break_force break_torque frames"

static const char *const OPTIONAL_KEYS[] = {
    [CAIRN_JOINT_FIXED] = "anchor " COMMON_KEYS,
    [CAIRN_JOINT_BALL] = "anchor axis limits " COMMON_KEYS,
    [CAIRN_JOINT_HINGE] = "anchor axis limits motor " COMMON_KEYS,
    [CAIRN_JOINT_SLIDER] = "anchor axis limits motor " COMMON_KEYS,
    [CAIRN_JOINT_DISTANCE] = "anchor_a anchor_b length limits motor " COMMON_KEYS,
};

static bool has_axis(cairn_joint_type type)
{
    return type == CAIRN_JOINT_HINGE || type == CAIRN_JOINT_SLIDER;
}

static bool read_anchors(cairn_joint_spec *spec, cairn_fields in)
{
    const cairn_joint_type type = spec->def.type;
    if (type == CAIRN_JOINT_DISTANCE) {
        spec->has_anchor = true;
        return cairn_fields_require(in, "anchor_a anchor_b") &&
               cairn_read_point(in, "anchor_a", &spec->anchor_a) &&
               cairn_read_point(in, "anchor_b", &spec->anchor_b);
    }
    const bool pivots = type == CAIRN_JOINT_BALL || type == CAIRN_JOINT_HINGE;
    const bool needs_axis = has_axis(type) || spec->def.limits.enabled;
    spec->has_anchor = cairn_field(in, "anchor") != NULL;
    return (!pivots || cairn_fields_require(in, "anchor")) &&
           (!needs_axis || cairn_fields_require(in, "axis")) &&
           cairn_read_point(in, "anchor", &spec->anchor_a) &&
           cairn_read_point(in, "anchor", &spec->anchor_b) &&
           cairn_read_direction(in, "axis", &spec->axis);
}

static bool read_frame(cairn_fields frames, const char *key, cairn_pose *frame)
{
    const cairn_fields in = cairn_fields_at(frames, key);
    double p[3] = {0};
    *frame = (cairn_pose){.rotation = CAIRN_QUAT_IDENTITY};
    if (!cairn_fields_check(in, (cairn_keys){NULL, "position rotation", NULL}) ||
        !cairn_read_reals(in, "position", 3, p) ||
        !cairn_read_rotation(in, "rotation", &frame->rotation)) {
        return cairn_fault_within(in.error, "%s", key);
    }
    frame->position = (cairn_position){p[0], p[1], p[2]};
    return true;
}

static bool read_frames(cairn_joint_spec *spec, cairn_fields joint)
{
    const cairn_fields in = cairn_fields_at(joint, "frames");
    cairn_joint_frames *frames = &spec->def.frames;
    cairn_pose a;
    if (cairn_field(joint, "anchor") || cairn_field(joint, "axis") ||
        cairn_field(joint, "anchor_a") || cairn_field(joint, "anchor_b")) {
        return cairn_refuse(in.error, "frames: give either these, or anchors and an axis");
    }
    if (!cairn_fields_check(in, (cairn_keys){"a b", "angle", NULL}) || !read_frame(in, "a", &a) ||
        !read_frame(in, "b", &frames->b) || !cairn_read_float(in, "angle", &frames->angle)) {
        return cairn_fault_within(in.error, "frames");
    }
    frames->a = (cairn_transform){position_to_vec3(a.position), a.rotation};
    frames->initial = CAIRN_QUAT_IDENTITY;
    return spec->def.type != CAIRN_JOINT_DISTANCE || cairn_fields_require(joint, "length");
}

static bool read_limits(cairn_fields in, cairn_joint_limits *limits)
{
    double range[2] = {0};
    const bool read = cairn_read_reals(in, "limits", 2, range);
    *limits =
        (cairn_joint_limits){cairn_field(in, "limits") != NULL, (float)range[0], (float)range[1]};
    return read;
}

static bool read_motor(cairn_fields joint, cairn_joint_motor *motor)
{
    const cairn_fields in = cairn_fields_at(joint, "motor");
    return !in.map ||
           (cairn_fields_check(in, (cairn_keys){"max_force", "speed", NULL}) &&
            cairn_read_float(in, "speed", &motor->speed) &&
            cairn_read_float(in, "max_force", &motor->max_force)) ||
           cairn_fault_within(in.error, "motor");
}

static bool read_spring(cairn_fields joint, cairn_joint_def *def)
{
    const cairn_fields in = cairn_fields_at(joint, "spring");
    const cairn_keys keys = {"frequency", has_axis(def->type) ? "damping rest" : "damping", NULL};
    return !in.map ||
           (cairn_fields_check(in, keys) &&
            cairn_read_positive(in, "frequency", &def->spring.frequency) &&
            cairn_read_float(in, "damping", &def->spring.damping) &&
            cairn_read_float(in, "rest", &def->rest)) ||
           cairn_fault_within(in.error, "spring");
}

bool cairn_joint_spec_read(cairn_joint_spec *spec, cairn_fields in)
{
    uint32_t type = 0;
    if (!cairn_fields_check_map(in) || !cairn_fields_require(in, "type") ||
        !cairn_read_choice(in, "type", CAIRN_JOINT_TYPE_NAMES, &type) ||
        !cairn_fields_check(in, (cairn_keys){"type a", OPTIONAL_KEYS[type], NULL})) {
        return false;
    }
    *spec = (cairn_joint_spec){.def.type = (cairn_joint_type)type,
                               .axis = {1, 0, 0},
                               .has_frames = cairn_field(in, "frames") != NULL,
                               .has_length = cairn_field(in, "length") != NULL};
    cairn_joint_def *def = &spec->def;
    return cairn_read_name(in, "name", &spec->name) && cairn_read_reference(in, "a", &spec->a) &&
           cairn_read_reference(in, "b", &spec->b) && read_limits(in, &def->limits) &&
           read_motor(in, &def->motor) && read_spring(in, def) &&
           cairn_read_float(in, "length", &def->rest) &&
           cairn_read_positive(in, "break_force", &def->break_force) &&
           cairn_read_positive(in, "break_torque", &def->break_torque) &&
           (spec->has_frames ? read_frames(spec, in) : read_anchors(spec, in));
}

bool cairn_joint_spec_place(const cairn_joint_spec *spec, const cairn_pose *a, const cairn_pose *b,
                            cairn_joint_def *def, cairn_error *error)
{
    const cairn_position anchor_a = spec->has_anchor ? spec->anchor_a : a->position;
    const cairn_position anchor_b = spec->has_anchor ? spec->anchor_b : a->position;
    *def = spec->def;
    if (def->type == CAIRN_JOINT_DISTANCE && !spec->has_length) {
        def->rest = vec3_length(position_sub(anchor_a, anchor_b));
    }
    return (spec->has_frames ||
            cairn_joint_make_frames(a, b, anchor_a, anchor_b, spec->axis, &def->frames, error)) &&
           cairn_joint_check(def, error);
}

static void write_frame(cairn_buffer *out, cairn_pose frame)
{
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_position(cairn_map_key(&map, "position"), frame.position);
    cairn_write_quat(cairn_map_key(&map, "rotation"), frame.rotation);
    cairn_map_close(&map);
}

static void write_unless_zero(cairn_map_builder *map, const char *key, float value)
{
    if (value != 0) {
        cairn_write_float(cairn_map_key(map, key), value);
    }
}

static void write_frames(cairn_buffer *out, const cairn_joint_frames *frames)
{
    const cairn_position a = position_add((cairn_position){0}, frames->a.position);
    cairn_map_builder map = cairn_map_open(out);
    write_frame(cairn_map_key(&map, "a"), (cairn_pose){a, frames->a.rotation});
    write_frame(cairn_map_key(&map, "b"), frames->b);
    write_unless_zero(&map, "angle", frames->angle);
    cairn_map_close(&map);
}

void cairn_joint_write_keys(cairn_map_builder *map, const cairn_joint_def *def)
{
    cairn_write_string(cairn_map_key(map, "type"), CAIRN_JOINT_TYPE_NAMES[def->type]);
    write_frames(cairn_map_key(map, "frames"), &def->frames);
    if (def->type == CAIRN_JOINT_DISTANCE) {
        cairn_write_float(cairn_map_key(map, "length"), def->rest);
    }
    if (def->limits.enabled) {
        cairn_write_array(cairn_map_key(map, "limits"), 2);
        cairn_write_float(map->out, def->limits.low);
        cairn_write_float(map->out, def->limits.high);
    }
    if (def->motor.max_force != 0 || def->motor.speed != 0) {
        cairn_map_builder motor = cairn_map_open(cairn_map_key(map, "motor"));
        cairn_write_float(cairn_map_key(&motor, "speed"), def->motor.speed);
        cairn_write_float(cairn_map_key(&motor, "max_force"), def->motor.max_force);
        cairn_map_close(&motor);
    }
    if (def->spring.frequency != 0) {
        cairn_map_builder spring = cairn_map_open(cairn_map_key(map, "spring"));
        cairn_write_float(cairn_map_key(&spring, "frequency"), def->spring.frequency);
        write_unless_zero(&spring, "damping", def->spring.damping);
        write_unless_zero(&spring, "rest", has_axis(def->type) ? def->rest : 0);
        cairn_map_close(&spring);
    }
    write_unless_zero(map, "break_force", def->break_force);
    write_unless_zero(map, "break_torque", def->break_torque);
}
