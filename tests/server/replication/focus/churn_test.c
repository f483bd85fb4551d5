/* Seeded worlds in which everything changes, watched in every format. */
#include "common/math/random.h"
#include "tests/server/replication/focus/stage.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <string.h>

enum {
    SEEDS = 6,
    TICKS = 300,
    BODIES = 250,
    WATCHERS = 9,
    SIDE = 300, /* metres from the origin */
    AVATAR = 1,
};

typedef struct watcher {
    stage *world;
    stage_client *client;
    cairn_focus focus;
    bool has_missed; /* so its states are of some time ago */
} watcher;

static double distance_to(const stage_body *body, cairn_position point)
{
    const cairn_vec3 offset =
        quat_unrotate(body->pose.rotation, position_sub(point, body->pose.position));
    const float half = (float)body->half_size;
    return vec3_length(
        vec3_max(vec3_sub(vec3_abs(offset), (cairn_vec3){half, half, half}), (cairn_vec3){0}));
}

static void check_body(const watcher *self, cairn_id id)
{
    const cairn_view_request *request = &self->client->link->request;
    const stage_body *body = &self->world->bodies.items[id];
    const cairn_position avatar = self->world->bodies.items[AVATAR].pose.position;
    const cairn_row *held = cairn_decoder_find(self->client->decoder, id);
    if (!body->exists || !cairn_layers_show(request->sight.layers, body->layers)) {
        cr_assert_null(held, "body %" PRIu64 " is gone or hidden", id);
        return;
    }
    const double beyond = fmax(
        distance_to(body, self->focus.has_position ? self->focus.position : avatar) -
            self->focus.radius,
        request->sight.radius > 0 ? distance_to(body, avatar) - request->sight.radius : -INFINITY);
    const bool is_own = body->owner && strcmp(body->owner, request->sight.player) == 0;
    if (held ? beyond > 100 && !is_own : beyond <= 0 || is_own) {
        cr_assert_fail("body %" PRIu64 " is %.1f m beyond the radius", id, beyond);
    }
    if (held && (request->budget == 0 || self->client->header.paused) &&
        vec3_length(position_sub(held->pose.position, body->pose.position)) > 1e-3) {
        cr_assert_fail("body %" PRIu64 " has a stale pose", id);
    }
}

static void check_departures(const watcher *self, const cairn_changes *changes)
{
    const cairn_view_request *request = &self->client->link->request;
    for (uint32_t i = 0; i < changes->removed.count && request->format != CAIRN_VIEW_PACKED_1;
         i++) {
        const stage_body *body = &self->world->bodies.items[changes->removed.items[i]];
        bool has_left = false;
        for (uint32_t k = 0; k < changes->left.count; k++) {
            has_left |= changes->left.items[k] == changes->removed.items[i];
        }
        cr_assert_eq(has_left,
                     body->exists && cairn_layers_show(request->sight.layers, body->layers));
    }
}

static void check_state(stage_client *client, const cairn_changes *changes)
{
    watcher *self = client->context;
    if (changes->tick != self->world->tick || changes->epoch != self->world->changes.epoch) {
        return;
    }
    if (!self->has_missed) {
        check_departures(self, changes);
    }
    self->has_missed = false;
    for (cairn_id id = 1; id < self->world->bodies.count; id++) {
        check_body(self, id);
    }
}

static cairn_position random_place(cairn_random *random)
{
    return (cairn_position){cairn_random_between(random, -SIDE, SIDE),
                            cairn_random_between(random, 0, 60),
                            cairn_random_between(random, -SIDE, SIDE)};
}

static void randomise(stage_body *body, cairn_random *random)
{
    static const double HALF_SIZES[] = {0.5, 0.5, 0.5, 2, 3, 12, 15, 70};
    body->half_size = HALF_SIZES[cairn_random_below(random, CAIRN_COUNT_OF(HALF_SIZES))];
    body->layers = cairn_random_below(random, 4) == 0 ? cairn_random_below(random, 4) : 1;
    body->owner = cairn_random_below(random, 12) == 0 ? "ann" : NULL;
    body->padding = cairn_random_below(random, 10) == 0 ? 600 + cairn_random_below(random, 3) : 0;
}

static void add_random_body(stage *world, cairn_random *random)
{
    stage_body body = {.pose = {random_place(random), CAIRN_QUAT_IDENTITY}};
    randomise(&body, random);
    stage_add(world, body);
}

