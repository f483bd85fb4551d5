#include "tests/soak/fleet.h"

#include "common/os/usage.h"
#include "common/text/number.h"
#include "proto/json/json.h"
#include "proto/value/value.h"
#include "tests/support/http.h"
#include "tests/support/wait.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* From the second quarter of the run to the last. The allocator's caches for each thread fill by
 * about half of this. */
#define MAX_GROWTH_MIB 1.0

/* A few crates, and a paddle that keeps the stream busy whatever else sleeps. */
static const char SCENE[] =
    "{\"bodies\": ["
    "{\"type\": \"static\", \"position\": [0, -1, 0],"
    " \"shape\": {\"type\": \"box\", \"size\": [400, 2, 400]}},"
    "{\"type\": \"kinematic\", \"position\": [6, 0.3, 0], \"angular_velocity\": [0, 1, 0],"
    " \"shape\": {\"type\": \"box\", \"size\": [6, 0.5, 0.2]}},"
    "{\"name\": \"crate\", \"position\": [-1, 0.5, -1],"
    " \"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]},"
    " \"repeat\": {\"count\": [3, 3, 3], \"step\": [1, 1, 1]}}]}";

static bool is_ready(const cairn_fleet_member *member)
{
    cairn_buffer body = {0};
    const int status = cairn_test_http_get(member->process.http_port, "/readyz", &body);
    cairn_buffer_free(&body);
    return status == 200;
}

static void start_members(cairn_fleet *fleet)
{
    cairn_fleet_member *members = fleet->members;
    members[0].process = cairn_test_start_server(
        CAIRN_ARGV("cairn-server", cairn_scratch_text(&fleet->scratch, "scene.json", SCENE),
                   "--http=127.0.0.1:0", "--threads=2", "--io-threads=2", "--checkpoint-interval=1",
                   "--state", cairn_scratch_path(&fleet->scratch, "world.state")));
    CAIRN_AWAIT(is_ready(&members[0]));
    for (int i = 1; i < CAIRN_FLEET_SIZE; i++) {
        members[i].process = cairn_test_start_server(
            CAIRN_ARGV("cairn-relay", "--server", members[i - 1].process.address.text,
                       "--http=127.0.0.1:0", "--io-threads=2"));
        CAIRN_AWAIT(is_ready(&members[i]));
    }
}

/* The least of several readings, since a checkpoint or a probe holds one for a moment. */
static uint32_t lasting_descriptors(const cairn_fleet_member *member)
{
    uint32_t least = UINT32_MAX;
    for (int i = 0; i < 10; i++) {
        const uint32_t count = cairn_usage_of(member->process.pid).descriptors;
        least = count < least ? count : least;
        cairn_sleep_seconds(0.01);
    }
    return least;
}

void cairn_fleet_start(cairn_fleet *fleet, uint32_t clients_each, double seconds)
{
    *fleet = (cairn_fleet){.members = {{"server"}, {"relay 1"}, {"relay 2"}}};
    start_members(fleet);
    const cairn_number_text clients = cairn_format_double(clients_each);
    const cairn_number_text duration = cairn_format_double(seconds);
    for (int i = 0; i < CAIRN_FLEET_SIZE; i++) {
        cairn_fleet_member *member = &fleet->members[i];
        member->idle_descriptors = lasting_descriptors(member);
        member->load = cairn_test_start(
            CAIRN_ARGV("cairn-load", "--server", member->process.address.text, "--json",
                       "--clients", clients.text, "--seconds", duration.text, "--verify=20",
                       "--slow=10", "--reconnecting=30", "--reconnect-every=3", "--timeout=50"));
    }
}

void cairn_fleet_require_running(cairn_fleet_member *member)
{
    if (!cairn_test_poll(&member->process)) {
        cairn_test_abort("%s ended with status %d:\n%s", member->name, member->process.status,
                         member->process.err);
    }
}

