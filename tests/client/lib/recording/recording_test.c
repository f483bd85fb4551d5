/* Writing a recording, and playing it. */
#include "client/lib/recording/format.h"
#include "common/math/random.h"
#include "common/os/file.h"
#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/mock.h"
#include "tests/support/scratch.h"

#include <sys/resource.h>
#include <unistd.h>

typedef struct fixture {
    cairn_scratch scratch;
    const char *path;
    double now;
} fixture;

/* Erratic, so that its states are large. Each body but the first comes and goes. */
static void wander(uint32_t index, double time, cairn_model_body *body)
{
    body->pose.position = (cairn_position){time, sin(time * (1 + index)), cos(time * time * index)};
    body->absent = index > 0 && fmod(time + 0.1 * index + 0.01, 7) > 6;
}

static void play_world(cairn_mock *mock, cairn_model_world *world, int seconds)
{
    cairn_model_world_join(world, &mock->out);
    for (int i = 1; i <= 30 * seconds; i++) {
        cairn_model_world_step(world, 2, i / 30.0, &mock->out);
    }
    cairn_mock_deliver(mock);
}

static void begin_recording(fixture *self, cairn_mock *mock)
{
    self->path = cairn_scratch_path(&self->scratch, "world.cairn");
    cairn_mock_open_welcomed(mock,
                             (cairn_client_options){.record_path = self->path, .no_states = true});
}

/* From world time 10, with one event at 10.5. */
static void record(fixture *self, uint32_t bodies, int seconds)
{
    cairn_mock mock;
    begin_recording(self, &mock);
    cairn_model_world world = {.path = wander, .count = bodies, .tick = 600};
    cairn_model_world_start(&world);
    play_world(&mock, &world, 0);
    cairn_mock_send(&mock,
                    "{'type': 'events', 'tick': 630, 'events': [{'type': 'wake', 'tick': 630}]}");
    play_world(&mock, &world, seconds);
    cr_assert_eq(cairn_client_finish_recording(mock.client), CAIRN_CLIENT_OK);
    cr_assert_not(cairn_mock_info(&mock)->recording);
    cairn_model_world_free(&world);
    cairn_mock_close(&mock);
}

static double read_clock(void *self)
{
    return ((const fixture *)self)->now;
}

static cairn_client *open_file(fixture *self, const char *path, size_t memory_limit)
{
    const cairn_client_options options = {sizeof options, .memory_limit = memory_limit,
                                          .clock = read_clock, .user = self};
    return cairn_client_open(path, &options);
}

static const cairn_client_frame *after(fixture *self, cairn_client *player, double seconds)
{
    self->now += seconds;
    return cairn_client_sample(player);
}

static void assert_true_to_life(const cairn_client_frame *frame, uint32_t bodies)
{
    const cairn_model_world world = {.path = wander};
    size_t present = 0;
    for (uint32_t i = 0; i < bodies; i++) {
        present += !cairn_model_world_truth(&world, i, frame->time).absent;
    }
    cr_assert_eq(frame->body_count, present, "at %g", frame->time);
    double error = 0;
    for (size_t i = 0; i < frame->body_count; i++) {
        const cairn_client_body *body = &frame->bodies[i];
        const cairn_model_body real =
            cairn_model_world_truth(&world, (uint32_t)body->id - 1, frame->time);
        error = fmax(error, fabs(body->position.z - real.pose.position.z));
    }
    cr_assert_leq(error, 0.001, "at %g", frame->time);
}

Test(recording, it_plays_pauses_changes_speed_and_stops_at_its_end)
{
    fixture self = {0};
    record(&self, 1, 3);
    cairn_client *player = open_file(&self, self.path, 0);
    cr_assert_eq(cairn_client_wait_ready(player, 0), CAIRN_CLIENT_OK);
    CAIRN_ASSERT_NEAR(cairn_client_get_info(player)->duration, 3, 1e-9);
    CAIRN_ASSERT_NEAR(after(&self, player, 5)->time, 10, 1e-9);
    CAIRN_ASSERT_NEAR(after(&self, player, 0.45)->bodies[0].position.x, 10.45, 0.001);
    cr_assert_null(cairn_client_next_shown_event(player));

    cairn_client_set_playback_paused(player, true);
    CAIRN_ASSERT_NEAR(after(&self, player, 0.5)->time, 10.45, 1e-9);
    cairn_client_set_playback_paused(player, false);
    cr_assert_eq(cairn_client_set_playback_speed(player, 0), CAIRN_CLIENT_BAD_REQUEST);
    cr_assert_eq(cairn_client_set_playback_speed(player, 4), CAIRN_CLIENT_OK);
    CAIRN_ASSERT_NEAR(after(&self, player, 0.5)->time, 10.45, 1e-9);
    CAIRN_ASSERT_NEAR(after(&self, player, 0.1)->time, 10.85, 1e-9);
    cr_assert_eq(cairn_client_next_shown_event(player)->tick, 630);

    CAIRN_ASSERT_NEAR(after(&self, player, 1)->bodies[0].position.x, 13, 0.001);
    cr_assert_not(cairn_client_get_info(player)->truncated);
    cr_assert_eq(cairn_client_pause(player, NULL), CAIRN_CLIENT_UNSUPPORTED);
    cairn_client_destroy(player);
    cairn_scratch_free(&self.scratch);
}

