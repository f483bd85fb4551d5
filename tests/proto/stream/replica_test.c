/* Properties of whole streams, under seeded churn, joins and skips. */
#include "tests/proto/stream/churn.h"
#include "tests/proto/stream/viewer.h"

#include <criterion/criterion.h>

enum {
    STEPS = 900,
    FORMATS = 3, /* plain, and the two packed ones */
    TIERS = 3 * FORMATS,
};

static const double rates[TIERS / FORMATS] = {60, 25, 5};

/* A tier, with a client that reads everything and one that keeps losing its place. */
typedef struct channel {
    cairn_tier *tier;
    viewer steady;
    viewer fickle;
    bool fickle_is_in_step;
    uint64_t step_of_last_state;
} channel;

static channel open_channel(cairn_encoder *encoder, double rate, uint32_t format, double now)
{
    const cairn_encoding encoding = format == 0 ? CAIRN_ENCODING_PLAIN : CAIRN_ENCODING_PACKED;
    channel opened = {.tier = cairn_tier_create(encoder, rate, encoding, now),
                      .steady = viewer_start(),
                      .fickle = viewer_start()};
    if (format == 2) {
        cairn_tier_use_format_2(opened.tier);
    }
    viewer_join(&opened.steady, opened.tier);
    return opened;
}

static void close_channel(channel *closed)
{
    cairn_tier_destroy(closed->tier);
    viewer_free(&closed->steady);
    viewer_free(&closed->fickle);
}

static const char *fault_in_body(const viewer *client, const churn_body *truth,
                                 cairn_precision precision, uint64_t step_of_last_state)
{
    const viewer_body *body = viewer_find(client, truth->row.id);
    const cairn_row *replica = cairn_decoder_find(client->decoder, truth->row.id);
    if (!body || !replica || !viewer_poses_match(&replica->pose, &body->row.pose)) {
        return "a body is missing, or the replica and the changes disagree";
    }
    const cairn_pose *pose = &body->row.pose;
    if (!(viewer_metres_between(pose->position, truth->row.pose.position) <=
          cairn_precision_metres(precision)) ||
        !(viewer_degrees_between(pose->rotation, truth->row.pose.rotation) <=
          cairn_precision_degrees(precision))) {
        return "a pose is beyond the precision";
    }
    const bool jumped =
        truth->teleported_in_step > step_of_last_state && !client->last.changes->full;
    if (body->row.flags != (truth->row.flags | (jumped ? CAIRN_ROW_TELEPORTED : 0U))) {
        return "a body has the wrong flags";
    }
    cairn_buffer definition = {0};
    churn_write_definition(&definition, truth->row.id, truth->look);
    const uint64_t hash = viewer_hash_of(cairn_buffer_bytes(&definition));
    cairn_buffer_free(&definition);
    return hash == body->definition_hash ? NULL : "a body has the wrong definition";
}

static void check_against_world(const viewer *client, const churn *world,
                                uint64_t step_of_last_state)
{
    const cairn_precision precision = cairn_decoder_format(client->decoder).precision;
    const char *fault = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->slots && !fault; i++) {
        if (world->bodies[i].row.id != CAIRN_NO_ID) {
            fault = fault_in_body(client, &world->bodies[i], precision, step_of_last_state);
            count++;
        }
    }
    const cairn_changes *got = client->last.changes;
    const cairn_changes *sent = &world->changes;
    if (fault || count != client->bodies.count ||
        count != cairn_decoder_body_count(client->decoder) || got->tick != sent->tick ||
        got->epoch != sent->epoch || got->paused != sent->paused || got->left.count > 0 ||
        got->dropped_seconds != sent->dropped_seconds) {
        cr_assert_fail("step %llu: %s", (unsigned long long)world->steps,
                       fault ? fault : "wrong count or header");
    }
}

