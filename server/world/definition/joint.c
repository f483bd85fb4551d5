#include "server/world/definition/joint.h"

#define COMMON_KEYS "name b friction collide break_force break_torque frames"

static const char *const OPTIONAL_KEYS[] = {
    [CAIRN_JOINT_FIXED] = "anchor spring " COMMON_KEYS,
    [CAIRN_JOINT_BALL] = "anchor axis limits twist_limits motor spring " COMMON_KEYS,
    [CAIRN_JOINT_HINGE] = "anchor axis limits motor spring " COMMON_KEYS,
    [CAIRN_JOINT_SLIDER] = "anchor axis limits motor spring " COMMON_KEYS,
    [CAIRN_JOINT_DISTANCE] = "anchor_a anchor_b length limits motor spring " COMMON_KEYS,
    [CAIRN_JOINT_GENERIC] = "anchor rotation axes " COMMON_KEYS,
    [CAIRN_JOINT_WHEEL] = "anchor axis suspension steering motor " COMMON_KEYS,
};

static bool read_type(cairn_fields in, cairn_joint_type *result)
{
    const char *names[CAIRN_JOINT_TYPE_COUNT + 1] = {0};
    cairn_joint_type types[CAIRN_JOINT_TYPE_COUNT] = {0};
    uint32_t count = 0;
    for (int type = 0; type < CAIRN_JOINT_TYPE_COUNT; type++) {
        if (CAIRN_JOINT_TYPE_NAMES[type]) {
            names[count] = CAIRN_JOINT_TYPE_NAMES[type];
            types[count++] = (cairn_joint_type)type;
        }
    }
    uint32_t choice = 0;
    const bool read =
        cairn_fields_require(in, "type") && cairn_read_choice(in, "type", names, &choice);
    *result = types[choice];
    return read;
}

/* The keys that place a joint which has no `frames`. */
static const char *required_keys(const cairn_joint_def *def)
{
    const bool spins = def->motor.speed != 0 && !def->motor.servo;
    switch (def->type) {
    case CAIRN_JOINT_BALL:
        return def->limits.enabled || def->twist_limits.enabled || spins ? "anchor axis" : "anchor";
    case CAIRN_JOINT_HINGE:
        return "anchor axis";
    case CAIRN_JOINT_SLIDER:
        return "axis";
    case CAIRN_JOINT_DISTANCE:
        return "anchor_a anchor_b";
    case CAIRN_JOINT_GENERIC:
        return "anchor axes";
    case CAIRN_JOINT_WHEEL:
        return "anchor axis suspension";
    default:
        return NULL;
    }
}

static bool read_suspension_axis(cairn_joint_spec *spec, cairn_fields joint)
{
    const cairn_fields in = cairn_fields_at(joint, "suspension");
    return !in.map ||
           (cairn_fields_require(in, "axis") &&
            cairn_read_direction(in, "axis", &spec->suspension_axis)) ||
           cairn_fault_within(in.error, "suspension");
}

static bool read_anchors(cairn_joint_spec *spec, cairn_fields in)
{
    const bool has_two = spec->def.type == CAIRN_JOINT_DISTANCE;
    spec->has_anchor = has_two || cairn_field(in, "anchor");
    return cairn_fields_require(in, required_keys(&spec->def)) &&
           cairn_read_point(in, has_two ? "anchor_a" : "anchor", &spec->anchor_a) &&
           cairn_read_point(in, has_two ? "anchor_b" : "anchor", &spec->anchor_b) &&
           cairn_read_direction(in, "axis", &spec->axis) &&
           cairn_read_rotation(in, "rotation", &spec->rotation) && read_suspension_axis(spec, in);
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
        cairn_field(joint, "anchor_a") || cairn_field(joint, "anchor_b") ||
        cairn_field(joint, "rotation") ||
        cairn_field(cairn_fields_at(joint, "suspension"), "axis")) {
        return cairn_refuse(in.error, "frames: give either these, or anchors and an axis");
    }
    frames->initial = CAIRN_QUAT_IDENTITY;
    if (!cairn_fields_check(in, (cairn_keys){"a b", "angle outer_angle camber initial", NULL}) ||
        !read_frame(in, "a", &a) || !read_frame(in, "b", &frames->b) ||
        !cairn_read_float(in, "angle", &frames->angle) ||
        !cairn_read_float(in, "outer_angle", &frames->outer_angle) ||
        !cairn_read_float(in, "camber", &frames->camber) ||
        !cairn_read_rotation(in, "initial", &frames->initial)) {
        return cairn_fault_within(in.error, "frames");
    }
    frames->a = (cairn_transform){position_to_vec3(a.position), a.rotation};
    return spec->def.type != CAIRN_JOINT_DISTANCE || cairn_fields_require(joint, "length");
}

