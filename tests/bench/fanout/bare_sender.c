#include "tests/bench/fanout/bare_sender.h"

#include "common/os/memory.h"
#include "proto/stream/frame.h"
#include "proto/value/writer.h"
#include "tests/support/wait.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A state of about that size, as far as a viewer that decodes none can tell. */
static cairn_buffer blank_frame(size_t size)
{
    cairn_buffer frame = {0};
    const size_t start = cairn_frame_begin(&frame);
    cairn_write_map(&frame, 3);
    cairn_write_string(&frame, "type");
    cairn_write_string(&frame, "state");
    cairn_write_string(&frame, "seq");
    cairn_write_uint(&frame, 1);
    cairn_write_string(&frame, "data");
    uint8_t *zeros = cairn_allocate(size, 1);
    cairn_write_binary(&frame, (cairn_bytes){zeros, size > frame.size ? size - frame.size : 0});
    free(zeros);
    cairn_frame_end(&frame, start);
    return frame;
}

static _Noreturn void send_forever(int listener, uint32_t clients, double rate, size_t frame_size)
{
    int *sockets = cairn_allocate(clients, sizeof *sockets);
    for (uint32_t i = 0; i < clients; i++) {
        sockets[i] = accept(listener, NULL, NULL);
        setsockopt(sockets[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
    const cairn_buffer frame = blank_frame(frame_size);
    const double start = cairn_monotonic_seconds();
    for (uint64_t round = 1;; round++) {
        for (uint32_t i = 0; i < clients; i++) {
            send(sockets[i], frame.data, frame.size, MSG_NOSIGNAL);
        }
        cairn_sleep_seconds(start + (double)round / rate - cairn_monotonic_seconds());
    }
}

bare_sender bare_sender_start(uint32_t clients, double rate, size_t frame_size)
{
    struct sockaddr_in endpoint = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof endpoint;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(listener, (struct sockaddr *)&endpoint, size) != 0 ||
        listen(listener, (int)clients) != 0 ||
        getsockname(listener, (struct sockaddr *)&endpoint, &size) != 0) {
        cairn_test_abort("cannot listen: %s", strerror(errno));
    }
    const pid_t pid = fork();
    if (pid < 0) {
        cairn_test_abort("cannot start the bare sender: %s", strerror(errno));
    }
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        send_forever(listener, clients, rate, frame_size);
    }
    close(listener);
    return (bare_sender){pid, ntohs(endpoint.sin_port)};
}

void bare_sender_stop(bare_sender sender)
{
    kill(sender.pid, SIGKILL);
    waitpid(sender.pid, NULL, 0);
}
