/* Two small protocols of systemd. Both do nothing in a process that it did not start. */
#pragma once

#include <stdbool.h>

/* Sends a state, such as "READY=1", to $NOTIFY_SOCKET, as sd_notify(3) specifies. False, with the
 * cause in errno, if the variable is set and the datagram cannot be sent. */
bool cairn_systemd_notify(const char *state);

/* Whether the descriptor leads to the journal, which takes a line's priority from a prefix such as
 * "<4>". See $JOURNAL_STREAM in systemd.exec(5). */
bool cairn_systemd_is_journal(int descriptor);
