/* The follower, with the test as its socket and its clock. In all JSON here, ' stands for ". */
#include "proto/follower/follower.h"
#include "proto/json/json.h"

#include <criterion/criterion.h>
#include <math.h>

#define WELCOME                                                                                    \
    "{'type': 'welcome', 'version': 1, 'tick_rate': 60, 'rate': 30, 'features': ['ping']}"

typedef struct fixture {
    cairn_follower_config config;
    cairn_follower follower;
    cairn_error error;
    double round_trip;
    char sent[256];
} fixture;

static void append_frame(cairn_buffer *out, const char *json)
{
    char text[256];
    size_t size = 0;
    for (; json[size]; size++) {
        text[size] = (char)(json[size] == '\'' ? '"' : json[size]);
    }
    cairn_error error;
    const size_t start = cairn_frame_begin(out);
    cr_assert(cairn_json_to_msgpack(out, (cairn_bytes){(const uint8_t *)text, size}, &error));
    cairn_frame_end(out, start);
}

static cairn_follower_status say(fixture *f, double now, const char *json)
{
    cairn_buffer frame = {0};
    append_frame(&frame, json);
    cairn_bytes input = cairn_buffer_bytes(&frame);
    cairn_received received;
    const cairn_follower_status status =
        cairn_follower_receive(&f->follower, &input, now, &received, &f->error);
    if (status == CAIRN_FOLLOWER_MESSAGE) {
        f->round_trip = received.round_trip;
        cairn_message_free(&received.message);
    }
    cairn_buffer_free(&frame);
    return status;
}

/* Ticks, and takes the output as JSON. */
static const char *sent_at(fixture *f, double now)
{
    cr_assert(cairn_follower_tick(&f->follower, now));
    cairn_frame_reader reader = {0};
    cairn_buffer text = {0};
    cairn_bytes output = cairn_buffer_bytes(&f->follower.output);
    cairn_bytes payload;
    while (cairn_frame_next(&reader, &output, SIZE_MAX, &payload, &f->error) == CAIRN_FRAME_READY) {
        cairn_json_write_packed(&text, payload, CAIRN_JSON_ONE_LINE);
    }
    snprintf(f->sent, sizeof f->sent, "%s", cairn_buffer_text(&text));
    cairn_buffer_free(&text);
    cairn_buffer_clear(&f->follower.output);
    return f->sent;
}

static void begin(fixture *f, double ping_interval)
{
    *f = (fixture){.config = {{0}, CAIRN_SERVER_MESSAGE_LIMITS, 10, 0.5, ping_interval, 0.25, 4, 5},
                   .follower.config = &f->config};
    cairn_hello_write(&f->config.hello, &(cairn_hello){.version = 1});
    cr_assert(cairn_follower_should_connect(&f->follower, 0));
    cairn_follower_begin(&f->follower, 0);
    cr_assert(strstr(sent_at(f, 0), "hello"));
}

static void finish(fixture *f)
{
    cairn_follower_end(&f->follower, 0);
    cairn_buffer_free(&f->config.hello);
}

/* Ends the attempt, and begins the next as soon as may be. Gives its port. */
static uint16_t try_again(fixture *f, double *now)
{
    cairn_follower_end(&f->follower, *now);
    *now = fmax(*now, f->follower.retry_at);
    cairn_follower_begin(&f->follower, *now);
    return f->follower.itinerary.current.port;
}

Test(follower, a_redirect_is_followed_at_once_and_a_loop_of_them_is_paced)
{
    fixture f;
    begin(&f, 0);
    f.follower.itinerary = cairn_itinerary_from(&(cairn_address){"given", 1});
    double now = 0;
    for (int i = 0; i < 5; i++) {
        cr_assert_eq(now, 0);
        cr_assert_eq(say(&f, now, "{'type': 'error', 'code': 'moved', 'server': '[::1]:2'}"),
                     CAIRN_FOLLOWER_SERVER_ERROR);
        cr_assert_eq(try_again(&f, &now), i < 4 ? 2 : 1);
    }
    cr_assert_gt(now, 0);
    say(&f, now, "{'type': 'error', 'code': 'moved', 'server': 'tls://elsewhere'}");
    cr_assert(f.follower.advice == CAIRN_FOLLOWER_NO_ADVICE && try_again(&f, &now) == 1);
    finish(&f);
}

Test(follower, after_a_loss_it_goes_quickly_round_the_servers_that_the_welcome_named)
{
    fixture f;
    begin(&f, 0);
    f.follower.itinerary = cairn_itinerary_from(&(cairn_address){"given", 1});
    say(&f, 0,
        "{'type': 'welcome', 'version': 1, 'encoding': 'plain', 'tick_rate': 60, 'rate': 30,"
        " 'can_command': false, 'client': 1, 'epoch': 1, 'servers': ['b:2', 7, 'c:3']}");
    double now = 0;
    for (uint16_t i = 1; i <= 12; i++) {
        const double before = now;
        cr_assert(try_again(&f, &now) == 1 + i % 3 && now - before <= 0.5);
    }
    finish(&f);
}

Test(follower, a_player_leaves_a_silent_server_of_a_cluster_early_and_a_viewer_does_not)
{
    for (int plays = 0; plays <= 1; plays++) {
        fixture f;
        begin(&f, 1);
        char welcome[256];
        snprintf(welcome, sizeof welcome,
                 "{'type': 'welcome', 'version': 1, 'encoding': 'plain', 'tick_rate': 60,"
                 " 'rate': 30, 'can_command': false, 'client': 1, 'epoch': 1, 'role': '%s',"
                 " 'features': ['ping'], 'servers': ['b:2']}",
                 plays ? "play" : "view");
        say(&f, 0, welcome);
        cr_assert(cairn_follower_tick(&f.follower, 4),
                  "it was away itself, and has only now asked");
        cr_assert(cairn_follower_tick(&f.follower, 5.9));
        cr_assert_eq(cairn_follower_tick(&f.follower, 6.1), !plays);
        finish(&f);
    }
}

