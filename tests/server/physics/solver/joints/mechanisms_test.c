/* Seeded random mechanisms of passive joints and locks, many of them redundant. */
#include "tests/server/physics/fixture.h"

typedef struct mechanism {
    physics_fixture fixture;
    cairn_random random;
    bool with_springs;
} mechanism;

static float between(mechanism *self, double low, double high)
{
    return (float)cairn_random_between(&self->random, low, high);
}

static bool one_in(mechanism *self, uint32_t count)
{
    return cairn_random_below(&self->random, count) == 0;
}

static cairn_vec3 within(mechanism *self, double most)
{
    const float x = between(self, -most, most);
    const float y = between(self, -most, most);
    return (cairn_vec3){x, y, between(self, -most, most)};
}

/* Often along an axis of the world, which is where joints and locks come to repeat each other. */
static cairn_vec3 any_direction(mechanism *self)
{
    const uint32_t axis = cairn_random_below(&self->random, 6);
    return axis < 3 ? (cairn_vec3){(float)(axis == 0), (float)(axis == 1), (float)(axis == 2)}
                    : vec3_normalize_or(within(self, 1), (cairn_vec3){1, 0, 0});
}

static void add_body(mechanism *self, cairn_position center)
{
    const cairn_vec3 size = vec3_add(within(self, 0.9), (cairn_vec3){1, 1, 1});
    const cairn_shape_def shapes[] = {fixture_box(size.x, size.y, size.z),
                                      fixture_sphere(size.x / 2),
                                      fixture_capsule(size.x / 10, size.y)};
    fixture_body body = {shapes[cairn_random_below(&self->random, 3)], .sensor = true};
    body.at = position_add(center, within(self, 2));
    const cairn_vec3 axis = any_direction(self);
    body.rotation = fixture_turn(axis, between(self, 0, 360));
    body.velocity = within(self, 3);
    body.spin = within(self, 3);
    body.mass = powf(10, between(self, 0, 3));
    body.locks = one_in(self, 4) ? (uint8_t)cairn_random_below(&self->random, 64) : 0;
    fixture_add_body(&self->fixture, body);
}

static cairn_joint_axis any_axis(mechanism *self)
{
    cairn_joint_axis axis = {true, {one_in(self, 3), between(self, -1, 0)}};
    axis.limits.high = between(self, 0, 1);
    axis.motor.max_force = one_in(self, 5) ? between(self, 1, 300) : 0;
    axis.spring.stiffness =
        self->with_springs && one_in(self, 2) ? powf(10, between(self, 1, 4)) : 0;
    return axis;
}

static void add_joint(mechanism *self, cairn_body_handle a, cairn_body_handle b)
{
    static const cairn_joint_type types[] = {CAIRN_JOINT_FIXED,    CAIRN_JOINT_BALL,
                                             CAIRN_JOINT_HINGE,    CAIRN_JOINT_SLIDER,
                                             CAIRN_JOINT_DISTANCE, CAIRN_JOINT_GENERIC};
    const cairn_joint_type type = types[cairn_random_below(&self->random, CAIRN_COUNT_OF(types))];
    const cairn_position anchor =
        position_add(fixture_position(&self->fixture, a), within(self, 1.5));
    cairn_joint_def def =
        fixture_joint_def(&self->fixture, type, a, b, anchor, any_direction(self));
    const cairn_joint_axis main = any_axis(self);
    def.friction = one_in(self, 5) ? between(self, 1, 100) : 0;
    if (type == CAIRN_JOINT_GENERIC) {
        for (int axis = 0; axis < CAIRN_AXIS_COUNT; axis++) {
            def.axes[axis] = one_in(self, 2) ? any_axis(self) : (cairn_joint_axis){0};
        }
    } else if (type != CAIRN_JOINT_FIXED) {
        def.limits = (cairn_joint_limits){main.limits.enabled, main.limits.low + def.rest,
                                          main.limits.high + def.rest};
        def.motor = main.motor;
        def.spring = main.spring;
        def.twist_limits =
            type == CAIRN_JOINT_BALL ? any_axis(self).limits : (cairn_joint_limits){0};
    }
    fixture_join(&self->fixture, def);
}

