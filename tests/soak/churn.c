#include "tests/soak/churn.h"

#include "tests/support/wait.h"

#include <string.h>

enum {
    ROUNDS_BETWEEN_RESETS = 40
};

/* They pass through each other. After a freeze, dozens arrive in one place, and the pairs among
 * them would set the engine's high-water mark by chance, which looks like a leak. */
static const char SPAWN[] =
    "{\"op\": \"spawn\", \"body\": {\"transient\": true, \"position\": [3, 4, 0],"
    " \"velocity\": [3, 0, 1], \"group\": 2, \"mask\": 1,"
    " \"shape\": {\"type\": \"hull\", \"points\":"
    " [[0, 0, 0], [0.4, 0, 0], [0, 0.4, 0], [0, 0, 0.4]]}}}";
static const char EXPLODE[] =
    "{\"op\": \"explode\", \"position\": [0, 0, 0], \"radius\": 6, \"speed\": 5}";

/* Returns `bodies` from the result, or zero if it has none. */
static uint32_t command(cairn_fleet_member *member, const char *json)
{
    cairn_test_process ctl = cairn_test_run(
        CAIRN_ARGV("cairn-ctl", "send", json, "--server", member->process.address.text));
    cairn_fleet_require_running(member);
    if (ctl.status != 0) {
        cairn_test_abort("%s refused %s: %s", member->name, json, ctl.err);
    }
    const char *key = strstr(ctl.out, "\"bodies\":");
    const uint32_t bodies = key ? (uint32_t)strtoul(strchr(key, ':') + 1, NULL, 10) : 0;
    cairn_test_process_free(&ctl);
    return bodies;
}

void cairn_churn_round(cairn_churn *churn, cairn_fleet *fleet)
{
    cairn_fleet_member *server = &fleet->members[0];
    cairn_fleet_member *any = &fleet->members[churn->rounds % CAIRN_FLEET_SIZE];
    cairn_test_process spawners = cairn_test_start(
        CAIRN_ARGV("cairn-load", "--server", server->process.address.text, "--clients=3",
                   "--commanders=3", "--command-rate=10", "--command", SPAWN, "--seconds=60"));
    cairn_test_process viewers = cairn_test_start(
        CAIRN_ARGV("cairn-load", "--server", any->process.address.text, "--clients=10",
                   "--encoding=plain", "--rate=10", "--stopped=30", "--seconds=60"));
    const bool resets = ++churn->rounds % ROUNDS_BETWEEN_RESETS == 2;
    command(server, resets ? "{\"op\": \"reset\"}" : EXPLODE);
    churn->resets += resets;
    cairn_sleep_seconds(1);

    const bool freeze_client = cairn_random_below(&churn->random, 4) == 0;
    cairn_test_freeze(freeze_client ? &spawners : &any->process,
                      cairn_random_between(&churn->random, 0.3, 2));
    churn->freezes++;
    cairn_sleep_seconds(0.3);

    const uint32_t bodies = command(any, "{\"op\": \"status\"}");
    churn->most_bodies = bodies > churn->most_bodies ? bodies : churn->most_bodies;
    if (!cairn_test_poll(&spawners) || !cairn_test_poll(&viewers)) {
        cairn_test_abort("a short-lived client ended by itself:\n%s%s", spawners.err, viewers.err);
    }
    cairn_test_process_free(&spawners);
    cairn_test_process_free(&viewers);
}
