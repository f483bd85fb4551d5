#include "tests/bench/fanout/trials.h"

#include "common/os/usage.h"
#include "tests/bench/fanout/bare_sender.h"
#include "tests/bench/fanout/crowd.h"
#include "tests/support/certificate.h"
#include "tests/support/http.h"
#include "tests/support/process.h"
#include "tests/support/wait.h"
#include "tests/support/wire/wire.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>

enum {
    RUSH_CLIENTS = 5000,
    TRANSPORT_CLIENTS = 1000,
};

static const double WARM_UP_SECONDS = 1;

/* The most that the bare loop's rounds may differ, for a ratio to be believed. */
static const double STEADY_SPREAD = 1.25;

#define SCENE(name) (CAIRN_SOURCE_DIR "/tests/bench/fanout/" name ".json")

static cairn_test_process start_server(const char *scene)
{
    return cairn_test_start_server(CAIRN_ARGV("cairn-server", scene, "--http", "127.0.0.1:0"));
}

static double cpu_seconds_of(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0) {
        cairn_test_abort("cannot read the CPU time of process %d", pid);
    }
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

/* What a send() costs depends on whether its reader shares the processor, so that is not left to
 * chance. */
typedef struct seating {
    cpu_set_t all, sender, readers;
} seating;

static seating plan_seating(void)
{
    seating seats = {0};
    sched_getaffinity(0, sizeof seats.all, &seats.all);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &seats.all)) {
            CPU_SET(cpu, CPU_COUNT(&seats.sender) == 0 ? &seats.sender : &seats.readers);
        }
    }
    return seats;
}

/* The children that are started next inherit it. An empty set changes nothing. */
static void move_to(const cpu_set_t *processors)
{
    sched_setaffinity(0, sizeof *processors, processors);
}

/* One round. */
typedef struct delivery {
    double frames, bytes;
    double segments;
    double seconds, cpu_seconds;
    double dropped_seconds;
} delivery;

static delivery measure(crowd *viewers, pid_t sender, double seconds)
{
    crowd_follow(viewers, WARM_UP_SECONDS);
    const uint64_t segments_before = crowd_count_segments(viewers);
    const double cpu_before = cpu_seconds_of(sender);
    const double began = cairn_monotonic_seconds();
    const crowd_tally tally = crowd_follow(viewers, seconds);
    delivery round = {.frames = (double)tally.messages, .bytes = (double)tally.bytes};
    round.seconds = cairn_monotonic_seconds() - began;
    round.cpu_seconds = cpu_seconds_of(sender) - cpu_before;
    round.segments = (double)(crowd_count_segments(viewers) - segments_before);
    return round;
}

static delivery measure_server(crowd_plan plan, const seating *seats, double seconds)
{
    move_to(&seats->sender);
    cairn_test_process server = start_server(SCENE("moving"));
    move_to(&seats->readers);
    plan.port = server.port;
    crowd *viewers = crowd_gather(plan);
    delivery round = measure(viewers, server.pid, seconds);
    round.dropped_seconds = cairn_test_metric(server.http_port, "cairn_dropped_seconds_total");
    crowd_disperse(viewers);
    cairn_test_process_free(&server);
    return round;
}

static delivery measure_bare(crowd_plan plan, const seating *seats, size_t frame_size,
                             double seconds)
{
    move_to(&seats->sender);
    const bare_sender sender = bare_sender_start(plan.size, plan.rate, frame_size);
    move_to(&seats->readers);
    plan.port = sender.port;
    crowd *viewers = crowd_gather(plan);
    const delivery round = measure(viewers, sender.pid, seconds);
    crowd_disperse(viewers);
    bare_sender_stop(sender);
    return round;
}

static void add_round(delivery *sum, delivery round)
{
    sum->frames += round.frames;
    sum->bytes += round.bytes;
    sum->segments += round.segments;
    sum->seconds += round.seconds;
    sum->cpu_seconds += round.cpu_seconds;
    sum->dropped_seconds += round.dropped_seconds;
}

/* Doubt counts against the server. One that falls behind writes several states at once, so it is
 * charged by the segment. Other work on the machine only adds to a cost, so the server's mean is
 * set against the bare loop's best round. */
