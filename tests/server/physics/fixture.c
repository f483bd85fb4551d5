#include "tests/server/physics/fixture.h"

enum {
    MAX_VALIDATED_BODIES = 500,
    MAX_SCALED_CHILDREN = 4
};

void fixture_assert_within(double value, double expected, double tolerance, const char *text,
                           const char *file, int line)
{
    cr_assert(fabs(value - expected) <= tolerance, "%s:%d: %s is %g, not %g ± %g", file, line, text,
              value, expected, tolerance);
}

static float scale_of(const physics_fixture *fixture)
{
    return fixture->variation.scale > 0 ? fixture->variation.scale : 1;
}

static bool is_varied(const physics_fixture *fixture)
{
    return fixture->variation.heading != 0 || fixture->variation.scale != 0;
}

static cairn_quat heading_of(const physics_fixture *fixture)
{
    return fixture_turn((cairn_vec3){0, 1, 0}, fixture->variation.heading);
}

static cairn_vec3 vary_vector(const physics_fixture *fixture, cairn_vec3 vector)
{
    return is_varied(fixture)
               ? quat_rotate(heading_of(fixture), vec3_scale(vector, scale_of(fixture)))
               : vector;
}

/* About y. */
static cairn_position turn_and_scale(cairn_position p, double degrees, double scale)
{
    const double c = cos(degrees * DEGREE);
    const double s = sin(degrees * DEGREE);
    return (cairn_position){scale * (c * p.x + s * p.z), scale * p.y, scale * (c * p.z - s * p.x)};
}

static cairn_position vary_position(const physics_fixture *fixture, cairn_position position)
{
    const cairn_position origin = fixture->variation.origin;
    const cairn_position p =
        turn_and_scale(position, fixture->variation.heading, scale_of(fixture));
    return (cairn_position){p.x + origin.x, p.y + origin.y, p.z + origin.z};
}

static cairn_body_state vary_state(const physics_fixture *fixture, cairn_body_state state)
{
    const cairn_quat turn = heading_of(fixture);
    return (cairn_body_state){
        {vary_position(fixture, state.pose.position), quat_mul(turn, state.pose.rotation)},
        vary_vector(fixture, state.velocity),
        quat_rotate(turn, state.angular_velocity),
        state.asleep};
}

static cairn_body_state restore_state(const physics_fixture *fixture, cairn_body_state state)
{
    const cairn_quat back = quat_inverse(heading_of(fixture));
    const cairn_position origin = fixture->variation.origin;
    const cairn_position p = state.pose.position;
    const float scale = 1 / scale_of(fixture);
    const cairn_position offset = {p.x - origin.x, p.y - origin.y, p.z - origin.z};
    return (cairn_body_state){
        {turn_and_scale(offset, -fixture->variation.heading, 1.0 / scale_of(fixture)),
         quat_mul(back, state.pose.rotation)},
        vec3_scale(quat_rotate(back, state.velocity), scale),
        quat_rotate(back, state.angular_velocity),
        state.asleep};
}

/* Of a primitive, or a compound of them. */
static cairn_shape *create_scaled(cairn_shape_def def, float scale)
{
    cairn_shape_child children[MAX_SCALED_CHILDREN];
    const uint32_t count = scale != 1 ? def.child_count : 0;
    cr_assert(count <= MAX_SCALED_CHILDREN && (scale == 1 || def.point_count == 0));
    for (uint32_t i = 0; i < count; i++) {
        children[i] = def.children[i];
        children[i].shape = create_scaled(cairn_shape_describe(children[i].shape), scale);
        children[i].placement.position = vec3_scale(children[i].placement.position, scale);
    }
    def.children = count > 0 ? children : def.children;
    def.radius *= scale;
    def.length *= scale;
    def.size = vec3_scale(def.size, scale);
    cairn_error error;
    cairn_shape *shape = cairn_shape_create(&def, &error);
    cr_assert(shape, "%s", error.message);
    for (uint32_t i = 0; i < count; i++) {
        cairn_shape_release(children[i].shape);
    }
    return shape;
}

