#include "tests/soak/cluster/soak.h"

#include "common/math/random.h"
#include "tests/soak/cluster/match.h"
#include "tests/support/certificate.h"
#include "tests/support/http.h"
#include "tests/support/valkey.h"
#include "tests/support/wait.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    SERVERS = 3,
    STEADY = 0, /* is frozen but never ended, so that a leak in it would show */
};

#define ACTIVE_WORLDS "cairn_worlds{state=\"active\"}"

/* Seconds. */
static const double POLL_INTERVAL = 0.01;
static const double CALM = 0.5;
static const double LONGEST_FREEZE = 5; /* most freezes outlast the lease */

/* From the second quarter of the run to the last. It holds more or fewer of the worlds. */
static const double MAX_GROWTH_MIB = 4;

typedef struct cluster_soak {
    const cairn_cluster_soak_plan *plan;
    cairn_random random;
    cairn_scratch scratch;
    cairn_test_certificate certificate;
    const char *state_dir;
    int log; /* a file of all servers, which a run that fails leaves behind */
    cairn_test_valkey valkey;
    cairn_test_process servers[SERVERS];
    cairn_soak_match *matches;
    CAIRN_ARRAY(double) resident; /* MiB, of the steady server after each fault */
} cluster_soak;

static bool poll_matches(const cluster_soak *soak, double since)
{
    bool are_live = true;
    for (uint32_t i = 0; i < soak->plan->worlds; i++) {
        are_live &= cairn_soak_match_poll(&soak->matches[i], since);
    }
    cairn_sleep_seconds(POLL_INTERVAL);
    return are_live;
}

static void play_for(const cluster_soak *soak, double seconds)
{
    for (const double end = cairn_monotonic_seconds() + seconds; cairn_monotonic_seconds() < end;) {
        poll_matches(soak, 0);
    }
}

static void await_all_playing(const cluster_soak *soak)
{
    for (const double since = cairn_monotonic_seconds(); !poll_matches(soak, since);) {
    }
}

static void launch_server(cluster_soak *soak, uint32_t index, cairn_address_text address)
{
    soak->servers[index] = cairn_test_start_with((cairn_test_launch){
        .err = soak->log,
        .argv = CAIRN_ARGV("cairn-server", "tower", "--listen", address.text, "--http=127.0.0.1:0",
                           "--cluster", soak->valkey.url, "--state-dir", soak->state_dir,
                           "--checkpoint-interval=2", "--tls-cert", soak->certificate.path,
                           "--tls-key", soak->certificate.key_path)});
}

static void restart_server(cluster_soak *soak, uint32_t index)
{
    cairn_test_process *server = &soak->servers[index];
    const cairn_address_text address = server->address;
    cairn_test_process_free(server);
    launch_server(soak, index, address);
    CAIRN_AWAIT(
        (poll_matches(soak, 0), !cairn_test_poll(server) || strstr(server->out, "listening on")));
    cairn_test_await_listening(server);
}

/* ---- Faults ---- */

/* Worlds leave a server at each fault, so one chosen at random would often have none. */
static uint32_t find_busiest(const cluster_soak *soak, uint32_t first)
{
    uint32_t busiest = first;
    double most = 0;
    for (uint32_t i = first; i < SERVERS; i++) {
        const double worlds = cairn_test_metric(soak->servers[i].http_port, ACTIVE_WORLDS);
        busiest = worlds > most ? i : busiest;
        most = fmax(most, worlds);
    }
    return busiest;
}

static void end_server(cluster_soak *soak, int signal_number)
{
    const uint32_t index = find_busiest(soak, STEADY + 1);
    cairn_test_process *server = &soak->servers[index];
    kill(server->pid, signal_number);
    CAIRN_AWAIT((poll_matches(soak, 0), !cairn_test_poll(server)));
    if (signal_number == SIGTERM && server->status != 0) {
        cairn_test_abort("a server stopped with status %d", server->status);
    }
    play_for(soak, CALM);
    await_all_playing(soak);
    restart_server(soak, index);
}

static void kill_server(cluster_soak *soak)
{
    end_server(soak, SIGKILL);
}

static void stop_server(cluster_soak *soak)
{
    end_server(soak, SIGTERM);
}

static void freeze_server(cluster_soak *soak)
{
    const pid_t pid = soak->servers[find_busiest(soak, STEADY)].pid;
    kill(pid, SIGSTOP);
    play_for(soak, cairn_random_between(&soak->random, 0, LONGEST_FREEZE));
    kill(pid, SIGCONT);
}

static void empty_valkey(cluster_soak *soak)
{
    cairn_test_valkey_kill(&soak->valkey);
    play_for(soak, cairn_random_between(&soak->random, 0, 2));
    cairn_test_valkey_start(&soak->valkey);
}

static const struct {
    const char *name;
    void (*cause)(cluster_soak *soak);
} FAULTS[] = {{"SIGTERM", stop_server},
              {"SIGKILL", kill_server},
              {"freeze", freeze_server},
              {"empty Valkey", empty_valkey}};

/* ---- The run ---- */

static double sum_of(const cluster_soak *soak, const char *series)
{
    double sum = 0;
    for (uint32_t i = 0; i < SERVERS; i++) {
        sum += cairn_test_metric(soak->servers[i].http_port, series);
    }
    return sum;
}

