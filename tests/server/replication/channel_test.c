#include "server/replication/channel.h"

#include "tests/server/replication/states.h"

#include <criterion/criterion.h>

enum {
    SMALL = 1000,
    LARGE = 1000 * 1000,
};

/* A channel whose first keyframe came at time 0, shows tick 10, and keeps for a second. */
static cairn_channel channel_with_keyframe(size_t size, _Atomic uint64_t *total_bytes)
{
    cairn_channel channel = {0};
    cairn_channel_add_keyframe(&channel,
                               (cairn_keyframe){blank_state(10, size, total_bytes), 1, 0, 1}, 0);
    return channel;
}

Test(channel, shares_a_keyframe_until_it_is_stale)
{
    _Atomic uint64_t total_bytes = 0;
    cairn_channel channel = channel_with_keyframe(SMALL, &total_bytes);
    cr_assert_not_null(cairn_channel_keyframe_for(&channel, (cairn_joiner){.world_tick = 10}, 100));
    cr_assert_null(cairn_channel_keyframe_for(&channel, (cairn_joiner){.world_tick = 70}, 100));

    cairn_channel_add_state(&channel, blank_state(11, 10, &total_bytes), 0.5);
    cr_assert_not_null(cairn_channel_keyframe_for(&channel, (cairn_joiner){0}, 0.9));
    cr_assert_null(cairn_channel_keyframe_for(&channel, (cairn_joiner){0}, 1.1));
    cr_assert_not_null(cairn_channel_keyframe_for(&channel, (cairn_joiner){.awaited = 1}, 1.1));

    cairn_channel_trim(&channel, 1.5, 3);
    cr_assert_eq(total_bytes, 0);
    cairn_channel_clear(&channel);
}

Test(channel, never_takes_a_client_back_in_time)
{
    _Atomic uint64_t total_bytes = 0;
    cairn_channel channel = channel_with_keyframe(SMALL, &total_bytes);
    cr_assert_not_null(
        cairn_channel_keyframe_for(&channel, (cairn_joiner){9, {1, 9, 0}, 0, 10}, 0));
    cr_assert_null(cairn_channel_keyframe_for(&channel, (cairn_joiner){10, {1, 9, 0}, 0, 10}, 0));
    cr_assert_null(cairn_channel_keyframe_for(&channel, (cairn_joiner){9, {1, 10, 0}, 0, 10}, 0));
    cairn_channel_clear(&channel);
}

Test(channel, drops_its_keyframe_when_the_world_starts_over)
{
    _Atomic uint64_t total_bytes = 0;
    cairn_channel channel = channel_with_keyframe(SMALL, &total_bytes);
    cairn_shared_state *restart = blank_state(11, 10, &total_bytes);
    restart->encoded.full = true;
    cairn_channel_add_state(&channel, restart, 0);
    cr_assert_null(cairn_channel_keyframe_for(&channel, (cairn_joiner){.awaited = 1}, 0));
    cairn_channel_clear(&channel);
}

static bool favours_replay(size_t full_size, size_t missed_size, bool is_joining, double now)
{
    _Atomic uint64_t total_bytes = 0;
    cairn_channel channel = channel_with_keyframe(full_size, &total_bytes);
    cairn_channel_add_state(&channel, blank_state(11, missed_size, &total_bytes), 0);
    const bool favours = cairn_channel_favours_replay(
        &channel, cairn_state_history_find(&channel.history, 0), is_joining, now);
    cairn_channel_clear(&channel);
    return favours;
}

Test(channel, replays_only_what_is_cheaper_than_a_large_full_state)
{
    cr_assert(favours_replay(LARGE, SMALL, false, 2));
    cr_assert_not(favours_replay(SMALL, 10, false, 2));
    cr_assert_not(favours_replay(LARGE, LARGE, false, 2));
    cr_assert_not(favours_replay(LARGE, SMALL, false, 20));
    cr_assert(favours_replay(LARGE, SMALL, true, 20));
}
