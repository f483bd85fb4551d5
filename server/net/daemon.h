/* What cairn-server and cairn-relay do alike as processes. */
#pragma once

#include "common/log/log.h"
#include "server/ops/monitor.h"

/* Call this before any thread is started. It holds SIGINT and SIGTERM back for
 * cairn_daemon_await_stop, and lets a closed pipe or a full disk be an error, not a signal. */
void cairn_daemon_hold_signals(void);

/* Prints the "http on" and "listening on" lines. The monitor may be NULL. */
void cairn_daemon_announce(const cairn_monitor *monitor, const cairn_address *listening);

/* Waits for SIGINT or SIGTERM, and gives its name. */
const char *cairn_daemon_await_stop(void);

/* Ends that wait, from any thread. */
void cairn_daemon_request_stop(void);
