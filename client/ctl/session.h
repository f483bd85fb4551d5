/* A subcommand's connection. Failures are put in the call's `error`. */
#pragma once

#include "client/ctl/builder.h"
#include "client/ctl/call.h"

#include <cairn/client.h>

/* Seconds: how soon a request to stop is seen, if its signal comes just before a wait. */
#define CAIRN_CTL_LONGEST_WAIT 0.1

typedef struct cairn_ctl_session {
    cairn_ctl_call *call;
    cairn_client *client;
    double ends_at; /* when --seconds are up; infinite without them */
    bool lost;      /* the link is down */
    bool quiet;     /* the subcommand shows the state of the link by itself */
} cairn_ctl_session;

/* Connects, and waits until the client is ready. The first attempt is the only one, since an absent
 * server is more often a wrong address than a late one. A failure leaves nothing to close. */
bool cairn_ctl_session_open(cairn_ctl_session *session, cairn_ctl_call *call,
                            cairn_client_options options);

/* The same for commands alone: it keeps no bodies, and does not reconnect. */
bool cairn_ctl_session_open_to_ask(cairn_ctl_session *session, cairn_ctl_call *call);

void cairn_ctl_session_close(cairn_ctl_session *session);

/* Sends a command and waits for its reply, for as long as the link lives. NULL if it was refused or
 * never answered. The reply lasts until the next one is taken. */
const cairn_client_reply *cairn_ctl_session_ask(cairn_ctl_session *session, cairn_bytes command);

/* The same for a builder, which it frees. */
const cairn_client_reply *cairn_ctl_session_ask_builder(cairn_ctl_session *session,
                                                        cairn_ctl_builder *builder);

/* The same, with the result parsed. The caller frees it before the next reply is taken. */
bool cairn_ctl_session_ask_for_page(cairn_ctl_session *session, cairn_ctl_builder *builder,
                                    cairn_document *page);

/* For subcommands that follow the world. */

/* Whether there is time left, and nobody has asked the program to stop. */
bool cairn_ctl_session_goes_on(const cairn_ctl_session *session);

/* Serves the connection until something arrives, or the monotonic clock reaches `deadline`. A link
 * that is lost or regained gets a line on stderr. False if the client has failed for good. */
bool cairn_ctl_session_wait(cairn_ctl_session *session, double deadline);

/* The result once it has stopped: false if the time ran out with the server gone. */
bool cairn_ctl_session_ended_well(cairn_ctl_session *session);

/* Prints "cairn-ctl: message" to stderr. */
void cairn_ctl_note(const cairn_ctl_call *call, const char *format, ...) CAIRN_PRINTF(2, 3);

/* Adds one line to the call's output. False with the call's `error` set. */
bool cairn_ctl_print_event(cairn_ctl_call *call, const cairn_client_event *event);