static void compare_delivery(crowd_plan plan, const seating *seats, double seconds, uint32_t rounds)
{
    delivery own = {0};
    double least_cost = INFINITY;
    double most_cost = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        add_round(&own, measure_server(plan, seats, seconds));
        const delivery bare = measure_bare(plan, seats, (size_t)(own.bytes / own.frames), seconds);
        least_cost = fmin(least_cost, 1e6 * bare.cpu_seconds / bare.frames);
        most_cost = fmax(most_cost, 1e6 * bare.cpu_seconds / bare.frames);
    }
    const double sends = fmin(own.frames, own.segments);
    const double cost = 1e6 * own.cpu_seconds / sends;
    const bool is_steady = most_cost <= STEADY_SPREAD * least_cost && cost >= least_cost;
    printf("%7u %3g %6.0f %8.1f %% %10.3f %14.2f %7.2f %6.2f-%-6.2f %5.2f%s\n", plan.size,
           plan.rate, own.bytes / own.frames,
           100 * own.frames / (plan.size * plan.rate * own.seconds), own.dropped_seconds,
           own.frames / sends, cost, least_cost, most_cost, cost / least_cost,
           is_steady ? "" : "  unsteady: run it again on an idle machine");
}

void trial_delivery(uint32_t clients, double seconds, uint32_t rounds)
{
    static const crowd_plan plans[] = {
        {.size = 2000, .rate = 30, .encoding = CAIRN_ENCODING_PACKED},
        {.size = TRIAL_MOST_CLIENTS, .rate = 5, .encoding = CAIRN_ENCODING_PACKED},
    };
    const seating seats = plan_seating();
    printf("300 moving bodies, packed, the server on one processor. CPU is all of its, per send.\n"
           "The ratio is to the cheapest round of a bare send() loop.\n"
           "clients  Hz  bytes  delivered  dropped s  frames a send  CPU us   send() us   ratio\n");
    for (size_t i = 0; i < CAIRN_COUNT_OF(plans); i++) {
        crowd_plan plan = plans[i];
        plan.size = clients > 0 ? clients : plan.size;
        compare_delivery(plan, &seats, seconds, rounds);
    }
    move_to(&seats.all);
}

typedef struct transport_row {
    const char *name;
    cairn_test_route route;
    delivery sum;
    double least_cost, most_cost; /* microseconds for a send, in one round */
    double resident_bytes;        /* for a client */
} transport_row;

static void measure_transport(transport_row *row, crowd_plan plan, cairn_test_certificate shown,
                              const seating *seats, double seconds)
{
    move_to(&seats->sender);
    cairn_test_process server = cairn_test_start_server(
        CAIRN_ARGV("cairn-server", SCENE("moving"), row->route.tls ? "--tls-cert" : NULL,
                   shown.path, "--tls-key", shown.key_path));
    move_to(&seats->readers);
    plan.port = server.port;
    plan.route = row->route;
    const double before = (double)cairn_usage_of(server.pid).resident_bytes;
    crowd *viewers = crowd_gather(plan);
    const delivery round = measure(viewers, server.pid, seconds);
    row->resident_bytes = ((double)cairn_usage_of(server.pid).resident_bytes - before) / plan.size;
    crowd_disperse(viewers);
    cairn_test_process_free(&server);
    const double cost = 1e6 * round.cpu_seconds / fmin(round.frames, round.segments);
    row->least_cost = row->sum.frames > 0 ? fmin(row->least_cost, cost) : cost;
    row->most_cost = fmax(row->most_cost, cost);
    add_round(&row->sum, round);
}

void trial_transports(uint32_t clients, double seconds, uint32_t rounds)
{
    cairn_scratch scratch = {0};
    const cairn_test_certificate shown = cairn_test_certify(&scratch, "own", "IP:127.0.0.1", 1);
    cairn_tls_context *tls = cairn_test_trust(shown.path);
    cairn_tls_context_prefer_x25519(tls);
    transport_row rows[] = {{"TCP"},
                            {"WebSocket", {.is_websocket = true}},
                            {"TLS", {.tls = tls}},
                            {"WebSocket, TLS", {true, tls}}};
    const crowd_plan plan = {.size = clients > 0 ? clients : TRANSPORT_CLIENTS,
                             .rate = 30,
                             .encoding = CAIRN_ENCODING_PACKED};
    const seating seats = plan_seating();
    for (size_t turn = 0; turn < rounds * CAIRN_COUNT_OF(rows); turn++) {
        measure_transport(&rows[turn % CAIRN_COUNT_OF(rows)], plan, shown, &seats, seconds);
    }
    printf("%u clients at 30 Hz, as in `delivery`. The ratio is of the cheapest rounds.\n"
           "transport       delivered  CPU us a send  ratio  kB a client\n",
           plan.size);
    for (const transport_row *row = rows; row < rows + CAIRN_COUNT_OF(rows); row++) {
        printf("%-14s %8.1f %% %7.2f-%-6.2f %6.2f %12.1f%s\n", row->name,
               100 * row->sum.frames / (plan.size * plan.rate * row->sum.seconds), row->least_cost,
               row->most_cost, row->least_cost / rows[0].least_cost, row->resident_bytes / 1e3,
               row->most_cost <= STEADY_SPREAD * row->least_cost ? "" : "  unsteady");
    }
    move_to(&seats.all);
    cairn_tls_context_release(tls);
    cairn_scratch_free(&scratch);
}