void cairn_fleet_sample(cairn_fleet *fleet)
{
    for (int i = 0; i < CAIRN_FLEET_SIZE; i++) {
        cairn_fleet_member *member = &fleet->members[i];
        cairn_fleet_require_running(member);
        const double bytes =
            cairn_test_metric(member->process.http_port, "cairn_process_resident_memory_bytes");
        cairn_array_push(&member->resident, bytes / (1024 * 1024));
    }
}

static double mean_of_quarter(const cairn_fleet_member *member, uint32_t quarter)
{
    const uint32_t first = member->resident.count * quarter / 4;
    const uint32_t end = member->resident.count * (quarter + 1) / 4;
    double sum = 0;
    for (uint32_t i = first; i < end; i++) {
        sum += member->resident.items[i];
    }
    return end > first ? sum / (end - first) : NAN;
}

/* NaN if the report lacks it. */
static double reported(const cairn_fleet_member *member, const char *key)
{
    const char *text = member->load.out;
    cairn_json json = {0};
    cairn_error error;
    const bool parsed =
        cairn_json_parse(&json, (cairn_bytes){(const uint8_t *)text, strlen(text)}, &error);
    const msgpack_object *value = parsed ? cairn_value_find(&json.root, key) : NULL;
    const bool whole = value && value->type == MSGPACK_OBJECT_POSITIVE_INTEGER;
    const double figure = whole ? (double)value->via.u64 : NAN;
    cairn_json_free(&json);
    return figure;
}

static bool require(bool holds, const cairn_fleet_member *member, const char *fault)
{
    if (!holds) {
        fprintf(stderr, "%s: %s\n", member->name, fault);
    }
    return holds;
}

static bool check_member(cairn_fleet_member *member, bool check_memory)
{
    const double deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;
    uint32_t descriptors = 0;
    while ((descriptors = lasting_descriptors(member)) > member->idle_descriptors &&
           cairn_test_pause_before(deadline)) {
    }
    const double early = mean_of_quarter(member, 1);
    const double late = mean_of_quarter(member, 3);
    const double verified = reported(member, "verified");
    const double mismatches = reported(member, "mismatches");
    printf("%-8s %11.0f %10.0f %9.0f %10.0f %6.1f -> %5.1f %6u -> %3u\n", member->name,
           cairn_test_metric(member->process.http_port, "cairn_connections_total"),
           reported(member, "frames"), verified, mismatches, early, late, member->idle_descriptors,
           descriptors);
    bool passed = require(member->load.status == 0, member, "cairn-load failed") &&
                  require(verified > 0 && mismatches == 0, member, "the hashes did not verify");
    if (!passed) {
        fprintf(stderr, "%s%s", member->load.out, member->load.err);
    }
    passed &= require(descriptors <= member->idle_descriptors, member, "descriptors leaked");
    passed &= require(!check_memory || late - early <= MAX_GROWTH_MIB, member, "memory grew");
    return passed & require(is_ready(member), member, "it is not ready");
}

bool cairn_fleet_finish(cairn_fleet *fleet, bool check_memory)
{
    printf("%-8s %11s %10s %9s %10s %15s %13s\n", "", "connections", "frames", "verified",
           "mismatches", "memory (MiB)", "descriptors");
    bool passed = true;
    for (int i = 0; i < CAIRN_FLEET_SIZE; i++) {
        cairn_test_wait(&fleet->members[i].load);
        passed &= check_member(&fleet->members[i], check_memory);
    }
    for (int i = CAIRN_FLEET_SIZE - 1; i >= 0; i--) {
        cairn_fleet_member *member = &fleet->members[i];
        passed &=
            require(cairn_test_stop(&member->process) == 0, member, "it did not stop cleanly");
        cairn_test_process_free(&member->load);
        cairn_test_process_free(&member->process);
        cairn_array_free(&member->resident);
    }
    cairn_scratch_free(&fleet->scratch);
    return passed;
}
