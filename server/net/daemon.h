/* What cairn-server and cairn-relay do alike as processes. */
#pragma once

#include "common/log/log.h"
#include "server/ops/monitor.h"

/* Call this before any thread is started or any file is opened. It blocks SIGINT, SIGTERM and
 * SIGHUP for cairn_daemon_run, and makes a closed pipe or a full disk an error, not a signal. */
void cairn_daemon_prepare(void);

/* Prints the "http on" and "listening on" lines, and reports readiness to systemd. The monitor may
 * be NULL. */
void cairn_daemon_announce(const cairn_monitor *monitor, const cairn_address *listening,
                           cairn_log *log);

/* Reads the process's secrets again. If it fails, it has changed none of them. */
typedef bool cairn_daemon_reload(void *context, cairn_error *error);

/* Calls `reload` at each SIGHUP, and logs the outcome. Returns at SIGINT or SIGTERM, with its name.
 */
const char *cairn_daemon_run(cairn_daemon_reload *reload, void *context, cairn_log *log);

/* Makes cairn_daemon_run return, from any thread. */
void cairn_daemon_request_stop(void);