/* A third keep still. The others drift and turn, each in its own way, at up to 90 m/s. */
static void change_body(stage *world, cairn_id id, cairn_random *random)
{
    stage_body *body = &world->bodies.items[id];
    const uint32_t chance = cairn_random_below(random, 1000);
    if (chance < 2 && id != AVATAR) {
        stage_remove(world, id);
    } else if (chance < 5 && id != AVATAR) {
        randomise(body, random);
        stage_redefine(world, id);
    } else if (chance < 8) {
        body->pose.position = random_place(random);
        stage_move(world, id, CAIRN_ROW_TELEPORTED);
    } else if (chance < 12) {
        body->asleep = !body->asleep;
        stage_move(world, id, 0);
    } else if (id % 3 != 0 && !body->asleep) {
        const float speed = (float)(id % 7) / 4;
        body->pose.position = position_add(
            body->pose.position, (cairn_vec3){speed * cosf((float)id), 0, speed * sinf((float)id)});
        body->pose.rotation =
            quat_from_axis_angle((cairn_vec3){0, 1, 0}, (float)(world->tick * (id % 5)) / 100);
        stage_move(world, id, 0);
    }
}

static void join(watcher *self, stage *world, uint32_t number, cairn_random *random)
{
    const bool plays = cairn_random_below(random, 2);
    cairn_view_request request = {.format = number % 3,
                                  .tier = (uint8_t)cairn_random_below(random, 2),
                                  .sight.layers = cairn_random_below(random, 2) ? 1 : 3};
    request.budget = number < 3 ? 0 : 500 << cairn_random_below(random, 7);
    strcpy(request.sight.player, plays ? "ann" : "");
    request.sight.radius = plays && cairn_random_below(random, 2) ? 80 : 0;
    *self = (watcher){
        world, .focus = {cairn_random_between(random, 5, 200), !plays, random_place(random)}};
    self->client = stage_join(world, request, self->focus);
    self->client->on_state = check_state;
    self->client->context = self;
}

static void disturb(watcher *self, cairn_random *random)
{
    const uint32_t chance = cairn_random_below(random, 100);
    if (chance < 30) {
        self->focus.position = chance < 2
                                   ? random_place(random)
                                   : position_add(self->focus.position, (cairn_vec3){1.5f, 0, -1});
        self->focus.radius = chance < 1 ? cairn_random_between(random, 5, 200) : self->focus.radius;
        cairn_view_link_put_focus(self->client->link, &self->focus);
    }
    self->client->is_stalled = self->client->is_stalled ? chance < 90 : chance == 99;
    self->has_missed |= self->client->is_stalled;
}

static void play(uint64_t seed)
{
    cairn_random random = {seed};
    stage *world = stage_create();
    watcher watchers[WATCHERS];
    stage_body avatar = stage_cube_at(0, 1, 0);
    avatar.name = "player.ann";
    avatar.owner = "ann";
    stage_add(world, avatar);
    for (uint32_t i = 1; i < BODIES; i++) {
        add_random_body(world, &random);
    }
    stage_step(world, 1);
    for (uint32_t tick = 0, joined = 0; tick < TICKS; tick++) {
        for (cairn_id id = 1; id < world->bodies.count && !world->changes.paused; id++) {
            if (world->bodies.items[id].exists) {
                change_body(world, id, &random);
            }
        }
        if (tick % 2 == 0 && !world->changes.paused) {
            add_random_body(world, &random);
        }
        if (joined < WATCHERS && tick % 7 == 0) {
            join(&watchers[joined], world, joined, &random);
            joined++;
        }
        for (uint32_t i = 0; i < joined && !world->changes.paused; i++) {
            disturb(&watchers[i], &random);
        }
        if (tick == 200) {
            stage_restart(world);
        }
        stage_step(world, 1);
        world->changes.paused = tick >= 120 && tick < 135;
    }
    for (uint32_t i = 0; i < WATCHERS; i++) {
        const stage_client *client = watchers[i].client;
        cr_assert(client->hashes >= 2 && client->full_states == 2,
                  "watcher %u: %" PRIu64 " hashes, %" PRIu64 " full states", i, client->hashes,
                  client->full_states);
    }
    stage_destroy(world);
}

Test(focus_churn, each_client_holds_what_is_near_and_nothing_far_or_hidden)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        play(seed);
    }
}