physics_fixture fixture_open_on(cairn_physics_machine machine)
{
    cairn_error error;
    const physics_fixture fixture = {cairn_physics_create(machine, &error), 1.0 / 60};
    cr_assert(fixture.physics, "%s", error.message);
    return fixture;
}

physics_fixture fixture_open(void)
{
    return fixture_open_on((cairn_physics_machine){0});
}

physics_fixture fixture_open_weightless(void)
{
    physics_fixture fixture = fixture_open();
    fixture_set_gravity(&fixture, (cairn_vec3){0});
    return fixture;
}

physics_fixture fixture_open_grounded(void)
{
    physics_fixture fixture = fixture_open();
    fixture_add_ground(&fixture);
    return fixture;
}

void fixture_close(physics_fixture *fixture)
{
    fixture_validate(fixture);
    cairn_physics_destroy(fixture->physics);
    for (uint32_t i = 0; i < fixture->shapes.count; i++) {
        cairn_shape_release(fixture->shapes.items[i]);
    }
    cairn_array_free(&fixture->bodies);
    cairn_array_free(&fixture->shapes);
}

static void apply_settings(physics_fixture *fixture, const cairn_physics_settings *settings)
{
    cairn_error error;
    cr_assert(cairn_physics_set_settings(fixture->physics, settings, &error), "%s", error.message);
}

/* Elastic crates on a slab of their own. They are not among `bodies`. */
static void add_bystanders(physics_fixture *fixture, uint32_t count)
{
    cairn_error error;
    for (uint32_t i = 0; count > 0 && i <= count; i++) {
        cairn_body_def def = cairn_body_default_def();
        def.properties.shape = create_scaled(fixture_box(1, 1, 1), i == 0 ? 1000 : 1);
        def.properties.type = i == 0 ? CAIRN_BODY_STATIC : CAIRN_BODY_DYNAMIC;
        def.properties.restitution = 0.9f;
        def.properties.can_sleep = false;
        def.state.pose.position = (cairn_position){0.3 * i, i == 0 ? 1500 : 2000 + 1.5 * i, 0};
        cairn_body_handle body;
        cr_assert(cairn_body_create(fixture->physics, &def, &body, &error), "%s", error.message);
        cairn_shape_release(def.properties.shape);
    }
}

physics_fixture fixture_open_varied(fixture_variation variation)
{
    physics_fixture fixture = fixture_open();
    fixture.variation = variation;
    cairn_physics_settings settings = cairn_physics_default_settings();
    settings.gravity = vary_vector(&fixture, settings.gravity);
    settings.sleep.linear *= scale_of(&fixture);
    settings.bounce_threshold *= scale_of(&fixture);
    apply_settings(&fixture, &settings);
    add_bystanders(&fixture, variation.bystanders);
    return fixture;
}

physics_fixture fixture_open_grounded_varied(fixture_variation variation)
{
    physics_fixture fixture = fixture_open_varied(variation);
    fixture_add_ground(&fixture);
    return fixture;
}

void fixture_set_gravity(physics_fixture *fixture, cairn_vec3 gravity)
{
    cairn_physics_settings settings = cairn_physics_get_settings(fixture->physics);
    settings.gravity = vary_vector(fixture, gravity);
    apply_settings(fixture, &settings);
}

void fixture_slope(physics_fixture *fixture, double degrees)
{
    fixture_set_gravity(fixture, (cairn_vec3){(float)(G * sin(degrees * DEGREE)),
                                              (float)(-G * cos(degrees * DEGREE)), 0});
}

void fixture_forbid_sleep(physics_fixture *fixture)
{
    cairn_physics_settings settings = cairn_physics_get_settings(fixture->physics);
    settings.sleep.enabled = false;
    apply_settings(fixture, &settings);
}

cairn_shape_def fixture_box(float x, float y, float z)
{
    return (cairn_shape_def){CAIRN_SHAPE_BOX, .size = {x, y, z}};
}

cairn_shape_def fixture_sphere(float radius)
{
    return (cairn_shape_def){CAIRN_SHAPE_SPHERE, radius};
}

cairn_shape_def fixture_capsule(float radius, float length)
{
    return (cairn_shape_def){CAIRN_SHAPE_CAPSULE, radius, length};
}