static void add_mechanism(mechanism *self, cairn_position center)
{
    const uint32_t first = self->fixture.bodies.count;
    const uint32_t count = 2 + cairn_random_below(&self->random, 6);
    for (uint32_t i = 0; i < count; i++) {
        add_body(self, center);
    }
    const cairn_body_handle *bodies = self->fixture.bodies.items + first;
    const uint32_t joints = count + cairn_random_below(&self->random, 3);
    for (uint32_t i = 0; i < joints; i++) {
        const uint32_t a = i < count ? i : cairn_random_below(&self->random, count);
        const uint32_t b = cairn_random_below(&self->random, i < count ? i + 1 : count);
        add_joint(self, bodies[a], a == b ? (cairn_body_handle){0} : bodies[b]);
    }
}

static double spring_energy(const cairn_physics *physics)
{
    double energy = 0;
    for (cairn_joint_handle joint = {0}; cairn_physics_next_joint(physics, &joint);) {
        const cairn_joint_def def = cairn_joint_get_def(physics, joint);
        const cairn_joint_state state = cairn_joint_get_state(physics, joint);
        const bool is_ball = def.type == CAIRN_JOINT_BALL;
        energy += is_ball ? 0 : def.spring.stiffness * pow(state.position - def.rest, 2) / 2;
        for (int axis = 0; axis < CAIRN_AXIS_COUNT; axis++) {
            const float stiffness = is_ball && axis >= CAIRN_AXIS_ROTATION_X
                                        ? def.spring.stiffness
                                        : def.axes[axis].spring.stiffness;
            energy += stiffness * pow(state.axis_positions[axis], 2) / 2;
        }
    }
    return energy;
}

/* J/kg. Velocities lag positions by half a sub-step, which is taken out. */
static double specific_energy(const physics_fixture *fixture)
{
    const fixture_totals totals = fixture_total(fixture);
    return (totals.energy + spring_energy(fixture->physics) -
            G * totals.momentum.y * fixture->dt / 12) /
           totals.mass;
}

/* The most that its energy ever rises above what it began with. */
static double energy_gained(uint64_t seed, bool with_springs)
{
    mechanism self = {fixture_open(), {seed}, with_springs};
    add_mechanism(&self, (cairn_position){0});
    const double first = specific_energy(&self.fixture);
    double gained = 0;
    for (FIXTURE_STEPS(&self.fixture, 4)) {
        gained = fmax(gained, specific_energy(&self.fixture) - first);
    }
    cr_assert_eq(cairn_physics_get_stats(self.fixture.physics).divergences, 0, "seed %lu", seed);
    fixture_close(&self.fixture);
    return gained;
}

/* 0.1 J/kg would lift one by a centimetre. */
Test(mechanisms, passive_ones_gain_no_energy)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        const double gained = energy_gained(seed, seed % 2 == 1);
        cr_assert_lt(gained, 0.1, "seed %lu gained %g J/kg", seed, gained);
    }
}

static uint64_t hash_on(cairn_physics_machine machine, bool reload)
{
    mechanism self = {fixture_open_on(machine), {7}, true};
    for (int i = 0; i < 60; i++) {
        add_mechanism(&self, (cairn_position){50.0 * i, 0, 0});
    }
    fixture_run(&self.fixture, 0.25);
    if (reload) {
        fixture_reload(&self.fixture);
    }
    fixture_run(&self.fixture, 0.25);
    const uint64_t hash = cairn_physics_hash(self.fixture.physics);
    fixture_close(&self.fixture);
    return hash;
}

Test(mechanisms, have_the_same_bits_on_any_machine_and_after_a_snapshot)
{
    const uint64_t hash = hash_on((cairn_physics_machine){1, CAIRN_SIMD_PORTABLE}, false);
    cr_assert_eq(hash_on((cairn_physics_machine){3, CAIRN_SIMD_BEST}, false), hash);
    cr_assert_eq(hash_on((cairn_physics_machine){1, CAIRN_SIMD_BEST}, true), hash);
}

static cairn_body_state first_body_among(uint64_t seed, int others)
{
    mechanism self = {fixture_open(), {seed}, true};
    for (int i = 0; i <= others; i++) {
        add_mechanism(&self, (cairn_position){700.0 * i, 0, 0});
    }
    fixture_run(&self.fixture, 1);
    const cairn_body_state state = fixture_state(&self.fixture, self.fixture.bodies.items[0]);
    fixture_close(&self.fixture);
    return state;
}

Test(mechanisms, far_ones_change_no_bit)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        const cairn_body_state alone = first_body_among(seed, 0);
        const cairn_body_state among = first_body_among(seed, 10);
        cr_assert(alone.pose.position.x == among.pose.position.x &&
                      alone.pose.rotation.w == among.pose.rotation.w &&
                      vec3_is_zero(vec3_sub(alone.velocity, among.velocity)),
                  "seed %lu", seed);
    }
}
