#include "server/net/daemon.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

void cairn_daemon_hold_signals(void)
{
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void cairn_daemon_announce(const cairn_monitor *monitor, const cairn_address *listening)
{
    if (monitor) {
        const cairn_address http = cairn_monitor_address(monitor);
        printf("http on %s\n", cairn_address_format(&http).text);
    }
    printf("listening on %s\n", cairn_address_format(listening).text);
    fflush(stdout);
}

const char *cairn_daemon_await_stop(void)
{
    const sigset_t signals = stop_signals();
    int received = 0;
    sigwait(&signals, &received);
    return received == SIGINT ? "SIGINT" : "SIGTERM";
}

void cairn_daemon_request_stop(void)
{
    kill(getpid(), SIGTERM);
}
