/* What a tier sends, and when, for a world that the test moves by hand. */
#include "tests/proto/stream/churn.h"
#include "tests/proto/stream/viewer.h"

#include <criterion/criterion.h>

enum {
    TICK_RATE = 60,
    CRATE_LOOK = 4, /* a definition with a numbered name */
};

typedef struct stream {
    cairn_encoder *encoder;
    cairn_tier *tier;
    viewer client;
    cairn_changes changes; /* for the next wake */
    uint64_t wakes;
    size_t bytes;
    cairn_encoded_state sent; /* in the last wake */
} stream;

static void put(stream *s, cairn_id id, double x, uint32_t flags)
{
    cairn_array_push(&s->changes.rows, (cairn_row){id, {{x, 0, 0}, CAIRN_QUAT_IDENTITY}, flags});
}

static void spawn(stream *s, cairn_id id, double x)
{
    const size_t offset = s->changes.definitions.size;
    churn_write_definition(&s->changes.definitions, id, CRATE_LOOK);
    if (!cairn_changes_add_written(&s->changes, id, offset)) {
        cairn_out_of_memory();
    }
    put(s, id, x, 0);
}

/* The state that the client got, if one was due. */
static const cairn_changes *wake(stream *s)
{
    cairn_buffer frames = {0};
    cairn_error error;
    s->changes.tick += !s->changes.paused && !s->changes.full;
    cr_assert(cairn_encoder_apply(s->encoder, &s->changes, &error));
    cr_assert(
        cairn_tier_advance(s->tier, (double)s->wakes++ / TICK_RATE, &frames, &s->sent, &error));
    viewer_read(&s->client, &frames);
    s->bytes += frames.size;
    cairn_buffer_free(&frames);
    cairn_changes_clear(&s->changes);
    return s->sent.parts > 0 ? s->client.last.changes : NULL;
}

static const cairn_changes *next_state(stream *s)
{
    for (int i = 0; i < 2 * TICK_RATE; i++) {
        if (wake(s)) {
            return s->client.last.changes;
        }
    }
    cr_assert_fail("the stream fell silent");
    abort();
}

/* Body N is at x = N. */
static stream open_stream(cairn_encoding encoding, double rate, uint32_t bodies)
{
    stream s = {.encoder =
                    cairn_encoder_create((cairn_stream_format){TICK_RATE, CAIRN_DEFAULT_PRECISION}),
                .client = viewer_start(),
                .changes = {.epoch = 1, .full = true}};
    s.tier = cairn_tier_create(s.encoder, rate, encoding, 0);
    for (cairn_id id = 1; id <= bodies; id++) {
        spawn(&s, id, (double)id);
    }
    cr_assert(wake(&s)->full);
    return s;
}

static void close_stream(stream *s)
{
    cairn_encoder_destroy(s->encoder);
    viewer_free(&s->client);
    cairn_changes_free(&s->changes);
}

Test(encoder, a_world_at_rest_costs_under_a_kilobit_a_second_whatever_its_size)
{
    for (cairn_encoding encoding = 0; encoding < CAIRN_ENCODING_COUNT; encoding++) {
        stream s = open_stream(encoding, 30, 20000);
        s.bytes = 0;
        s.changes.tick = UINT64_C(1) << 32; /* two years on */
        for (int i = 0; i < 10 * TICK_RATE; i++) {
            put(&s, 1, 1 + 1e-5 * (i % 2), 0); /* a tremor too small to send */
            wake(&s);
        }
        cr_assert_lt(s.bytes * 8 / 10, 1000);
        cr_assert_eq(s.client.states, 1 + 10);
        cr_assert_eq(s.client.verified, s.client.states);
        close_stream(&s);
    }
}

Test(encoder, states_keep_the_tiers_rate)
{
    static const double RATES[] = {60, 30, 25, 60.0 / 7, 1};
    for (size_t i = 0; i < CAIRN_COUNT_OF(RATES); i++) {
        stream s = open_stream(CAIRN_ENCODING_PACKED, RATES[i], 1);
        for (int tick = 0; tick < 7 * TICK_RATE; tick++) {
            put(&s, 1, 2 + tick, 0);
            wake(&s);
        }
        cr_assert_eq(s.client.states - 1, (uint32_t)lround(7 * RATES[i]));
        cr_assert_geq(s.client.verified, 7);
        close_stream(&s);
    }
}