cairn_shape_def fixture_cylinder(float radius, float length)
{
    return (cairn_shape_def){CAIRN_SHAPE_CYLINDER, radius, length};
}

cairn_quat fixture_turn(cairn_vec3 axis, double degrees)
{
    return quat_from_axis_angle(axis, (float)(degrees * DEGREE));
}

cairn_body_handle fixture_add_body(physics_fixture *fixture, fixture_body spec)
{
    cairn_error error;
    if (spec.shape.type == CAIRN_SHAPE_SPHERE && spec.shape.radius == 0) {
        spec.shape = fixture_box(1, 1, 1);
    }
    cairn_body_def def = cairn_body_default_def();
    cairn_body_properties *properties = &def.properties;
    const float scale = scale_of(fixture);
    properties->shape = create_scaled(spec.shape, scale);
    properties->tag = fixture->bodies.count + 1;
    properties->type = spec.type;
    properties->mass = spec.mass * scale * scale * scale;
    properties->surface_velocity = vec3_scale(spec.surface_velocity, scale);
    properties->friction = spec.slippery ? 0 : properties->friction;
    properties->restitution = spec.restitution;
    properties->rolling_resistance = spec.rolling_resistance;
    properties->linear_damping = properties->angular_damping = spec.damping;
    properties->locks = spec.locks;
    properties->sensor = spec.sensor;
    properties->can_sleep = !spec.never_sleeps;
    const bool turned = quat_dot(spec.rotation, spec.rotation) > 0;
    def.state = (cairn_body_state){{spec.at, turned ? spec.rotation : CAIRN_QUAT_IDENTITY},
                                   spec.velocity,
                                   spec.spin,
                                   spec.asleep};
    def.state = is_varied(fixture) ? vary_state(fixture, def.state) : def.state;
    cairn_body_handle body;
    cr_assert(cairn_body_create(fixture->physics, &def, &body, &error), "%s", error.message);
    cairn_array_push(&fixture->bodies, body);
    cairn_array_push(&fixture->shapes, properties->shape);
    return body;
}

void fixture_add_ground(physics_fixture *fixture)
{
    fixture_add(fixture, fixture_box(400, 2, 400), {0, -1, 0}, .type = CAIRN_BODY_STATIC);
}

void fixture_add_block(physics_fixture *fixture, int width, int height)
{
    const double middle = (width - 1) / 2.0;
    for (int y = 0; y < height; y++) {
        for (int z = 0; z < width; z++) {
            for (int x = 0; x < width; x++) {
                fixture_add(fixture, .at = {x - middle, y + 0.5, z - middle});
            }
        }
    }
}

static double spread(cairn_random *random, double most)
{
    return cairn_random_between(random, -most, most);
}

void fixture_add_column(physics_fixture *fixture, int height)
{
    cairn_random random = {1};
    for (int y = 0; y < height; y++) {
        const double x = spread(&random, 0.01);
        fixture_add(fixture, .at = {x, y + 0.5, spread(&random, 0.01)});
    }
}

void fixture_add_pile(physics_fixture *fixture, int width, int layers)
{
    const cairn_shape_def shapes[] = {fixture_box(1, 1, 1), fixture_sphere(0.5f),
                                      fixture_capsule(0.3f, 0.8f)};
    const float half = 0.85f * (float)width + 0.5f;
    for (int side = -1; side <= 1; side += 2) {
        fixture_add(fixture, fixture_box(1, 40, 2 * half), {side * (double)half, 20, 0},
                    .type = CAIRN_BODY_STATIC);
        fixture_add(fixture, fixture_box(2 * half, 40, 1), {0, 20, side * (double)half},
                    .type = CAIRN_BODY_STATIC);
    }
    cairn_random random = {2};
    for (int n = 0; n < width * width * layers; n++) {
        const int row = n / width % width;
        const int layer = n / (width * width);
        const double x = (n % width - (width - 1) / 2.0) * 1.5 + spread(&random, 0.1);
        const double z = (row - (width - 1) / 2.0) * 1.5 + spread(&random, 0.1);
        fixture_add(fixture, shapes[n % 3], {x, 1 + layer * 1.5, z});
    }
}

