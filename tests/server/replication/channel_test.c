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
    cairn_channel_add_keyframe(
        &channel, (cairn_stream_keyframe){blank_state(10, size, total_bytes), 1, 0, 1}, 0);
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

static bool favours_replay(size_t full_size, size_t missed_size, double now)
{
    _Atomic uint64_t total_bytes = 0;
    cairn_channel channel = channel_with_keyframe(full_size, &total_bytes);
    cairn_channel_add_state(&channel, blank_state(11, missed_size, &total_bytes), 0);
    cairn_channel_trim(&channel, 1.5, now);
    const cairn_state_history_entry *missed = cairn_state_history_find(&channel.history, 0);
    const bool favours = missed && cairn_channel_favours_replay(&channel, missed);
    cairn_channel_clear(&channel);
    return favours;
}

Test(channel, replays_what_is_fewer_bytes_than_a_full_state)
{
    cr_assert(favours_replay(116000, 2000, 2));
    cr_assert(favours_replay(20000, 19000, 25));
    cr_assert_not(favours_replay(LARGE, LARGE, 2));
    cr_assert_not(favours_replay(SMALL, 10, 1));
    cr_assert_not(favours_replay(LARGE, SMALL, 61));
}

Test(channel, follows_the_size_of_a_full_state_as_bodies_come_and_go)
{
    _Atomic uint64_t total_bytes = 0;
    cairn_channel channel = channel_with_keyframe(SMALL, &total_bytes);
    cairn_shared_state *spawns = blank_state(11, 99000, &total_bytes);
    spawns->body_count = spawns->encoded.rows = 1000;
    cairn_channel_add_state(&channel, spawns, 0);
    cr_assert_eq(channel.full_size, 100000);
    cairn_shared_state *removals = blank_state(12, 10, &total_bytes);
    removals->body_count = 100;
    cairn_channel_add_state(&channel, removals, 0);
    cr_assert_eq(channel.full_size, 10000);
    cairn_channel_clear(&channel);
}
