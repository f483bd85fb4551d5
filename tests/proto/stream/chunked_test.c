/* What format 2 adds to a whole world's stream. */
#include "proto/value/writer.h"
#include "tests/proto/stream/viewer.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

enum {
    TICK_RATE = 60
};

typedef struct rig {
    cairn_encoder *encoder;
    cairn_tier *tier;
    cairn_changes changes;
    cairn_buffer frames; /* the last state */
    viewer client;
} rig;

static rig start_rig(double rate)
{
    rig made = {cairn_encoder_create((cairn_stream_format){TICK_RATE, CAIRN_DEFAULT_PRECISION}),
                .client = viewer_start()};
    made.tier = cairn_tier_create(made.encoder, rate, CAIRN_ENCODING_PACKED, 0);
    cairn_tier_use_format_2(made.tier);
    viewer_join(&made.client, made.tier);
    return made;
}

static void free_rig(rig *r)
{
    cairn_encoder_destroy(r->encoder);
    cairn_changes_free(&r->changes);
    cairn_buffer_free(&r->frames);
    viewer_free(&r->client);
}

static void spawn(rig *r, cairn_id id, const char *data)
{
    cairn_buffer *out = &r->changes.definitions;
    const size_t offset = out->size;
    cairn_write_map(out, 1);
    cairn_write_string(out, "data");
    cairn_write_string(out, data);
    cr_assert(cairn_changes_add_written(&r->changes, id, offset));
    cairn_array_push(&r->changes.rows, (cairn_row){id, {.rotation = CAIRN_QUAT_IDENTITY}});
}

/* Sends the changes as those of the next tick. Whether a state was due. */
static bool send_changes(rig *r, const cairn_changes *changes)
{
    cairn_error error;
    cairn_encoded_state state;
    cairn_buffer_clear(&r->frames);
    if (!cairn_encoder_apply(r->encoder, changes, &error) ||
        !cairn_tier_advance(r->tier, (double)changes->tick / TICK_RATE, &r->frames, &state,
                            &error)) {
        cr_assert_fail("%s", error.message);
    }
    viewer_read(&r->client, &r->frames);
    return state.parts > 0;
}

static bool step(rig *r)
{
    r->changes.tick++;
    const bool is_sent = send_changes(r, &r->changes);
    cairn_changes_clear(&r->changes);
    return is_sent;
}

static bool holds_text(const cairn_buffer *frames, const char *text)
{
    const size_t size = strlen(text);
    for (size_t at = 0; at + size <= frames->size; at++) {
        if (memcmp(frames->data + at, text, size) == 0) {
            return true;
        }
    }
    return false;
}

Test(chunked, a_template_is_sent_once_though_no_body_keeps_it)
{
    static const char *const KINDS[] = {"an arrow", "THE BULLET", "1234567"};
    rig r = start_rig(TICK_RATE);
    for (cairn_id id = 1; id <= 12; id++) {
        spawn(&r, id, KINDS[id % 3]);
        cairn_array_push(&r.changes.removed, id - 1);
        step(&r);
        cr_assert_eq(holds_text(&r.frames, KINDS[id % 3]), id <= 3);
    }
    free_rig(&r);
}

Test(chunked, a_joiner_gets_only_the_templates_of_live_bodies_and_follows_on)
{
    rig r = start_rig(TICK_RATE);
    spawn(&r, 1, "still here");
    spawn(&r, 2, "LONG GONE");
    step(&r);
    cairn_array_push(&r.changes.removed, 2);
    step(&r);
    cairn_buffer full = {0};
    cr_assert(cairn_tier_encode_full(r.tier, &full, &(cairn_encoded_state){0}, &(cairn_error){0}));
    cr_assert(holds_text(&full, "still here") && !holds_text(&full, "LONG GONE"));
    viewer joiner = viewer_start();
    viewer_read(&joiner, &full);

    spawn(&r, 3, "still here");
    spawn(&r, 4, "LONG GONE");
    step(&r);
    viewer_read(&joiner, &r.frames);
    cr_assert(!holds_text(&r.frames, "still here"));
    for (cairn_id id = 3; id <= 4; id++) {
        cr_assert_eq(viewer_find(&joiner, id)->definition_hash,
                     viewer_find(&r.client, id)->definition_hash);
    }
    cairn_buffer_free(&full);
    viewer_free(&joiner);
    free_rig(&r);
}

Test(chunked, more_templates_than_the_cache_holds_all_come_right)
{
    rig r = start_rig(TICK_RATE);
    for (cairn_id id = 1; id <= 600; id++) {
        char data[32];
        snprintf(data, sizeof data, "kind %u", (unsigned)(id * 37 % 150));
        spawn(&r, id, data);
        if (id % 100 == 0 || id % 100 > 80) {
            step(&r);
        }
    }
    uint32_t wrong = 0;
    viewer joiner = viewer_start();
    viewer_join(&joiner, r.tier);
    for (cairn_id id = 1; id <= 600; id++) {
        wrong += viewer_find(&joiner, id)->definition_hash !=
                 viewer_find(&r.client, id)->definition_hash;
    }
    cr_assert_eq(wrong, 0);
    viewer_free(&joiner);
    free_rig(&r);
}

/* The last spin that a relay's viewer at 5 Hz is told of a wheel, whose server sends at 30 Hz. */
static float relayed_spin(float spin, float *upstream)
{
    rig server = start_rig(30);
    rig relay = start_rig(5);
    server.changes.has_exact_spins = true;
    spawn(&server, 1, "wheel");
    for (uint32_t tick = 1; tick <= TICK_RATE; tick++) {
        const cairn_quat rotation =
            quat_from_axis_angle((cairn_vec3){0, 1, 0}, spin * (float)tick / TICK_RATE);
        cairn_array_push(&server.changes.rows,
                         (cairn_row){1, {.rotation = rotation}, .spin = {0, spin, 0}});
        if (step(&server)) {
            send_changes(&relay, server.client.last.changes);
        }
    }
    *upstream = viewer_find(&server.client, 1)->row.spin.y;
    const float told = viewer_find(&relay.client, 1)->row.spin.y;
    free_rig(&server);
    free_rig(&relay);
    return told;
}

Test(chunked, only_a_fast_spin_is_told_and_a_relay_works_out_what_its_slow_tier_needs)
{
    float upstream = 0;
    cr_assert_eq(relayed_spin(10, &upstream), 0);
    cr_assert_float_eq(relayed_spin(-40, &upstream), -40, 0.3);
    cr_assert_eq(upstream, 0);
    cr_assert_float_eq(relayed_spin(500, &upstream), 500, 0.3);
    cr_assert_eq(upstream, 500);
}