static void check_same_world(const viewer *a, const viewer *b)
{
    bool same = a->bodies.count == b->bodies.count;
    for (uint32_t i = 0; same && i < a->bodies.count; i++) {
        const viewer_body *ours = &a->bodies.items[i];
        const viewer_body *theirs = viewer_find(b, ours->row.id);
        same = theirs && viewer_poses_match(&ours->row.pose, &theirs->row.pose) &&
               ours->definition_hash == theirs->definition_hash &&
               ((ours->row.flags ^ theirs->row.flags) & CAIRN_ROW_ASLEEP) == 0;
    }
    if (!same) {
        cr_assert_fail("two clients hold different worlds at tick %llu",
                       (unsigned long long)a->last.header.tick);
    }
}

/* Whether a state was due. `frames` then holds it. */
static bool advance(channel *to, double now, cairn_buffer *frames)
{
    const cairn_state_header before = to->steady.last.header;
    cairn_encoded_state state;
    cairn_error error;
    cairn_buffer_clear(frames);
    if (!cairn_tier_advance(to->tier, now, frames, &state, &error)) {
        cr_assert_fail("%s", error.message);
    }
    viewer_read(&to->steady, frames);
    const cairn_state_header *after = &to->steady.last.header;
    if (state.parts > 0 && !state.full &&
        (after->since < before.tick || (after->tick == before.tick && !after->paused))) {
        cr_assert_fail("a state overlaps the one before");
    }
    return state.parts > 0;
}

static void serve(channel *to, const churn *world, cairn_random *random, cairn_buffer *frames)
{
    if (advance(to, (double)world->steps / CHURN_TICK_RATE, frames)) {
        check_against_world(&to->steady, world, to->step_of_last_state);
        to->step_of_last_state = world->steps;
        to->fickle_is_in_step &= cairn_random_below(random, 20) != 0;
        if (to->fickle_is_in_step) {
            viewer_read(&to->fickle, frames);
            check_same_world(&to->steady, &to->fickle);
        }
    }
    if (!to->fickle_is_in_step && cairn_tier_can_join(to->tier) &&
        cairn_random_below(random, 4) == 0) {
        viewer_join(&to->fickle, to->tier);
        check_same_world(&to->steady, &to->fickle);
        to->fickle_is_in_step = true;
    }
}

static void apply(cairn_encoder *encoder, const cairn_changes *changes)
{
    cairn_error error;
    if (!cairn_encoder_apply(encoder, changes, &error)) {
        cr_assert_fail("%s", error.message);
    }
}

static void run_tiers(uint64_t seed, cairn_precision precision)
{
    churn world = churn_start(seed, CHURN_SLOTS / 2);
    cairn_random random = {~seed};
    cairn_encoder *encoder =
        cairn_encoder_create((cairn_stream_format){CHURN_TICK_RATE, precision});
    cairn_buffer frames = {0};
    channel channels[TIERS];
    for (uint32_t i = 0; i < TIERS; i++) {
        channels[i] = open_channel(encoder, rates[i / FORMATS], i % FORMATS, 0);
    }
    while (world.steps < STEPS) {
        apply(encoder, churn_step(&world));
        for (uint32_t i = 0; i < TIERS; i++) {
            serve(&channels[i], &world, &random, &frames);
        }
        check_same_world(&channels[0].steady, &channels[1].steady);
        check_same_world(&channels[0].steady, &channels[2].steady);
        check_same_world(&channels[6].steady, &channels[7].steady);
        check_same_world(&channels[6].steady, &channels[8].steady);
        if (world.steps % 250 == 0) { /* the last client leaves, and a first one comes */
            const uint32_t format = 1 + world.steps / 250 % 2;
            channel *renewed = &channels[FORMATS + format];
            close_channel(renewed);
            *renewed =
                open_channel(encoder, rates[1], format, (double)world.steps / CHURN_TICK_RATE);
            renewed->step_of_last_state = world.steps;
        }
    }
    cr_assert_geq(channels[TIERS - 1].steady.verified, STEPS / CHURN_TICK_RATE - 3);
    cr_assert_gt(channels[1].fickle.states, STEPS / 2);
    for (uint32_t i = 0; i < TIERS; i++) {
        close_channel(&channels[i]);
    }
    cairn_buffer_free(&frames);
    cairn_encoder_destroy(encoder);
    churn_free(&world);
}

Test(replica, equals_the_world_in_every_tier_and_encoding)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        run_tiers(seed, CAIRN_DEFAULT_PRECISION);
    }
}

