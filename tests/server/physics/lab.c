#include "tests/server/physics/lab.h"

void lab_assert_within(double value, double expected, double tolerance, const char *text,
                       const char *file, int line)
{
    cr_assert(fabs(value - expected) <= tolerance, "%s:%d: %s is %g, not %g ± %g", file, line, text,
              value, expected, tolerance);
}

cairn_lab lab_open_on(cairn_physics_machine machine)
{
    cairn_error error;
    const cairn_lab lab = {cairn_physics_create(machine, &error), 1.0 / 60};
    cr_assert(lab.physics, "%s", error.message);
    return lab;
}

cairn_lab lab_open(void)
{
    return lab_open_on((cairn_physics_machine){0});
}

cairn_lab lab_open_weightless(void)
{
    cairn_lab lab = lab_open();
    lab_set_gravity(&lab, (cairn_vec3){0});
    return lab;
}

cairn_lab lab_open_grounded(void)
{
    cairn_lab lab = lab_open();
    lab_add_ground(&lab);
    return lab;
}

void lab_close(cairn_lab *lab)
{
    cairn_physics_destroy(lab->physics);
    for (uint32_t i = 0; i < lab->shapes.count; i++) {
        cairn_shape_release(lab->shapes.items[i]);
    }
    cairn_array_free(&lab->bodies);
    cairn_array_free(&lab->shapes);
}

static void apply_settings(cairn_lab *lab, const cairn_physics_settings *settings)
{
    cairn_error error;
    cr_assert(cairn_physics_set_settings(lab->physics, settings, &error), "%s", error.message);
}

void lab_set_gravity(cairn_lab *lab, cairn_vec3 gravity)
{
    cairn_physics_settings settings = cairn_physics_get_settings(lab->physics);
    settings.gravity = gravity;
    apply_settings(lab, &settings);
}

void lab_slope(cairn_lab *lab, double degrees)
{
    lab_set_gravity(lab, (cairn_vec3){(float)(G * sin(degrees * DEGREE)),
                                      (float)(-G * cos(degrees * DEGREE)), 0});
}

void lab_forbid_sleep(cairn_lab *lab)
{
    cairn_physics_settings settings = cairn_physics_get_settings(lab->physics);
    settings.sleep.enabled = false;
    apply_settings(lab, &settings);
}

cairn_shape_def lab_box(float x, float y, float z)
{
    return (cairn_shape_def){CAIRN_SHAPE_BOX, .size = {x, y, z}};
}

cairn_shape_def lab_sphere(float radius)
{
    return (cairn_shape_def){CAIRN_SHAPE_SPHERE, radius};
}

cairn_shape_def lab_capsule(float radius, float length)
{
    return (cairn_shape_def){CAIRN_SHAPE_CAPSULE, radius, length};
}

cairn_shape_def lab_cylinder(float radius, float length)
{
    return (cairn_shape_def){CAIRN_SHAPE_CYLINDER, radius, length};
}

cairn_quat lab_turn(cairn_vec3 axis, double degrees)
{
    return quat_from_axis_angle(axis, (float)(degrees * DEGREE));
}

cairn_body_handle lab_add_piece(cairn_lab *lab, lab_piece piece)
{
    cairn_error error;
    if (piece.shape.type == CAIRN_SHAPE_SPHERE && piece.shape.radius == 0) {
        piece.shape = lab_box(1, 1, 1);
    }
    cairn_body_def def = cairn_body_default_def();
    cairn_body_properties *properties = &def.properties;
    properties->shape = cairn_shape_create(&piece.shape, &error);
    cr_assert(properties->shape, "%s", error.message);
    properties->tag = lab->bodies.count + 1;
    properties->type = piece.type;
    properties->mass = piece.mass;
    properties->friction = piece.slippery ? 0 : properties->friction;
    properties->restitution = piece.restitution;
    properties->rolling_resistance = piece.rolling_resistance;
    properties->linear_damping = properties->angular_damping = piece.damping;
    properties->locks = piece.locks;
    properties->sensor = piece.sensor;
    properties->can_sleep = !piece.restless;
    const bool turned = quat_dot(piece.rotation, piece.rotation) > 0;
    def.state = (cairn_body_state){{piece.at, turned ? piece.rotation : CAIRN_QUAT_IDENTITY},
                                   piece.velocity,
                                   piece.spin,
                                   piece.asleep};
    cairn_body_handle body;
    cr_assert(cairn_body_create(lab->physics, &def, &body, &error), "%s", error.message);
    cairn_array_push(&lab->bodies, body);
    cairn_array_push(&lab->shapes, properties->shape);
    return body;
}

