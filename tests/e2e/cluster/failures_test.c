/* Servers that die, freeze and stop, and a Valkey that goes away. */
#include "tests/e2e/cluster/support.h"

#include <stdio.h>

Test(failures, a_killed_servers_world_goes_on_with_its_player_who_knew_no_other_server)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process victim = START_MEMBER(cluster);
    create_match(&victim, "match");
    cairn_test_process survivor = START_MEMBER(cluster);
    await_members(&victim, 2);
    cairn_client *ann = connect_player(&victim, "match", "ann");
    const uint64_t avatar = cairn_client_get_info(ann)->avatar;
    cairn_wire *before = join_world(&victim, "match");
    cairn_wire_do(before, SPAWN, "kept");
    const double tick = status_of(before, "tick");
    cairn_test_process_free(&victim);

    create_match(&survivor, "placed-on-the-dead-or-not");
    await_return(ann);
    cr_assert(avatar != 0 && cairn_client_get_info(ann)->avatar == avatar);
    cairn_wire *after = join_world(&survivor, "match");
    cairn_wire_do(after, GET, "kept");
    cr_assert(status_of(after, "tick") >= tick && after->welcome.epoch == before->welcome.epoch);
    cairn_client_destroy(ann);
    cairn_wire_close(before);
    cairn_wire_close(after);
    stop_cleanly(&survivor);
    close_cluster(&cluster);
}

Test(failures, a_frozen_server_changes_nothing_when_it_wakes_and_gives_up_even_a_paused_world)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process frozen = START_MEMBER(cluster);
    create_match(&frozen, "match");
    create_match(&frozen, "paused");
    cairn_wire *stale = join_world(&frozen, "match");
    cairn_wire *idle = join_world(&frozen, "paused");
    cairn_wire_do(idle, "{\"op\": \"pause\"}");
    cairn_test_process other = START_MEMBER(cluster);
    kill(frozen.pid, SIGSTOP);
    cairn_wire *fresh = join_world(&other, "match");
    CAIRN_AWAIT(answers(&other, "paused", "welcome"));
    cairn_wire_command(stale, SPAWN, "ghost");
    kill(frozen.pid, SIGCONT);

    for (const msgpack_object *message; (message = cairn_wire_next(stale));) {
        cr_assert(!cairn_value_find(message, "ok") || cairn_wire_number(message, "ok") == 0);
    }
    cr_assert(is_dismissed(idle, "unavailable", "another server"));
    CAIRN_AWAIT(redirects(&frozen, "match", &other) && redirects(&frozen, "paused", &other));
    cr_assert(cairn_wire_says(cairn_wire_ask(fresh, GET, "ghost"), "error.code", "not_found"));
    await_members(&other, 2);
    cairn_wire_close(stale);
    cairn_wire_close(idle);
    cairn_wire_close(fresh);
    stop_cleanly(&frozen);
    stop_cleanly(&other);
    close_cluster(&cluster);
}

/* The leases are so long that no takeover could do it. */
Test(failures, a_rolling_restart_hands_every_world_over_and_the_last_server_keeps_them)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process first = START_MEMBER_WITH(cluster, "--lease=600");
    for (char name[] = "a"; name[0] <= 'i'; name[0]++) {
        create_match(&first, name);
    }
    cairn_client *ann = connect_player(&first, "a", "ann");
    const uint64_t avatar = cairn_client_get_info(ann)->avatar;
    cairn_wire *before = join_world(&first, "i");
    cairn_wire_do(before, SPAWN, "kept");
    cairn_test_process second = START_MEMBER_WITH(cluster, "--lease=600");
    stop_cleanly(&first);
    cr_assert(is_dismissed(before, "moved", second.address.text));
    await_return(ann);
    cr_assert_eq(cairn_client_get_info(ann)->avatar, avatar);
    CAIRN_AWAIT(metric_of(&second, "cairn_cluster_worlds_taken_total") == 9);
    cairn_client_destroy(ann);

    stop_cleanly(&second);
    cairn_test_process third = START_MEMBER_WITH(cluster, "--lease=600");
    cairn_wire *after = join_world(&third, "i");
    cairn_wire_do(after, GET, "kept");
    cr_assert_eq(after->welcome.epoch, before->welcome.epoch);
    cairn_wire_close(before);
    cairn_wire_close(after);
    stop_cleanly(&third);
    close_cluster(&cluster);
}

Test(failures, worlds_go_on_without_valkey_and_none_is_lost_or_moved_when_it_returns_empty)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process victim = START_MEMBER_WITH(cluster, "--max-worlds=2");
    create_match(&victim, "orphan");
    cairn_test_process home = START_MEMBER_WITH(cluster, "--max-worlds=2");
    create_match(&home, "match");
    cairn_test_process spare = START_MEMBER(cluster);
    cairn_wire *player = join_world(&home, "match");

    cairn_test_valkey_kill(&cluster.valkey);
    cairn_test_process_free(&victim);
    CAIRN_AWAIT(metric_of(&home, "cairn_cluster_connected") == 0);
    cairn_wire_do(player, SPAWN, "meanwhile");
    cr_assert(
        cairn_wire_says(cairn_wire_ask(player, CREATE, "new", MATCH), "error.code", "unavailable"));
    cr_assert(answers(&spare, "orphan", "unavailable") && answers(&spare, "new", "not_found"));
    cr_assert(answers(&home, "match", "welcome") && http_status_of(&home, "/readyz") == 200);

    cairn_test_valkey_start(&cluster.valkey);
    CAIRN_AWAIT(answers(&spare, "orphan", "welcome") && redirects(&spare, "match", &home));
    cairn_wire_do(player, GET, "meanwhile");
    cr_assert_eq(cairn_value_length(cairn_wire_find(cairn_wire_do(player, LIST), "worlds")), 3);
    cairn_wire_close(player);
    stop_cleanly(&home);
    stop_cleanly(&spare);
    close_cluster(&cluster);
}

Test(failures, a_world_that_will_not_open_keeps_its_name_until_it_is_removed)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process server = START_MEMBER(cluster);
    create_match(&server, "damaged");
    stop_cleanly(&server);
    cairn_scratch_text(&cluster.scratch, "worlds/world-damaged/checkpoint", "not a checkpoint");
    server = START_MEMBER(cluster);
    CAIRN_AWAIT(metric_of(&server, "cairn_cluster_worlds_unopened") == 1);
    cr_assert(answers(&server, "damaged", "unavailable"));
    cairn_wire *admin = cairn_wire_join(server.port, NULL);
    cr_assert(cairn_wire_says(cairn_wire_ask(admin, CREATE, "damaged", MATCH), "error.code",
                              "name_taken"));
    cairn_wire_do(admin, REMOVE, "damaged");
    cairn_wire_do(admin, CREATE, "damaged", MATCH);
    cairn_wire_close(admin);
    stop_cleanly(&server);
    close_cluster(&cluster);
}

Test(failures, a_busy_world_is_saved_early_so_that_its_takeover_is_quick)
{
    cairn_test_cluster cluster = {0};
    open_cluster(&cluster);
    cairn_test_process server =
        START_MEMBER_WITH(cluster, "--no-sleep", "--checkpoint-interval=9999", "--max-replay=0.01");
    cairn_wire *admin = cairn_wire_join(server.port, NULL);
    cairn_wire_do(admin, CREATE, "busy", "\"tower\"");
    CAIRN_AWAIT(metric_of(&server, "cairn_checkpoints_total") >= 3);
    cairn_wire_close(admin);
    stop_cleanly(&server);
    close_cluster(&cluster);
}