Test(replica, equals_the_world_at_the_extremes_of_precision)
{
    run_tiers(7, (cairn_precision){CAIRN_MIN_POSITION_BITS, CAIRN_MIN_ROTATION_BITS});
    run_tiers(8, (cairn_precision){CAIRN_MAX_POSITION_BITS - 1, CAIRN_MAX_ROTATION_BITS});
}

/* Hands a client's last state to a relay, and that relay's next state to its own client. */
static bool relay(const viewer *upstream, cairn_encoder *encoder, channel *downstream, double now,
                  cairn_buffer *frames)
{
    cairn_encoder_set_format(encoder, cairn_decoder_format(upstream->decoder));
    apply(encoder, upstream->last.changes);
    return advance(downstream, now, frames);
}

Test(replica, two_relays_change_no_bit_and_follow_the_origins_precision)
{
    const cairn_stream_format usual = {1, CAIRN_DEFAULT_PRECISION};
    churn world = churn_start(9, CHURN_SLOTS);
    cairn_encoder *encoders[] = {
        cairn_encoder_create((cairn_stream_format){CHURN_TICK_RATE, {13, 7}}),
        cairn_encoder_create(usual), cairn_encoder_create(usual)};
    channel links[3];
    for (uint32_t i = 0; i < 3; i++) {
        links[i] = open_channel(encoders[i], 30, FORMATS - 1 - i, 0);
    }
    cairn_buffer frames = {0};
    while (world.steps < 2 * STEPS) {
        apply(encoders[0], churn_step(&world));
        const double now = (double)world.steps / CHURN_TICK_RATE;
        if (advance(&links[0], now, &frames) &&
            relay(&links[0].steady, encoders[1], &links[1], now, &frames) &&
            relay(&links[1].steady, encoders[2], &links[2], now, &frames)) {
            check_same_world(&links[0].steady, &links[2].steady);
        }
    }
    cr_assert_geq(links[2].steady.states, links[0].steady.states * 0.98);
    for (uint32_t i = 0; i < 3; i++) {
        close_channel(&links[i]);
        cairn_encoder_destroy(encoders[i]);
    }
    cairn_buffer_free(&frames);
    churn_free(&world);
}

Test(replica, a_captured_full_state_and_a_cloned_decoder_outlast_their_sources)
{
    churn world = churn_start(10, CHURN_SLOTS);
    cairn_encoder *encoder =
        cairn_encoder_create((cairn_stream_format){CHURN_TICK_RATE, CAIRN_DEFAULT_PRECISION});
    channel live = open_channel(encoder, 30, 2, 0);
    cairn_buffer frames = {0};
    cairn_buffer kept = {0};
    cairn_full_state *full = NULL;
    viewer bookmark = {0};
    cairn_error error;
    while (world.steps < 200) {
        apply(encoder, churn_step(&world));
        const bool was_due = advance(&live, (double)world.steps / CHURN_TICK_RATE, &frames);
        if (full) {
            cairn_buffer_append(&kept, frames.data, frames.size);
        } else if (was_due && world.steps > 100) {
            full = cairn_tier_capture_full(live.tier, &error);
            bookmark.decoder = cairn_decoder_clone(live.steady.decoder);
        }
    }
    cairn_encoder_destroy(encoder);
    cairn_buffer_clear(&frames);
    cr_assert(cairn_full_state_encode(full, &frames, &(cairn_encoded_state){0}, &error));
    viewer_read(&live.fickle, &frames);
    cairn_decoder_destroy(live.fickle.decoder);
    live.fickle.decoder = bookmark.decoder;
    viewer_read(&live.fickle, &kept);
    check_same_world(&live.steady, &live.fickle);

    viewer late = viewer_start();
    viewer_read(&late, &frames);
    viewer_read(&late, &kept);
    check_same_world(&live.steady, &late);
    cr_assert_gt(late.states, 20);
    live.tier = NULL;
    close_channel(&live);
    viewer_free(&late);
    cairn_full_state_destroy(full);
    cairn_buffer_free(&frames);
    cairn_buffer_free(&kept);
    churn_free(&world);
}