/* Under the smaller limit, the keyframes have to be thinned out. */
Test(recording, a_seek_in_either_direction_shows_the_true_world)
{
    enum {
        BODIES = 100,
        SECONDS = 40
    };
    fixture self = {0};
    record(&self, BODIES, SECONDS);
    for (size_t limit = 2 << 20; limit <= 64 << 20; limit *= 32) {
        cairn_client *player = open_file(&self, self.path, limit);
        cairn_random random = {limit};
        for (int i = 0; i < 12; i++) {
            const double position = cairn_random_below(&random, 30 * SECONDS) / 30.0;
            cr_assert_eq(cairn_client_seek(player, position), CAIRN_CLIENT_OK);
            const cairn_client_frame *frame = after(&self, player, 0.3);
            cr_assert(frame->cut);
            CAIRN_ASSERT_NEAR(frame->time, 10 + position, 1e-9);
            assert_true_to_life(frame, BODIES);
        }
        cairn_client_seek(player, INFINITY);
        CAIRN_ASSERT_NEAR(after(&self, player, 0)->time, 10 + SECONDS, 1e-9);
        cairn_client_seek(player, -1);
        CAIRN_ASSERT_NEAR(after(&self, player, 0)->time, 10, 1e-9);
        cr_assert_not(cairn_client_get_info(player)->truncated);
        cairn_client_destroy(player);
    }
    cairn_scratch_free(&self.scratch);
}

/* The tick of the last state, each of which is checked; 0 if it does not open. */
static uint64_t read_to_the_end(cairn_client *player, uint32_t bodies)
{
    uint64_t tick = 0;
    for (const cairn_client_frame *frame; (frame = cairn_client_next_state(player));) {
        cr_assert(tick == 0 || frame->tick == tick || frame->tick == tick + 2);
        assert_true_to_life(frame, bodies);
        tick = frame->tick;
    }
    return tick;
}

Test(recording, one_that_is_cut_off_at_any_byte_plays_up_to_the_cut)
{
    fixture self = {0};
    record(&self, 3, 1);
    cairn_client *whole = open_file(&self, self.path, 0);
    uint64_t last = read_to_the_end(whole, 3);
    cr_assert_eq(last, 660);
    int clean_cuts = 0;
    for (off_t size = (off_t)cairn_client_get_info(whole)->bytes_received - 1; size >= 0; size--) {
        cr_assert_eq(truncate(self.path, size), 0);
        cairn_client *player = open_file(&self, self.path, 0);
        const uint64_t tick = read_to_the_end(player, 3);
        const cairn_client_info *info = cairn_client_get_info(player);
        cr_assert(tick == last || tick == last - 2 || (tick == 0 && last == 600));
        cr_assert_eq(info->state, tick > 0 ? CAIRN_CLIENT_PLAYING : CAIRN_CLIENT_FAILED);
        clean_cuts += tick > 0 && !info->truncated;
        last = tick;
        cairn_client_destroy(player);
    }
    cr_assert_eq(clean_cuts, 32, "only a cut between two messages can pass unnoticed");
    cairn_client_destroy(whole);
    cairn_scratch_free(&self.scratch);
}

Test(recording, after_a_seek_the_next_state_is_the_one_at_that_position)
{
    fixture self = {0};
    record(&self, 1, 3);
    cairn_client *player = open_file(&self, self.path, 0);
    for (uint64_t state = 90; state > 0; state--) {
        cairn_client_seek(player, (double)state / 30);
        cr_assert_eq(cairn_client_next_state(player)->tick, 600 + 2 * state);
    }
    cairn_client_destroy(player);
    cairn_scratch_free(&self.scratch);
}