/* Each world runs once, as does each server's default one. */
static bool is_whole(const cluster_soak *soak)
{
    return sum_of(soak, "cairn_cluster_connected") == SERVERS &&
           sum_of(soak, "cairn_cluster_servers") == SERVERS * SERVERS &&
           sum_of(soak, ACTIVE_WORLDS) == soak->plan->worlds + SERVERS;
}

static double take_longest_pause(const cluster_soak *soak)
{
    double pause = 0;
    for (uint32_t i = 0; i < soak->plan->worlds; i++) {
        pause = fmax(pause, soak->matches[i].longest_pause);
        soak->matches[i].longest_pause = 0;
    }
    return pause;
}

/* Gives the longest pause that a client saw. */
static double run_fault(cluster_soak *soak, void (*cause)(cluster_soak *))
{
    cause(soak);
    play_for(soak, CALM);
    CAIRN_AWAIT((poll_matches(soak, 0), is_whole(soak)));
    await_all_playing(soak);
    const uint16_t port = soak->servers[STEADY].http_port;
    cairn_array_push(&soak->resident,
                     cairn_test_metric(port, "cairn_process_resident_memory_bytes") / 0x1p20);
    return take_longest_pause(soak);
}

static void start(cluster_soak *soak)
{
    soak->certificate = cairn_test_certify(&soak->scratch, "server", "IP:127.0.0.1", 30);
    soak->state_dir = cairn_scratch_path(&soak->scratch, "worlds");
    const char *log_path = cairn_scratch_path(&soak->scratch, "servers.log");
    soak->log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    fprintf(stderr, "the servers log to %s\n", log_path);
    cairn_test_valkey_start(&soak->valkey);
    for (uint32_t i = 0; i < SERVERS; i++) {
        launch_server(soak, i, (cairn_address_text){"127.0.0.1:0"});
        cairn_test_await_listening(&soak->servers[i]);
    }
    CAIRN_AWAIT(sum_of(soak, "cairn_cluster_servers") == SERVERS * SERVERS);
    soak->matches = cairn_allocate(soak->plan->worlds, sizeof *soak->matches);
    for (uint32_t i = 0; i < soak->plan->worlds; i++) {
        char url[sizeof(cairn_address_text) + sizeof "tls://"];
        snprintf(url, sizeof url, "tls://%s", soak->servers[i / 2 % SERVERS].address.text);
        cairn_soak_match_start(&soak->matches[i], i, soak->plan->players, url,
                               soak->certificate.path);
        poll_matches(soak, 0);
    }
    await_all_playing(soak);
    take_longest_pause(soak);
}

static double mean_of_quarter(const cluster_soak *soak, uint32_t quarter)
{
    const uint32_t size = soak->resident.count / 4;
    double sum = 0;
    for (uint32_t i = 0; i < size; i++) {
        sum += soak->resident.items[quarter * size + i];
    }
    return sum / size;
}

static bool finish(cluster_soak *soak)
{
    const double early = mean_of_quarter(soak, 1);
    const double late = mean_of_quarter(soak, 3);
    uint64_t acknowledged = 0;
    for (uint32_t i = 0; i < soak->plan->worlds; i++) {
        acknowledged += soak->matches[i].acknowledged;
        cairn_soak_match_free(&soak->matches[i]);
    }
    printf("%llu acknowledged commands lasted. The steady server's memory: %.1f -> %.1f MiB\n",
           (unsigned long long)acknowledged, early, late);
    bool passed =
        acknowledged > 0 && (!soak->plan->checks_memory || late - early <= MAX_GROWTH_MIB);
    for (uint32_t i = 0; i < SERVERS; i++) {
        if (cairn_test_stop(&soak->servers[i]) != 0) {
            fputs("a server did not stop cleanly\n", stderr);
            passed = false;
        }
        cairn_test_process_free(&soak->servers[i]);
    }
    cairn_test_valkey_kill(&soak->valkey);
    close(soak->log);
    if (passed) {
        cairn_scratch_free(&soak->scratch);
    }
    cairn_array_free(&soak->resident);
    free(soak->matches);
    return passed;
}

bool cairn_soak_cluster(const cairn_cluster_soak_plan *plan)
{
    cluster_soak soak = {plan, {plan->seed}};
    start(&soak);
    double longest[CAIRN_COUNT_OF(FAULTS)] = {0};
    uint32_t rounds = 0;
    const double end = cairn_monotonic_seconds() + plan->seconds;
    do {
        for (size_t i = 0; i < CAIRN_COUNT_OF(FAULTS); i++) {
            dprintf(soak.log, "---- %s\n", FAULTS[i].name);
            longest[i] = fmax(longest[i], run_fault(&soak, FAULTS[i].cause));
        }
        rounds++;
    } while (cairn_monotonic_seconds() < end);
    printf("%-12s %6s %18s\n", "fault", "times", "longest pause (s)");
    for (size_t i = 0; i < CAIRN_COUNT_OF(FAULTS); i++) {
        printf("%-12s %6u %18.2f\n", FAULTS[i].name, rounds, longest[i]);
    }
    return finish(&soak);
}
