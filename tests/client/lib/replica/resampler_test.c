#include "client/lib/replica/resampler.h"

#include <criterion/criterion.h>

enum {
    ID = 7,
    INTERVAL = 2, /* ticks between states */
};

/* A body that goes along x at a metre a tick, and a replica that holds only it. */
typedef struct track {
    cairn_resampler resampler;
    cairn_client_replica replica;
    cairn_known_body body;
    uint64_t tick;
    uint32_t flags; /* of the last row that came out */
} track;

static void begin(track *self)
{
    *self = (track){.body = {ID, .pose.rotation = CAIRN_QUAT_IDENTITY}};
    self->replica.bodies.items = &self->body;
    cairn_index_map_put(&self->replica.indices, ID, 0);
}

static void end(track *self)
{
    cairn_resampler_free(&self->resampler);
    cairn_index_map_free(&self->replica.indices);
}

/* One state, with a row if its period is up. Gives how far the body was shown to move. */
static double advance(track *self, uint32_t period, uint32_t flags, bool paused)
{
    self->tick += INTERVAL;
    cairn_row row = {ID, {{(double)self->tick, 0, 0}, CAIRN_QUAT_IDENTITY}, flags, period};
    const cairn_changes changes = {
        .tick = self->tick,
        .since = self->tick - INTERVAL,
        .paused = paused,
        .rows = {&row, period == 0 || self->tick % period == 0 || paused}};
    const cairn_changes *shown =
        cairn_resampler_apply(&self->resampler, &self->replica, &changes, 60);
    const double before = self->body.pose.position.x;
    cr_assert_leq(shown->rows.count, 1);
    if (shown->rows.count == 1) {
        self->body.pose = shown->rows.items[0].pose;
        self->flags = shown->rows.items[0].flags;
    }
    return self->body.pose.position.x - before;
}

Test(resampler, a_slowed_body_moves_evenly_a_period_late_and_changes_rate_without_a_jump)
{
    static const uint32_t PERIODS[] = {0, 16, 64, 8, 0};
    track self;
    begin(&self);
    for (size_t i = 0; i < CAIRN_COUNT_OF(PERIODS); i++) {
        for (int state = 0; state < 192; state++) {
            const double moved = advance(&self, PERIODS[i], 0, false);
            cr_assert(moved >= 0 && moved <= 1.5 * INTERVAL + 1e-3, "it jumped %g m", moved);
            cr_assert(state < 128 || fabs(moved - INTERVAL) < 1e-3, "it moved %g m", moved);
        }
        cr_assert_float_eq(self.body.pose.position.x, (double)(self.tick - PERIODS[i]), 1e-3);
    }
    cr_assert_eq(self.resampler.bodies.count, 0);
    end(&self);
}

Test(resampler, a_teleport_is_not_smeared_and_a_pause_shows_the_true_pose)
{
    track self;
    begin(&self);
    while (self.tick < 16) {
        advance(&self, 16, CAIRN_ROW_TELEPORTED, false);
    }
    while (self.tick < 30) {
        cr_assert_eq(advance(&self, 16, 0, false), 0);
    }
    cr_assert(advance(&self, 16, 0, false) == 16 && self.flags == CAIRN_ROW_TELEPORTED);
    cr_assert(advance(&self, 16, 0, false) > 0 && self.flags == 0);
    advance(&self, 16, CAIRN_ROW_ASLEEP, true);
    cr_assert(self.body.pose.position.x == (double)self.tick && self.flags == CAIRN_ROW_ASLEEP);
    end(&self);
}

Test(resampler, a_slowed_body_keeps_its_spin_and_its_centre)
{
    const cairn_vec3 axis = {0, 0, 1};
    const float spin = 20;
    track self;
    begin(&self);
    self.body.center = (cairn_vec3){1, 0, 0};
    self.body.pose.position.x = -1;
    for (self.tick = INTERVAL; self.tick <= 96; self.tick += INTERVAL) {
        const cairn_quat turned = quat_from_axis_angle(axis, spin * (float)self.tick / 60);
        const cairn_position origin =
            position_add((cairn_position){0}, vec3_negate(quat_rotate(turned, self.body.center)));
        cairn_row row = {ID, {origin, turned}, 0, 16, vec3_scale(axis, spin + 2)};
        const cairn_changes changes = {
            .tick = self.tick, .since = self.tick - INTERVAL, .rows = {&row, self.tick % 16 == 0}};
        const cairn_changes *shown =
            cairn_resampler_apply(&self.resampler, &self.replica, &changes, 60);
        if (shown->rows.count == 1) {
            const cairn_pose pose = self.body.pose = shown->rows.items[0].pose;
            const cairn_quat truth =
                quat_from_axis_angle(axis, spin * (float)(self.tick - 16) / 60);
            cr_assert_float_eq(fabsf(quat_dot(pose.rotation, truth)), 1, 1e-4);
            cr_assert_leq(vec3_length(vec3_add(position_to_vec3(pose.position),
                                               quat_rotate(pose.rotation, self.body.center))),
                          1e-3);
        }
    }
    end(&self);
}