bool cairn_joint_spec_read(cairn_joint_spec *spec, cairn_fields in)
{
    cairn_joint_type type = CAIRN_JOINT_FIXED;
    if (!cairn_fields_check_map(in) || !read_type(in, &type) ||
        !cairn_fields_check(in, (cairn_keys){"type a", OPTIONAL_KEYS[type], NULL})) {
        return false;
    }
    *spec = (cairn_joint_spec){.def.type = type,
                               .axis = {1, 0, 0},
                               .rotation = CAIRN_QUAT_IDENTITY,
                               .has_frames = cairn_field(in, "frames") != NULL,
                               .has_length = cairn_field(in, "length") != NULL};
    cairn_joint_patch settings;
    return cairn_read_name(in, "name", &spec->name) && cairn_read_reference(in, "a", &spec->a) &&
           cairn_read_reference(in, "b", &spec->b) && cairn_joint_patch_read(&settings, in) &&
           cairn_joint_patch_apply(&settings, &spec->def, in.error) &&
           (spec->has_frames ? read_frames(spec, in) : read_anchors(spec, in));
}

static bool make_frames(const cairn_joint_spec *spec, const cairn_pose *a, const cairn_pose *b,
                        cairn_joint_frames *frames, cairn_error *error)
{
    const cairn_position anchor = spec->has_anchor ? spec->anchor_a : a->position;
    switch (spec->def.type) {
    case CAIRN_JOINT_GENERIC:
        return cairn_joint_make_generic_frames(a, b, (cairn_pose){anchor, spec->rotation}, frames,
                                               error);
    case CAIRN_JOINT_WHEEL:
        return cairn_joint_make_wheel_frames(a, b, anchor, spec->axis, spec->suspension_axis,
                                             frames, error);
    default:
        return cairn_joint_make_frames(a, b, anchor, spec->has_anchor ? spec->anchor_b : anchor,
                                       spec->axis, frames, error);
    }
}

bool cairn_joint_spec_place(const cairn_joint_spec *spec, const cairn_pose *a, const cairn_pose *b,
                            cairn_joint_def *def, cairn_error *error)
{
    *def = spec->def;
    if (def->type == CAIRN_JOINT_DISTANCE && !spec->has_length) {
        def->rest = vec3_length(position_sub(spec->anchor_a, spec->anchor_b));
    }
    return (spec->has_frames || make_frames(spec, a, b, &def->frames, error)) &&
           cairn_joint_check(def, error);
}

static void write_frame(cairn_buffer *out, cairn_pose frame)
{
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_position(cairn_map_key(&map, "position"), frame.position);
    cairn_write_quat(cairn_map_key(&map, "rotation"), frame.rotation);
    cairn_map_close(&map);
}

static void write_frames(cairn_buffer *out, const cairn_joint_def *def)
{
    const cairn_joint_frames *frames = &def->frames;
    const cairn_position a = position_add((cairn_position){0}, frames->a.position);
    cairn_map_builder map = cairn_map_open(out);
    write_frame(cairn_map_key(&map, "a"), (cairn_pose){a, frames->a.rotation});
    write_frame(cairn_map_key(&map, "b"), frames->b);
    cairn_map_put_unless_zero(&map, "angle", frames->angle);
    cairn_map_put_unless_zero(&map, "outer_angle", frames->outer_angle);
    cairn_map_put_unless_zero(&map, "camber", frames->camber);
    if (def->type == CAIRN_JOINT_BALL && !vec3_is_zero(quat_vector(frames->initial))) {
        cairn_write_quat(cairn_map_key(&map, "initial"), frames->initial);
    }
    cairn_map_close(&map);
}

void cairn_joint_write_keys(cairn_map_builder *map, const cairn_joint_def *def)
{
    cairn_write_string(cairn_map_key(map, "type"), CAIRN_JOINT_TYPE_NAMES[def->type]);
    write_frames(cairn_map_key(map, "frames"), def);
    cairn_joint_write_settings(map, def);
}