static cairn_vec3 random_vector(cairn_random *random, double most)
{
    const float x = (float)spread(random, most);
    const float y = (float)spread(random, most);
    return (cairn_vec3){x, y, (float)spread(random, most)};
}

void fixture_add_jumble(physics_fixture *fixture, cairn_random *random, int count,
                        cairn_position center, float restitution)
{
    const cairn_vec3 corners[] = {{-0.4f, -0.3f, -0.4f},
                                  {0.5f, -0.3f, -0.3f},
                                  {0, -0.3f, 0.5f},
                                  {0, 0.5f, 0},
                                  {0.3f, 0.3f, 0.3f}};
    const cairn_shape_def shapes[] = {
        fixture_box(1, 0.6f, 0.8f),
        fixture_sphere(0.5f),
        fixture_capsule(0.3f, 0.8f),
        fixture_cylinder(0.4f, 0.8f),
        {CAIRN_SHAPE_HULL, .points = corners, .point_count = CAIRN_COUNT_OF(corners)}};
    for (int n = 0; n < count; n++) {
        const int row = n / 3 % 3;
        const int layer = n / 9;
        const cairn_vec3 offset =
            vec3_scale((cairn_vec3){(float)(n % 3 - 1), (float)layer, (float)(row - 1)}, 1.6f);
        const cairn_vec3 axis = random_vector(random, 1);
        const cairn_vec3 spin = random_vector(random, 3);
        fixture_add(fixture, shapes[cairn_random_below(random, CAIRN_COUNT_OF(shapes))],
                    position_add(center, offset),
                    quat_normalize((cairn_quat){axis.x, axis.y, axis.z, 0.5f}), vec3_negate(offset),
                    spin, .restitution = restitution, .rolling_resistance = 0.1f);
    }
}

cairn_joint_def fixture_joint_def(const physics_fixture *fixture, cairn_joint_type type,
                                  cairn_body_handle a, cairn_body_handle b, cairn_position anchor,
                                  cairn_vec3 axis)
{
    cairn_error error;
    cairn_joint_def def = {type, .a = a, .b = b};
    anchor = vary_position(fixture, anchor);
    axis = vary_vector(fixture, axis);
    const cairn_pose pose_a = cairn_body_get_state(fixture->physics, a).pose;
    const cairn_pose pose_b =
        cairn_body_get_state(fixture->physics, b.generation != 0 ? b : a).pose;
    cr_assert(cairn_joint_make_frames(&pose_a, b.generation != 0 ? &pose_b : NULL,
                                      type == CAIRN_JOINT_DISTANCE ? pose_a.position : anchor,
                                      anchor, axis, &def.frames, &error),
              "%s", error.message);
    def.rest =
        type == CAIRN_JOINT_DISTANCE ? vec3_length(position_sub(pose_a.position, anchor)) : 0;
    return def;
}

cairn_joint_handle fixture_join(physics_fixture *fixture, cairn_joint_def def)
{
    cairn_error error;
    cairn_joint_handle joint;
    cr_assert(cairn_joint_create(fixture->physics, &def, &joint, &error), "%s", error.message);
    return joint;
}

void fixture_set_velocity(physics_fixture *fixture, cairn_body_handle body, cairn_vec3 velocity)
{
    cairn_error error;
    cr_assert(cairn_body_set_velocity(fixture->physics, body, vary_vector(fixture, velocity),
                                      (cairn_vec3){0}, &error),
              "%s", error.message);
}

void fixture_teleport(physics_fixture *fixture, cairn_body_handle body, cairn_position position)
{
    cairn_error error;
    const cairn_pose pose = {vary_position(fixture, position),
                             cairn_body_get_state(fixture->physics, body).pose.rotation};
    cr_assert(cairn_body_teleport(fixture->physics, body, pose, &error), "%s", error.message);
}

static cairn_shape *find_shape(void *context, uint64_t tag)
{
    const physics_fixture *fixture = context;
    return tag - 1 < fixture->shapes.count ? fixture->shapes.items[tag - 1] : NULL;
}