void lab_add_ground(cairn_lab *lab)
{
    lab_add(lab, lab_box(400, 2, 400), {0, -1, 0}, .type = CAIRN_BODY_STATIC);
}

void lab_add_block(cairn_lab *lab, int width, int height)
{
    const double middle = (width - 1) / 2.0;
    for (int y = 0; y < height; y++) {
        for (int z = 0; z < width; z++) {
            for (int x = 0; x < width; x++) {
                lab_add(lab, .at = {x - middle, y + 0.5, z - middle});
            }
        }
    }
}

static double spread(cairn_random *random, double most)
{
    return cairn_random_between(random, -most, most);
}

void lab_add_column(cairn_lab *lab, int height)
{
    cairn_random random = {1};
    for (int y = 0; y < height; y++) {
        const double x = spread(&random, 0.01);
        lab_add(lab, .at = {x, y + 0.5, spread(&random, 0.01)});
    }
}

void lab_add_pile(cairn_lab *lab, int width, int layers)
{
    const cairn_shape_def shapes[] = {lab_box(1, 1, 1), lab_sphere(0.5f), lab_capsule(0.3f, 0.8f)};
    const float half = 0.85f * (float)width + 0.5f;
    for (int side = -1; side <= 1; side += 2) {
        lab_add(lab, lab_box(1, 40, 2 * half), {side * (double)half, 20, 0},
                .type = CAIRN_BODY_STATIC);
        lab_add(lab, lab_box(2 * half, 40, 1), {0, 20, side * (double)half},
                .type = CAIRN_BODY_STATIC);
    }
    cairn_random random = {2};
    for (int n = 0; n < width * width * layers; n++) {
        const int row = n / width % width;
        const int layer = n / (width * width);
        const double x = (n % width - (width - 1) / 2.0) * 1.5 + spread(&random, 0.1);
        const double z = (row - (width - 1) / 2.0) * 1.5 + spread(&random, 0.1);
        lab_add(lab, shapes[n % 3], {x, 1 + layer * 1.5, z});
    }
}

static cairn_vec3 random_vector(cairn_random *random, double most)
{
    const float x = (float)spread(random, most);
    const float y = (float)spread(random, most);
    return (cairn_vec3){x, y, (float)spread(random, most)};
}

void lab_add_jumble(cairn_lab *lab, cairn_random *random, int count, cairn_position center,
                    float restitution)
{
    const cairn_vec3 corners[] = {{-0.4f, -0.3f, -0.4f},
                                  {0.5f, -0.3f, -0.3f},
                                  {0, -0.3f, 0.5f},
                                  {0, 0.5f, 0},
                                  {0.3f, 0.3f, 0.3f}};
    const cairn_shape_def shapes[] = {
        lab_box(1, 0.6f, 0.8f),
        lab_sphere(0.5f),
        lab_capsule(0.3f, 0.8f),
        lab_cylinder(0.4f, 0.8f),
        {CAIRN_SHAPE_HULL, .points = corners, .point_count = CAIRN_COUNT_OF(corners)}};
    for (int n = 0; n < count; n++) {
        const int row = n / 3 % 3;
        const int layer = n / 9;
        const cairn_vec3 offset =
            vec3_scale((cairn_vec3){(float)(n % 3 - 1), (float)layer, (float)(row - 1)}, 1.6f);
        const cairn_vec3 axis = random_vector(random, 1);
        const cairn_vec3 spin = random_vector(random, 3);
        lab_add(lab, shapes[cairn_random_below(random, CAIRN_COUNT_OF(shapes))],
                position_add(center, offset),
                quat_normalize((cairn_quat){axis.x, axis.y, axis.z, 0.5f}), vec3_negate(offset),
                spin, .restitution = restitution, .rolling_resistance = 0.1f);
    }
}

cairn_joint_def lab_joint_def(const cairn_lab *lab, cairn_joint_type type, cairn_body_handle a,
                              cairn_body_handle b, cairn_position anchor, cairn_vec3 axis)
{
    cairn_error error;
    cairn_joint_def def = {type, .a = a, .b = b};
    const cairn_pose pose_a = lab_state(lab, a).pose;
    const cairn_pose pose_b = lab_state(lab, b.generation != 0 ? b : a).pose;
    cr_assert(cairn_joint_make_frames(&pose_a, b.generation != 0 ? &pose_b : NULL,
                                      type == CAIRN_JOINT_DISTANCE ? pose_a.position : anchor,
                                      anchor, axis, &def.frames, &error),
              "%s", error.message);
    def.rest =
        type == CAIRN_JOINT_DISTANCE ? vec3_length(position_sub(pose_a.position, anchor)) : 0;
    return def;
}