Test(encoder, a_sleeper_is_sent_once_and_since_says_when_it_woke)
{
    for (cairn_encoding encoding = 0; encoding < CAIRN_ENCODING_COUNT; encoding++) {
        stream s = open_stream(encoding, 10, 3);
        put(&s, 2, 2.5, CAIRN_ROW_ASLEEP);
        const cairn_changes *got = next_state(&s);
        cr_assert(got->rows.count == 1 && got->rows.items[0].flags == CAIRN_ROW_ASLEEP);
        while (s.changes.tick < 200) {
            put(&s, 2, 2.5, CAIRN_ROW_ASLEEP);
            got = wake(&s);
            cr_assert(!got || got->rows.count == 0);
        }
        put(&s, 2, 2.75, 0);
        got = next_state(&s);
        cr_assert(got->since == 200 && got->tick == 204 && got->rows.count == 1);
        close_stream(&s);
    }
}

Test(encoder, what_happens_between_two_states_is_summed_up)
{
    for (cairn_encoding encoding = 0; encoding < CAIRN_ENCODING_COUNT; encoding++) {
        stream s = open_stream(encoding, 5, 3);
        spawn(&s, 4, 0);
        put(&s, 1, 50, CAIRN_ROW_TELEPORTED);
        put(&s, 2, 9, 0);
        cr_assert_null(wake(&s));
        cairn_array_push(&s.changes.removed, 4);
        cairn_array_push(&s.changes.removed, 3);
        put(&s, 1, 51, 0);
        put(&s, 2, 2, 0);
        const cairn_changes *got = next_state(&s);
        cr_assert(got->added.count == 0 && got->removed.count == 1 && got->removed.items[0] == 3);
        cr_assert_eq(got->rows.count, 1);
        cr_assert_eq(got->rows.items[0].pose.position.x, 51);
        cr_assert_eq(got->rows.items[0].flags, CAIRN_ROW_TELEPORTED);
        close_stream(&s);
    }
}

Test(encoder, a_paused_world_still_sends_its_changes)
{
    for (cairn_encoding encoding = 0; encoding < CAIRN_ENCODING_COUNT; encoding++) {
        stream s = open_stream(encoding, 30, 1);
        s.changes.paused = true;
        cr_assert(next_state(&s)->paused);
        spawn(&s, 2, 0);
        const cairn_changes *got = next_state(&s);
        cr_assert(got->tick == 0 && got->added.count == 1 && s.wakes <= 7);
        close_stream(&s);
    }
}

Test(encoder, a_large_state_comes_in_parts_and_is_shown_after_the_last)
{
    enum {
        BODIES = 30000
    };
    for (cairn_encoding encoding = 0; encoding < CAIRN_ENCODING_COUNT; encoding++) {
        stream s = open_stream(encoding, 60, BODIES);
        cairn_random random = {1};
        for (cairn_id id = 1; id <= BODIES; id++) {
            put(&s, id, cairn_random_between(&random, -5000, 0), 0);
        }
        cr_assert_eq(next_state(&s)->rows.count, BODIES);
        cr_assert_gt(s.sent.parts, 1);
        cr_assert_eq(s.client.states, 2);

        viewer joiner = viewer_start();
        viewer_join(&joiner, s.tier);
        cr_assert(joiner.bodies.count == BODIES && joiner.states == 1);
        cr_assert_gt(joiner.last.header.seq, s.sent.last_seq + 1);
        viewer_free(&joiner);
        cr_assert_eq(next_state(&s)->rows.count, 0);
        close_stream(&s);
    }
}

Test(encoder, rows_of_like_bodies_are_joined_in_under_a_byte_each)
{
    stream s = open_stream(CAIRN_ENCODING_PACKED, 30, 10000);
    cr_assert_lt(s.bytes, 10000);
    close_stream(&s);
}

Test(encoder, refuses_a_join_between_states_and_a_definition_that_is_no_map)
{
    stream s = open_stream(CAIRN_ENCODING_PACKED, 5, 1);
    cairn_error error;
    put(&s, 1, 2, 0);
    cr_assert_null(wake(&s));
    cr_assert_null(cairn_tier_capture_full(s.tier, &error));
    cr_assert(cairn_changes_add(&s.changes, 2, (cairn_bytes){(const uint8_t *)"\x90", 1}));
    cr_assert_not(cairn_encoder_apply(s.encoder, &s.changes, &error));
    cr_assert_eq(error.code, CAIRN_ERROR_BAD_REQUEST);
    close_stream(&s);
}