cairn_physics *fixture_load(physics_fixture *fixture, cairn_bytes snapshot, cairn_error *error)
{
    return cairn_physics_load(snapshot, (cairn_physics_machine){0}, find_shape, fixture, error);
}

void fixture_reload(physics_fixture *fixture)
{
    cairn_error error;
    cairn_buffer snapshot = {0};
    cairn_physics_save(fixture->physics, &snapshot);
    cairn_physics_destroy(fixture->physics);
    fixture->physics = fixture_load(fixture, cairn_buffer_bytes(&snapshot), &error);
    cr_assert(fixture->physics, "%s", error.message);
    cairn_buffer_free(&snapshot);
    fixture_validate(fixture);
}

void fixture_validate(const physics_fixture *fixture)
{
    cairn_error error;
    if (!cairn_physics_validate(fixture->physics, &error)) {
        cr_assert_fail("%s", error.message);
    }
}

bool fixture_step_if(physics_fixture *fixture, bool condition)
{
    if (condition) {
        cairn_physics_step(fixture->physics, fixture->dt);
        if (fixture->bodies.count <= MAX_VALIDATED_BODIES) {
            fixture_validate(fixture);
        }
    }
    return condition;
}

void fixture_run(physics_fixture *fixture, double seconds)
{
    for (FIXTURE_STEPS(fixture, seconds)) {
    }
}

double fixture_run_to_sleep(physics_fixture *fixture, double most)
{
    double seconds = 0;
    for (FIXTURE_STEPS(fixture, most)) {
        seconds += fixture->dt;
        if (fixture_awake(fixture) == 0) {
            return seconds;
        }
    }
    return INFINITY;
}

double fixture_run_for_drift(physics_fixture *fixture, double seconds)
{
    cairn_position *starts = cairn_allocate(fixture->bodies.count, sizeof *starts);
    for (uint32_t i = 0; i < fixture->bodies.count; i++) {
        starts[i] = fixture_position(fixture, fixture->bodies.items[i]);
    }
    double drift = 0;
    for (FIXTURE_STEPS(fixture, seconds)) {
        for (uint32_t i = 0; i < fixture->bodies.count; i++) {
            drift =
                fmax(drift, vec3_length(position_sub(
                                fixture_position(fixture, fixture->bodies.items[i]), starts[i])));
        }
    }
    free(starts);
    return drift;
}

cairn_body_state fixture_state(const physics_fixture *fixture, cairn_body_handle body)
{
    const cairn_body_state state = cairn_body_get_state(fixture->physics, body);
    return is_varied(fixture) ? restore_state(fixture, state) : state;
}

cairn_position fixture_position(const physics_fixture *fixture, cairn_body_handle body)
{
    return fixture_state(fixture, body).pose.position;
}

uint32_t fixture_awake(const physics_fixture *fixture)
{
    return cairn_physics_get_stats(fixture->physics).awake_bodies - fixture->variation.bystanders;
}

uint32_t fixture_count_events(const physics_fixture *fixture, cairn_event_type type)
{
    const cairn_physics_changes changes = cairn_physics_get_changes(fixture->physics);
    uint32_t count = 0;
    for (uint32_t i = 0; i < changes.event_count; i++) {
        count += changes.events[i].type == type;
    }
    return count;
}

fixture_totals fixture_total(const physics_fixture *fixture)
{
    const cairn_vec3 gravity = cairn_physics_get_settings(fixture->physics).gravity;
    fixture_totals totals = {0};
    for (cairn_body_handle body = {0}; cairn_physics_next_body(fixture->physics, &body);) {
        const float mass = cairn_body_get_mass(fixture->physics, body);
        const cairn_body_state state = fixture_state(fixture, body);
        const cairn_shape *shape = cairn_body_get_properties(fixture->physics, body).shape;
        const cairn_mat3 inertia = mat3_turn_tensor(cairn_shape_measure(shape)->inertia,
                                                    mat3_from_quat(state.pose.rotation));
        const cairn_vec3 center = position_to_vec3(cairn_body_get_center(fixture->physics, body));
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
