#include "tests/bench/engine/scene/reader.h"

/* The index of what `map.key` refers to, by name or by id. Ids count from 1. */
static bool resolve(const msgpack_object *map, const char *key, const bench_value_array *names,
                    uint32_t *index, cairn_error *error)
{
    const msgpack_object *reference = cairn_value_find(map, key);
    uint64_t id = 0;
    if (cairn_value_to_uint(reference, &id) && id >= 1 && id <= names->count) {
        *index = (uint32_t)id - 1;
        return true;
    }
    for (*index = 0; reference && *index < names->count; ++*index) {
        if (names->items[*index] && msgpack_object_equal(*names->items[*index], *reference)) {
            return true;
        }
    }
    return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "%s: give an id, or a name that is spelt out in the file", key);
}

static bench_limits limits_at(const msgpack_object *map, const char *key)
{
    const msgpack_object *pair = cairn_value_find(map, key);
    double low = 0;
    double high = 0;
    cairn_value_to_real(cairn_value_at(pair, 0), &low);
    cairn_value_to_real(cairn_value_at(pair, 1), &high);
    return (bench_limits){pair != NULL, (float)low, (float)high};
}

static bool read_type(const msgpack_object *map, bench_joint_type *type, cairn_error *error)
{
    static const char *const NAMES[] = {[BENCH_FIXED] = "fixed",
                                        [BENCH_BALL] = "ball",
                                        [BENCH_HINGE] = "hinge",
                                        [BENCH_SLIDER] = "slider",
                                        [BENCH_WHEEL] = "wheel"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(NAMES); i++) {
        if (bench_has_type(map, NAMES[i])) {
            *type = (bench_joint_type)i;
            return true;
        }
    }
    return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "the peers can be given only fixed, ball, hinge, slider and wheel joints");
}

static bool read_motor_and_spring(const msgpack_object *map, bench_joint *joint, cairn_error *error)
{
    static const char *const MOTOR_KEYS[] = {"speed", "max_force", NULL};
    static const char *const SPRING_KEYS[] = {"frequency", "damping", NULL};
    const msgpack_object *motor = cairn_value_find(map, "motor");
    const msgpack_object *spring = cairn_value_find(map, "spring");
    joint->motor.speed = bench_real_or(motor, "speed", 0);
    joint->motor.max_force = bench_real_or(motor, "max_force", 0);
    joint->spring.frequency = bench_real_or(spring, "frequency", 0);
    joint->spring.damping = bench_real_or(spring, "damping", 0);
    return bench_has_only(motor, MOTOR_KEYS, error) && bench_has_only(spring, SPRING_KEYS, error);
}

static void read_wheel(const msgpack_object *map, bench_joint *joint)
{
    const msgpack_object *suspension = cairn_value_find(map, "suspension");
    const msgpack_object *steering = cairn_value_find(map, "steering");
    const cairn_vec3 up = bench_vector_at(suspension, "axis");
    joint->normal = vec3_normalize_or(vec3_add_scaled(up, joint->axis, -vec3_dot(up, joint->axis)),
                                      joint->normal);
    joint->limits = limits_at(suspension, "limits");
    joint->suspension.stiffness = bench_real_or(suspension, "stiffness", 0);
    joint->suspension.damping_coefficient = bench_real_or(suspension, "damping_coefficient", 0);
    joint->steering.target = bench_real_or(steering, "target", 0);
    joint->steering.max_force = bench_real_or(steering, "max_force", 0);
}

