/* Events as text, from a live world or a recording. */
#pragma once

#include "client/ctl/call.h"
#include "client/ctl/session.h"

/* Adds one line to the call's output. False with the call's `error` set. */
bool cairn_ctl_print_event(cairn_ctl_call *call, const cairn_client_event *event);
