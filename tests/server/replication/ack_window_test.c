#include "server/replication/ack_window.h"

#include "common/math/random.h"
#include "common/os/clamped_clock.h"

#include <criterion/criterion.h>
#include <math.h>

/* Sends a state if the window lets it. */
static cairn_ack_window_status offer(cairn_ack_window *window, double now)
{
    const cairn_ack_window_status status = cairn_ack_window_update(window, now);
    if (status == CAIRN_ACK_WINDOW_OPEN || status == CAIRN_ACK_WINDOW_REOPENED) {
        cairn_ack_window_note_sent(window, window->sent + 1, false, now);
    }
    return status;
}

/* Offers states at 30 Hz to a client that acknowledges none, and gives the time of the closing. */
static double fill(cairn_ack_window *window, double now)
{
    while (offer(window, now) != CAIRN_ACK_WINDOW_JUST_CLOSED) {
        now += 1.0 / 30;
    }
    return now;
}

Test(ack_window, closes_after_its_length_and_says_so_once)
{
    cairn_ack_window window = {.length = 1.5};
    cr_assert_lt(fabs(fill(&window, 10) - 11.5), 0.04);
    const uint64_t sent = window.sent;
    cr_assert_eq(offer(&window, 12), CAIRN_ACK_WINDOW_CLOSED);
    cr_assert_eq(offer(&window, 100), CAIRN_ACK_WINDOW_CLOSED);
    cr_assert_eq(window.sent, sent);
}

Test(ack_window, stays_open_for_two_acks_a_second_over_a_long_link)
{
    for (uint64_t seed = 1; seed <= 50; seed++) {
        cairn_random random = {seed};
        const uint32_t rate = 1 + cairn_random_below(&random, 240);
        const uint32_t in_flight = (uint32_t)(cairn_random_between(&random, 0, 0.8) * rate);
        cairn_ack_window window = {.length = 1.5};
        double acked_at = 0;
        for (uint32_t i = 0; i < 20 * rate; i++) {
            const double now = (double)i / rate;
            if (now - acked_at >= 0.5 - 1.0 / rate && window.sent > in_flight) {
                cairn_ack_window_note_ack(&window, window.sent - in_flight, now);
                acked_at = now;
            }
            cr_assert_eq(offer(&window, now), CAIRN_ACK_WINDOW_OPEN, "at %u Hz", rate);
        }
    }
}

Test(ack_window, stays_open_across_a_pause_for_a_client_that_acks_only_on_arrival)
{
    cairn_ack_window window = {.length = 1.5};
    for (uint32_t i = 0; i < 15; i++) {
        cr_assert_eq(offer(&window, i / 30.0), CAIRN_ACK_WINDOW_OPEN);
    }
    for (uint32_t i = 0; i < 10; i++) {
        cr_assert_eq(offer(&window, 60 + i / 30.0), CAIRN_ACK_WINDOW_OPEN);
    }
}

Test(ack_window, closes_at_rest_too)
{
    cairn_ack_window window = {.length = 1.5};
    for (uint32_t second = 0; second < 10; second++) {
        offer(&window, second);
    }
    cr_assert(window.closed && window.sent == 4);
}

Test(ack_window, reopens_once_the_backlog_is_read)
{
    cairn_ack_window window = {.length = 1};
    fill(&window, 0);
    cr_assert(cairn_ack_window_note_ack(&window, 3, 5));
    cr_assert_eq(offer(&window, 5.1), CAIRN_ACK_WINDOW_CLOSED);
    cr_assert(cairn_ack_window_note_ack(&window, window.sent, 5.4));
    cr_assert_eq(offer(&window, 5.4), CAIRN_ACK_WINDOW_REOPENED);
    cr_assert_float_eq(window.reading_time, 0.4, 1e-9);
    cr_assert_eq(offer(&window, 5.5), CAIRN_ACK_WINDOW_OPEN);
}

Test(ack_window, reopens_for_a_client_that_never_names_the_last_state)
{
    cairn_ack_window window = {.length = 1};
    fill(&window, 0);
    cairn_ack_window_note_ack(&window, 1, 5);
    cr_assert_eq(offer(&window, 5.5), CAIRN_ACK_WINDOW_CLOSED);
    cr_assert_eq(offer(&window, 5.7), CAIRN_ACK_WINDOW_REOPENED);
}

Test(ack_window, does_not_count_the_time_spent_on_a_full_state)
{
    cairn_ack_window window = {.length = 1};
    cairn_ack_window_note_sent(&window, 50, true, 0);
    fill(&window, 0);
    for (uint64_t part = 10; part <= 50; part += 10) {
        cairn_ack_window_note_ack(&window, part, (double)part);
    }
    cr_assert_eq(window.reading_time, 0);
}

Test(ack_window, takes_no_old_or_future_ack_for_progress)
{
    cairn_ack_window window = {.length = 1};
    cr_assert_not(cairn_ack_window_note_ack(&window, 7, 0));
    cairn_ack_window_note_sent(&window, 5, true, 0);
    cr_assert(cairn_ack_window_note_ack(&window, UINT64_MAX, 0.1));
    cr_assert_not(cairn_ack_window_note_ack(&window, 5, 0.2));
    cr_assert_not(cairn_ack_window_note_ack(&window, 2, 0.2));
    cr_assert_lt(fabs(fill(&window, 1) - 2), 0.04);
}

Test(clamped_clock, nearly_ignores_a_stall)
{
    cairn_clamped_clock clock = {.read_at = 100};
    cr_assert_float_eq(cairn_clamped_clock_read(&clock, 100.2), 0.2, 1e-9);
    cr_assert_float_eq(cairn_clamped_clock_read(&clock, 160), 0.2 + CAIRN_CLOCK_MAX_GAP, 1e-9);
    cr_assert_float_eq(cairn_clamped_clock_read(&clock, 160.1), 0.3 + CAIRN_CLOCK_MAX_GAP, 1e-9);
}