static bool read_joint(const bench_scene *scene, const msgpack_object *map,
                       const bench_value_array *body_names, bench_joint *joint, cairn_error *error)
{
    static const char *const KEYS[] = {
        "name",         "type",  "a",      "b",          "anchor",   "axis", "limits",
        "twist_limits", "motor", "spring", "suspension", "steering", NULL};
    joint->b = BENCH_WORLD;
    if (!read_type(map, &joint->type, error) || !bench_has_only(map, KEYS, error) ||
        !resolve(map, "a", body_names, &joint->a, error) ||
        (cairn_value_find(map, "b") && !resolve(map, "b", body_names, &joint->b, error))) {
        return false;
    }
    joint->anchor = scene->bodies[joint->a].pose.position;
    cairn_value_to_position(cairn_value_find(map, "anchor"), &joint->anchor);
    joint->axis = vec3_normalize_or(bench_vector_at(map, "axis"), (cairn_vec3){1, 0, 0});
    joint->normal = vec3_perpendicular(joint->axis);
    joint->limits = limits_at(map, "limits");
    joint->twist = limits_at(map, "twist_limits");
    if (joint->type == BENCH_WHEEL) {
        read_wheel(map, joint);
    }
    return read_motor_and_spring(map, joint, error);
}

static bool read_command(const msgpack_object *map, const bench_value_array *joint_names,
                         bench_command *command, cairn_error *error)
{
    static const char *const KEYS[] = {"at", "every", "op", "joint", "motor", "steering", NULL};
    static const char *const MOTOR_KEYS[] = {"speed", NULL};
    static const char *const STEERING_KEYS[] = {"target", NULL};
    const msgpack_object *motor = cairn_value_find(map, "motor");
    const msgpack_object *steering = cairn_value_find(map, "steering");
    if (!cairn_value_is_string(cairn_value_find(map, "op"), "set_joint") || !motor == !steering) {
        return cairn_fail(
            error, CAIRN_ERROR_UNSUPPORTED,
            "the peers can be given only a set_joint of motor.speed or of steering.target");
    }
    cairn_value_to_real(cairn_value_find(map, "at"), &command->at);
    cairn_value_to_real(cairn_value_find(map, "every"), &command->every);
    command->input = motor ? BENCH_MOTOR_SPEED : BENCH_STEERING_TARGET;
    command->value =
        motor ? bench_real_or(motor, "speed", 0) : bench_real_or(steering, "target", 0);
    return bench_has_only(map, KEYS, error) && bench_has_only(motor, MOTOR_KEYS, error) &&
           bench_has_only(steering, STEERING_KEYS, error) &&
           resolve(map, "joint", joint_names, &command->joint, error);
}

bool bench_read_joints(bench_scene *scene, const msgpack_object *root,
                       const bench_value_array *body_names, cairn_error *error)
{
    const msgpack_object *joints = cairn_value_find(root, "joints");
    const msgpack_object *script = cairn_value_find(root, "script");
    scene->joint_count = cairn_value_length(joints);
    scene->joints = cairn_allocate(scene->joint_count, sizeof *scene->joints);
    scene->command_count = cairn_value_length(script);
    scene->commands = cairn_allocate(scene->command_count, sizeof *scene->commands);

    bench_value_array names = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->joint_count; i++) {
        const msgpack_object *map = cairn_value_at(joints, i);
        cairn_array_push(&names, cairn_value_find(map, "name"));
        ok = read_joint(scene, map, body_names, &scene->joints[i], error);
        if (!ok) {
            cairn_error_prefix(error, "joints[%u]: ", i);
        }
    }
    for (uint32_t i = 0; ok && i < scene->command_count; i++) {
        ok = read_command(cairn_value_at(script, i), &names, &scene->commands[i], error);
        if (!ok) {
            cairn_error_prefix(error, "script[%u]: ", i);
        }
    }
    cairn_array_free(&names);
    return ok;
}

/* How often it has come due by the start of that step, within a microsecond. */
static double times_due(const bench_command *command, double step)
{
    const double since = step * BENCH_STEP_SECONDS + 1e-6 - command->at;
    if (since < 0) {
        return 0;
    }
    return command->every > 0 ? 1 + floor(since / command->every) : 1;
}

bool bench_command_is_due(const bench_command *command, uint32_t step)
{
    return times_due(command, step) > times_due(command, step - 1.0);
}
