#include "server/net/daemon.h"

#include "common/os/process.h"
#include "common/os/systemd.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static sigset_t handled_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    return signals;
}

void cairn_daemon_prepare(void)
{
    cairn_process_prepare();
    const sigset_t signals = handled_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
}

void cairn_daemon_announce(const cairn_monitor *monitor, const cairn_address *listening,
                           cairn_log *log)
{
    if (monitor) {
        const cairn_address http = cairn_monitor_address(monitor);
        printf("http on %s\n", cairn_address_format(&http).text);
    }
    printf("listening on %s\n", cairn_address_format(listening).text);
    fflush(stdout);
    if (!cairn_systemd_notify("READY=1")) {
        const char *cause = strerror(errno);
        cairn_log_warn(log, "cannot report readiness to NOTIFY_SOCKET: %s", cause);
    }
}

const char *cairn_daemon_run(cairn_daemon_reload *reload, void *context, cairn_log *log)
{
    const sigset_t signals = handled_signals();
    int received = 0;
    while (sigwait(&signals, &received) == 0 && received == SIGHUP) {
        cairn_error error;
        if (reload(context, &error)) {
            cairn_log_info(log, "reloaded on SIGHUP");
        } else {
            cairn_log_error(log, "cannot reload on SIGHUP, so nothing changes: %s", error.message);
        }
    }
    return received == SIGINT ? "SIGINT" : "SIGTERM";
}

void cairn_daemon_request_stop(void)
{
    kill(getpid(), SIGTERM);
}