void trial_memory(void)
{
    cairn_test_process server = start_server(SCENE("resting"));
    crowd_plan plan = {server.port, .size = 1, .encoding = CAIRN_ENCODING_PACKED};
    crowd *first = crowd_gather(plan);
    const double before = (double)cairn_usage_of(server.pid).resident_bytes;
    plan.size = TRIAL_MOST_CLIENTS;
    crowd *viewers = crowd_gather(plan);
    crowd_follow(viewers, 2 * WARM_UP_SECONDS);
    const double growth = (double)cairn_usage_of(server.pid).resident_bytes - before;
    printf("%u idle clients: %.0f bytes of resident memory each, without the kernel's sockets\n",
           plan.size, growth / plan.size);
    crowd_disperse(viewers);
    crowd_disperse(first);
    cairn_test_process_free(&server);
}

void trial_rush(void)
{
    cairn_test_process server = start_server(SCENE("moving"));
    const double began = cairn_monotonic_seconds();
    crowd *viewers = crowd_gather(
        (crowd_plan){server.port, RUSH_CLIENTS, .encoding = CAIRN_ENCODING_PACKED, .rate = 5});
    const double seconds = cairn_monotonic_seconds() - began;
    printf("%d clients at once: all joined in %.2f s, from %.0f full states, with %.0f stalls\n",
           RUSH_CLIENTS, seconds,
           cairn_test_metric(server.http_port, "cairn_full_states_encoded_total"),
           cairn_test_metric(server.http_port, "cairn_stalls_total"));
    crowd_disperse(viewers);
    cairn_test_process_free(&server);
}

/* A viewer on a thread of its own. */
typedef struct onlooker {
    cairn_wire *wire;
    _Atomic double longest_gap; /* seconds between two states */
    _Atomic bool is_done;
} onlooker;

static void *look_on(void *context)
{
    onlooker *own = context;
    for (double last = cairn_monotonic_seconds(); !own->is_done;) {
        cairn_wire_next_state(own->wire);
        const double now = cairn_monotonic_seconds();
        own->longest_gap = fmax(own->longest_gap, now - last);
        last = now;
    }
    return NULL;
}

static void join_large_world(const cairn_test_process *server, onlooker *other,
                             cairn_encoding encoding)
{
    char hello[32];
    snprintf(hello, sizeof hello, "\"encoding\": \"%s\"", cairn_encoding_name(encoding));
    cairn_sleep_seconds(3 * WARM_UP_SECONDS); /* so that no full state is left to share */
    const double stalls = cairn_test_metric(server->http_port, "cairn_stalls_total");
    const double began = cairn_monotonic_seconds();
    other->longest_gap = 0;
    cairn_wire *joiner = cairn_wire_join(server->port, hello);
    uint32_t parts = 0;
    do {
        cairn_wire_await(joiner, CAIRN_MESSAGE_STATE);
        parts++;
    } while (!joiner->state.changes);
    const double seconds = cairn_monotonic_seconds() - began;
    printf("%-8s %7u %6u %8.0f %7.0f %15.0f\n", cairn_encoding_name(encoding),
           cairn_decoder_body_count(joiner->replica), parts, 1e3 * seconds,
           cairn_test_metric(server->http_port, "cairn_stalls_total") - stalls,
           1e3 * other->longest_gap);
    cairn_wire_close(joiner);
}

void trial_large_world(void)
{
    cairn_test_process server = start_server(SCENE("large"));
    onlooker other = {.wire = cairn_wire_join(server.port, "\"encoding\": \"packed\"")};
    pthread_t thread;
    pthread_create(&thread, NULL, look_on, &other);
    printf("Joining a large world, while another viewer gets a state every 33 ms.\n"
           "encoding  bodies  parts  join ms  stalls  longest gap ms\n");
    for (cairn_encoding encoding = 0; encoding < CAIRN_ENCODING_COUNT; encoding++) {
        join_large_world(&server, &other, encoding);
    }
    other.is_done = true;
    pthread_join(thread, NULL);
    cairn_wire_close(other.wire);
    cairn_test_process_free(&server);
}
