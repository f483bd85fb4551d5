#include "server/net/player/input_buffer.h"

#include "common/math/random.h"

#include <criterion/criterion.h>

static const cairn_input_timing TIMING = {.delay = 2, .hold = 6};

/* Its direction tells which it is. */
static void put(cairn_input_buffer *buffer, uint64_t seq, bool jump)
{
    cairn_input_buffer_put(buffer, &(cairn_input){seq, .direction.x = (float)seq, .jump = jump});
}

/* Which input moves at this tick: 0 for a stop, and -1 for none. */
static int tick(cairn_input_buffer *buffer, uint32_t *jumps)
{
    cairn_input move;
    if (!cairn_input_buffer_take(buffer, &move)) {
        return -1;
    }
    *jumps += move.jump;
    return (int)move.direction.x;
}

Test(input_buffer, steady_inputs_wait_two_ticks_and_silence_ends_in_one_stop)
{
    static const int EXPECTED[] = {-1, -1, 1, 2, 3, 4, 4, 4, 4, 4, 4, 4, 0, -1, -1};
    cairn_input_buffer buffer = cairn_input_buffer_create(TIMING);
    uint32_t jumps = 0;
    for (uint32_t i = 0; i < sizeof EXPECTED / sizeof *EXPECTED; i++) {
        if (i < 4) {
            put(&buffer, i + 1, i == 3);
        }
        cr_assert_eq(tick(&buffer, &jumps), EXPECTED[i], "at tick %u", i);
        cr_assert(i > 3 || cairn_input_buffer_progress(&buffer).buffered == 2);
    }
    cr_assert(jumps == 1 && buffer.repeated == 6 && buffer.skipped == 0);
    cr_assert_eq(cairn_input_buffer_progress(&buffer).seq, 4);
    cairn_input_buffer_free(&buffer);
}

Test(input_buffer, jitter_never_shifts_which_tick_a_number_has_nor_loses_a_jump)
{
    cairn_random random = {7};
    cairn_input_buffer buffer = cairn_input_buffer_create(TIMING);
    uint32_t jumps = 0;
    uint64_t next = 1;
    double arrival = 0; /* of the next, in ticks */
    for (uint64_t now = 0; now < 5000; now++) {
        for (; arrival <= (double)now; next++) {
            put(&buffer, next, next % 20 == 0);
            arrival = fmax(arrival, (double)next + cairn_random_between(&random, 0, 5));
        }
        tick(&buffer, &jumps);
        const cairn_input_progress progress = cairn_input_buffer_progress(&buffer);
        cr_assert(now < 2 || progress.seq + progress.repeats == now - 1);
        cr_assert_lt(progress.seq, next);
    }
    cr_assert(buffer.repeated > 100 && jumps == 249);
    cairn_input_buffer_free(&buffer);
}

Test(input_buffer, a_backlog_is_shed_at_once)
{
    cairn_input_buffer buffer = cairn_input_buffer_create(TIMING);
    uint32_t jumps = 0;
    for (uint64_t seq = 1; seq <= 600; seq++) {
        put(&buffer, seq, seq == 5);
    }
    cr_assert_eq(tick(&buffer, &jumps), 598);
    cr_assert(cairn_input_buffer_progress(&buffer).buffered == 2 && buffer.skipped == 597);
    put(&buffer, 600, true);
    put(&buffer, 3, true);
    cr_assert_eq(tick(&buffer, &jumps), 599);
    cr_assert_eq(tick(&buffer, &jumps), 600);
    cr_assert(jumps == 1 && buffer.skipped == 599);
    cairn_input_buffer_free(&buffer);
}

Test(input_buffer, a_client_that_stalled_goes_on_with_its_next_number)
{
    for (uint32_t stall = 1; stall < 30; stall++) {
        cairn_input_buffer buffer = cairn_input_buffer_create(TIMING);
        uint32_t jumps = 0;
        uint64_t seq = 0;
        int applied = 0;
        for (uint32_t now = 0; now < 60; now++) {
            if (now < 10 || now >= 10 + stall) {
                put(&buffer, ++seq, false);
            }
            applied = tick(&buffer, &jumps);
        }
        cr_assert_geq(applied, (int)seq - 2, "after a stall of %u", stall);
        cr_assert_leq(cairn_input_buffer_progress(&buffer).repeats, TIMING.hold);
        cairn_input_buffer_free(&buffer);
    }
}

Test(input_buffer, a_slow_sender_walks_without_a_break)
{
    cairn_input_buffer buffer = cairn_input_buffer_create(TIMING);
    uint32_t jumps = 0;
    for (uint64_t now = 0; now < 600; now++) {
        if (now % 3 == 0) {
            put(&buffer, now / 3 + 1, false);
        }
        cr_assert(tick(&buffer, &jumps) > 0 || now < 2);
    }
    cairn_input_buffer_free(&buffer);
}
