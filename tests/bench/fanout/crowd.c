#include "tests/bench/fanout/crowd.h"

#include "common/os/memory.h"
#include "proto/stream/frame.h"
#include "tests/support/wait.h"

#include <fcntl.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    EVENTS_AT_ONCE = 1024,
    CONNECTS_BETWEEN_READS = 500,
    HANDSHAKES_BETWEEN_READS = 50, /* each waits for its answer */
};

static const double ACK_INTERVAL = 0.5;
static const double NAP_SECONDS = 0.001;

typedef struct viewer {
    cairn_transport transport;
    bool has_state;
    double ack_due;
    cairn_frame_reader reader;
} viewer;

struct crowd {
    crowd_plan plan;
    int poller;
    viewer *members;
    uint32_t joined;
    crowd_tally tally;
    cairn_buffer output;
    uint8_t input[256 * 1024];
};

static void flush(crowd *viewers, viewer *member)
{
    struct iovec frame = {viewers->output.data, viewers->output.size};
    member->transport.type->write(&member->transport, &frame, 1);
    cairn_buffer_clear(&viewers->output);
}

static void acknowledge(crowd *viewers, viewer *member, cairn_bytes payload, double now)
{
    cairn_message message;
    cairn_error error;
    uint64_t seq = 0;
    if (!cairn_message_parse(payload, CAIRN_SERVER_MESSAGE_LIMITS, &message, &error)) {
        cairn_test_abort("bad message: %s", error.message);
    }
    if (message.type == CAIRN_MESSAGE_ERROR) {
        cairn_error_message_read(&message, &error);
        cairn_test_abort("a viewer was refused: %s", error.message);
    }
    if (cairn_value_to_uint(cairn_value_find(&message.document.root, "seq"), &seq)) {
        cairn_ack_write(&viewers->output, seq);
        flush(viewers, member);
        viewers->joined += !member->has_state;
        member->has_state = true;
        member->ack_due = fmax(member->ack_due, now - ACK_INTERVAL / 2) + ACK_INTERVAL;
    }
    cairn_message_free(&message);
}

static void read_member(crowd *viewers, viewer *member, double now)
{
    const cairn_io_result got =
        member->transport.type->read(&member->transport, viewers->input, sizeof viewers->input);
    if (got.status != CAIRN_IO_OK) {
        cairn_test_abort("a viewer lost its connection");
    }
    viewers->tally.bytes += got.size;
    cairn_bytes input = {viewers->input, got.size};
    cairn_bytes payload;
    cairn_error error;
    while (cairn_frame_next(&member->reader, &input, CAIRN_MAX_SERVER_MESSAGE, &payload, &error) ==
           CAIRN_FRAME_READY) {
        viewers->tally.messages++;
        if (now >= member->ack_due && input.size == 0) {
            acknowledge(viewers, member, payload, now);
        }
    }
}

/* It never waits in epoll. Waking a reader costs as much as the send() itself, and a sender would
 * pay that more often the less its readers had to do. */
static void read_ready(crowd *viewers)
{
    struct epoll_event events[EVENTS_AT_ONCE];
    const int count = epoll_wait(viewers->poller, events, EVENTS_AT_ONCE, 0);
    const double now = cairn_monotonic_seconds();
    for (int i = 0; i < count; i++) {
        read_member(viewers, events[i].data.ptr, now);
    }
    if (count < EVENTS_AT_ONCE) {
        cairn_sleep_seconds(NAP_SECONDS);
    }
}

static void connect_member(crowd *viewers, viewer *member)
{
    const crowd_plan *plan = &viewers->plan;
    member->transport = cairn_test_dial(plan->port, plan->route);
    fcntl(member->transport.socket, F_SETFL, O_NONBLOCK);
    /* A closed one then leaves its port free for the next trial. */
    setsockopt(member->transport.socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
               sizeof(struct linger));
    epoll_ctl(viewers->poller, EPOLL_CTL_ADD, member->transport.socket,
              &(struct epoll_event){EPOLLIN, {.ptr = member}});
    const cairn_hello hello = {CAIRN_PROTOCOL_VERSION, plan->encoding, plan->rate, {0}};
    cairn_hello_write(&viewers->output, &hello);
    flush(viewers, member);
}

crowd *crowd_gather(crowd_plan plan)
{
    crowd *viewers = cairn_allocate(1, sizeof *viewers);
    viewers->plan = plan;
    viewers->poller = epoll_create1(EPOLL_CLOEXEC);
    viewers->members = cairn_allocate(plan.size, sizeof(viewer));
    const uint32_t batch = plan.route.tls || plan.route.is_websocket ? HANDSHAKES_BETWEEN_READS
                                                                     : CONNECTS_BETWEEN_READS;
    for (uint32_t i = 0; i < plan.size; i++) {
        connect_member(viewers, &viewers->members[i]);
        if (i % batch == 0) {
            read_ready(viewers);
        }
    }
    const double deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;
    while (viewers->joined < plan.size) {
        if (cairn_monotonic_seconds() > deadline) {
            cairn_test_abort("only %u of %u viewers got a state", viewers->joined, plan.size);
        }
        read_ready(viewers);
    }
    return viewers;
}

crowd_tally crowd_follow(crowd *viewers, double seconds)
{
    viewers->tally = (crowd_tally){0};
    const double deadline = cairn_monotonic_seconds() + seconds;
    while (cairn_monotonic_seconds() < deadline) {
        read_ready(viewers);
    }
    return viewers->tally;
}

uint64_t crowd_count_segments(const crowd *viewers)
{
    uint64_t segments = 0;
    for (uint32_t i = 0; i < viewers->plan.size; i++) {
        struct tcp_info info = {0};
        socklen_t size = sizeof info;
        if (getsockopt(viewers->members[i].transport.socket, IPPROTO_TCP, TCP_INFO, &info, &size) !=
            0) {
            cairn_test_abort("cannot read a viewer's TCP_INFO");
        }
        segments += info.tcpi_data_segs_in;
    }
    return segments;
}

void crowd_disperse(crowd *viewers)
{
    for (uint32_t i = 0; i < viewers->plan.size; i++) {
        viewers->members[i].transport.type->close(&viewers->members[i].transport);
        cairn_frame_reader_free(&viewers->members[i].reader);
    }
    close(viewers->poller);
    cairn_buffer_free(&viewers->output);
    free(viewers->members);
    free(viewers);
}