Test(recording, a_reconnection_and_a_reset_lie_on_one_timeline)
{
    fixture self = {0};
    cairn_mock mock;
    begin_recording(&self, &mock);
    cairn_model_world world = {.tick = 600};
    cairn_model_world_start(&world);
    play_world(&mock, &world, 2);
    cairn_mock_hang_up(&mock);
    cairn_mock_accept_retry(&mock);
    cairn_mock_welcome(&mock);
    cairn_model_world_reset(&world);
    cairn_model_world_step(&world, 0, 0, &mock.out);
    play_world(&mock, &world, 2);
    cairn_model_world_free(&world);
    cairn_mock_close(&mock);

    cairn_client *player = open_file(&self, self.path, 0);
    CAIRN_ASSERT_NEAR(cairn_client_get_info(player)->duration, 4 + 1 / 60.0, 1e-9);
    for (int i = 0; i < 2; i++) {
        cairn_client_seek(player, 3 + 1 / 60.0);
        const cairn_client_frame *frame = after(&self, player, 0);
        cr_assert(frame->epoch == 2 && fabs(frame->time - 1) < 1e-9);
        cairn_client_seek(player, 1);
        frame = after(&self, player, 0);
        cr_assert(frame->epoch == 1 && fabs(frame->bodies[0].position.x - 11) < 0.001);
    }
    cairn_client_destroy(player);
    cairn_scratch_free(&self.scratch);
}

static void assert_refused(const char *path, cairn_client_code code, const char *cause)
{
    cairn_client *player = cairn_client_open(path, NULL);
    cairn_assert_state(player, CAIRN_CLIENT_FAILED, code, cause);
    cairn_assert_has(cairn_client_get_info(player)->reason, path);
    cr_assert_not(cairn_client_sample(player)->ready);
    cairn_client_destroy(player);
}

Test(recording, a_file_that_cannot_be_played_says_why)
{
    cairn_scratch scratch = {0};
    assert_refused(cairn_scratch_path(&scratch, "absent"), CAIRN_CLIENT_IO, "No such file");
    assert_refused(scratch.folder, CAIRN_CLIENT_IO, "not a file");
    assert_refused(cairn_scratch_text(&scratch, "scene", "{\"version\": 1, \"bodies\": []}"),
                   CAIRN_CLIENT_BAD_STREAM, "not a Cairn recording");
    assert_refused(cairn_scratch_bytes(&scratch, "later", CAIRN_RECORDING_MAGIC "\0\0\0\2",
                                       CAIRN_RECORDING_HEADER_SIZE),
                   CAIRN_CLIENT_UNSUPPORTED, "format 2");
    cairn_scratch_free(&scratch);
}

Test(recording, a_file_that_cannot_be_written_fails_the_client)
{
    cairn_scratch scratch = {0};
    const char *const cases[][2] = {{"/dev/full", "No space left"},
                                    {cairn_scratch_path(&scratch, "no/folder"), "No such file"}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        cairn_mock mock;
        cairn_mock_open_welcomed(&mock, (cairn_client_options){.record_path = cases[i][0]});
        cairn_assert_state(mock.client, CAIRN_CLIENT_FAILED, CAIRN_CLIENT_IO, cases[i][1]);
        cr_assert_eq(cairn_client_finish_recording(mock.client), CAIRN_CLIENT_IO);
        cairn_mock_close(&mock);
    }
    cairn_scratch_free(&scratch);
}

Test(recording, a_refused_client_leaves_an_older_file_alone)
{
    cairn_scratch scratch = {0};
    const char *path = cairn_scratch_text(&scratch, "older", "precious");
    cairn_mock mock;
    cairn_mock_open(&mock, (cairn_client_options){.record_path = path});
    cairn_mock_accept(&mock);
    cairn_mock_send(&mock, "{'type': 'error', 'code': 'forbidden', 'message': 'no'}");
    cairn_mock_close(&mock);
    cairn_buffer content = {0};
    cairn_error error;
    cr_assert(cairn_file_read(path, 100, &content, &error));
    cr_assert_str_eq(cairn_buffer_text(&content), "precious");
    cairn_buffer_free(&content);
    cairn_scratch_free(&scratch);
}

Test(recording, the_file_size_limit_is_an_error_and_raises_no_signal)
{
    fixture self = {0};
    cairn_mock mock;
    begin_recording(&self, &mock);
    cairn_model_world world = {.path = wander, .count = 20};
    cairn_model_world_start(&world);
    struct rlimit usual;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max}), 0);
    play_world(&mock, &world, 5);
    setrlimit(RLIMIT_FSIZE, &usual);
    cairn_assert_state(mock.client, CAIRN_CLIENT_FAILED, CAIRN_CLIENT_IO, "ulimit -f");
    cairn_client *player = open_file(&self, self.path, 0);
    cr_assert_gt(cairn_client_get_info(player)->duration, 0);
    cairn_client_destroy(player);
    cairn_model_world_free(&world);
    cairn_mock_close(&mock);
    cairn_scratch_free(&self.scratch);
}