cairn_joint_handle lab_join(cairn_lab *lab, cairn_joint_def def)
{
    cairn_error error;
    cairn_joint_handle joint;
    cr_assert(cairn_joint_create(lab->physics, &def, &joint, &error), "%s", error.message);
    return joint;
}

void lab_set_velocity(cairn_lab *lab, cairn_body_handle body, cairn_vec3 velocity)
{
    cairn_error error;
    cr_assert(cairn_body_set_velocity(lab->physics, body, velocity, (cairn_vec3){0}, &error), "%s",
              error.message);
}

void lab_teleport(cairn_lab *lab, cairn_body_handle body, cairn_position position)
{
    cairn_error error;
    const cairn_pose pose = {position, lab_state(lab, body).pose.rotation};
    cr_assert(cairn_body_teleport(lab->physics, body, pose, &error), "%s", error.message);
}

bool lab_step_if(cairn_lab *lab, bool condition)
{
    if (condition) {
        cairn_physics_step(lab->physics, lab->dt);
    }
    return condition;
}

void lab_run(cairn_lab *lab, double seconds)
{
    for (LAB_STEPS(lab, seconds)) {
    }
}

double lab_run_to_sleep(cairn_lab *lab, double most)
{
    double seconds = 0;
    for (LAB_STEPS(lab, most)) {
        seconds += lab->dt;
        if (lab_awake(lab) == 0) {
            return seconds;
        }
    }
    return INFINITY;
}

double lab_run_for_drift(cairn_lab *lab, double seconds)
{
    cairn_position *starts = cairn_allocate(lab->bodies.count, sizeof *starts);
    for (uint32_t i = 0; i < lab->bodies.count; i++) {
        starts[i] = lab_position(lab, lab->bodies.items[i]);
    }
    double drift = 0;
    for (LAB_STEPS(lab, seconds)) {
        for (uint32_t i = 0; i < lab->bodies.count; i++) {
            drift =
                fmax(drift,
                     vec3_length(position_sub(lab_position(lab, lab->bodies.items[i]), starts[i])));
        }
    }
    free(starts);
    return drift;
}

cairn_body_state lab_state(const cairn_lab *lab, cairn_body_handle body)
{
    return cairn_body_get_state(lab->physics, body);
}

cairn_position lab_position(const cairn_lab *lab, cairn_body_handle body)
{
    return lab_state(lab, body).pose.position;
}

uint32_t lab_awake(const cairn_lab *lab)
{
    return cairn_physics_get_stats(lab->physics).awake_bodies;
}

uint32_t lab_count_events(const cairn_lab *lab, cairn_event_type type)
{
    const cairn_physics_news news = cairn_physics_get_news(lab->physics);
    uint32_t count = 0;
    for (uint32_t i = 0; i < news.event_count; i++) {
        count += news.events[i].type == type;
    }
    return count;
}

lab_totals lab_total(const cairn_lab *lab)
{
    const cairn_vec3 gravity = cairn_physics_get_settings(lab->physics).gravity;
    lab_totals totals = {0};
    for (cairn_body_handle body = {0}; cairn_physics_next_body(lab->physics, &body);) {
        const float mass = cairn_body_get_mass(lab->physics, body);
        const cairn_body_state state = lab_state(lab, body);
        const cairn_shape *shape = cairn_body_get_properties(lab->physics, body).shape;
        const cairn_mat3 inertia = mat3_turn_tensor(cairn_shape_measure(shape)->inertia,
                                                    mat3_from_quat(state.pose.rotation));
        const cairn_vec3 center = position_to_vec3(cairn_body_get_center(lab->physics, body));
        const cairn_vec3 momentum = vec3_scale(state.velocity, mass);
        const cairn_vec3 whirl = vec3_scale(mat3_apply(inertia, state.angular_velocity), mass);
        totals.mass += mass;
        totals.energy +=
            (vec3_dot(momentum, state.velocity) + vec3_dot(whirl, state.angular_velocity)) / 2 -
            mass * vec3_dot(gravity, center);
        totals.momentum = vec3_add(totals.momentum, momentum);
        totals.angular_momentum =
            vec3_add(totals.angular_momentum, vec3_add(whirl, vec3_cross(center, momentum)));
    }
    return totals;
}