Test(follower, the_welcome_comes_first_and_once)
{
    fixture f;
    begin(&f, 0);
    cr_assert_eq(say(&f, 0, "{'type': 'weather'}"), CAIRN_FOLLOWER_MESSAGE);
    cr_assert_eq(say(&f, 0, "{'type': 'state', 'seq': 1, 'tick': 1}"), CAIRN_FOLLOWER_BAD_STREAM);
    cairn_follower_end(&f.follower, 0);
    cairn_follower_begin(&f.follower, 1);
    cr_assert_eq(say(&f, 1, WELCOME), CAIRN_FOLLOWER_MESSAGE);
    cr_assert_eq(f.follower.welcome.rate, 30);
    cr_assert_eq(say(&f, 1, WELCOME), CAIRN_FOLLOWER_BAD_STREAM);
    finish(&f);
}

Test(follower, a_server_error_gives_its_words_and_only_a_known_code)
{
    fixture f;
    begin(&f, 0);
    cr_assert_eq(say(&f, 0, "{'type': 'error', 'code': 'limit', 'message': 'full'}"),
                 CAIRN_FOLLOWER_SERVER_ERROR);
    cr_assert(f.error.code == CAIRN_ERROR_LIMIT && strcmp(f.error.message, "full") == 0);
    say(&f, 0, "{'type': 'error', 'code': 'of_a_later_release'}");
    cr_assert_eq(f.error.code, CAIRN_ERROR_NONE);
    finish(&f);
}

Test(follower, states_are_acknowledged_at_the_interval_and_parts_at_once)
{
    fixture f;
    begin(&f, 0);
    say(&f, 0, WELCOME);
    int acks = 0;
    for (int seq = 1; seq <= 320; seq++) {
        char state[64];
        snprintf(state, sizeof state, "{'type': 'state', 'seq': %d, 'tick': 1}", seq);
        say(&f, seq / 32.0, state);
        acks += strstr(sent_at(&f, seq / 32.0), "ack") != NULL;
    }
    cr_assert_eq(acks, 21);
    say(&f, 10, "{'type': 'state', 'seq': 321, 'tick': 2, 'more': true}");
    cr_assert(strstr(sent_at(&f, 10), "\"seq\": 321"));
    cr_assert_str_empty(sent_at(&f, 15));
    finish(&f);
}

Test(follower, one_ping_is_in_flight_and_its_pong_gives_the_round_trip)
{
    fixture f;
    begin(&f, 1);
    say(&f, 0, WELCOME);
    cr_assert(strstr(sent_at(&f, 1), "\"stamp\": 1"));
    cr_assert_str_empty(sent_at(&f, 3));
    say(&f, 3, "{'type': 'pong', 'stamp': 9}");
    cr_assert(isnan(f.round_trip));
    say(&f, 3.5, "{'type': 'pong', 'stamp': 1}");
    cr_assert_eq(f.round_trip, 2.5);
    cr_assert(strstr(sent_at(&f, 3.5), "\"stamp\": 2"));
    finish(&f);
}

Test(follower, silence_times_out)
{
    fixture f;
    begin(&f, 0);
    say(&f, 9, WELCOME);
    cr_assert(cairn_follower_tick(&f.follower, 19));
    cr_assert_not(cairn_follower_tick(&f.follower, 19.01));
    finish(&f);
}

Test(follower, the_wait_doubles_until_a_connection_lasts)
{
    fixture f;
    begin(&f, 0);
    double now = 0;
    for (uint32_t i = 0; i < 8; i++) {
        const double ceiling = fmin(0.25 * (1 << i), 4);
        cairn_follower_end(&f.follower, now);
        cr_assert_eq(f.follower.failures, i + 1);
        cr_assert_not(cairn_follower_should_connect(&f.follower, now + 0.49 * ceiling));
        now += ceiling;
        cr_assert(cairn_follower_should_connect(&f.follower, now));
        cairn_follower_begin(&f.follower, now);
    }
    say(&f, now, WELCOME);
    cairn_follower_end(&f.follower, now + 5);
    cr_assert(cairn_follower_should_connect(&f.follower, now + 5.25));
    finish(&f);
}

Test(follower, any_split_of_the_bytes_gives_the_same_messages)
{
    cairn_buffer stream = {0};
    append_frame(&stream, WELCOME);
    for (int i = 0; i < 20; i++) {
        append_frame(&stream, "{'type': 'state', 'seq': 4, 'tick': 1}");
    }
    for (uint64_t seed = 0; seed < 100; seed++) {
        fixture f;
        begin(&f, 0);
        cairn_random random = {seed};
        int count = 0;
        for (size_t at = 0; at < stream.size;) {
            const size_t size = 1 + cairn_random_below(&random, 50);
            cairn_bytes input = {stream.data + at,
                                 size < stream.size - at ? size : stream.size - at};
            at += input.size;
            cairn_received received;
            for (; cairn_follower_receive(&f.follower, &input, 0, &received, &f.error) ==
                   CAIRN_FOLLOWER_MESSAGE;
                 count++) {
                cairn_message_free(&received.message);
            }
        }
        cr_assert(count == 21 && f.follower.header.seq == 4, "seed %d", (int)seed);
        finish(&f);
    }
    cairn_buffer_free(&stream);
}

Test(follower, an_attempt_that_timed_out_has_waited_already)
{
    fixture f;
    begin(&f, 0);
    cairn_follower_end(&f.follower, 4);
    cr_assert(cairn_follower_should_connect(&f.follower, 4));
    finish(&f);
}
