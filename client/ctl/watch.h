/* Prints what a viewer would draw. */
#pragma once

#include "client/ctl/session.h"

/* Work that is done between frames, and at least once an `interval`. */
typedef struct cairn_ctl_task {
    bool (*run)(cairn_ctl_session *session, void *context); /* false with the call's `error` set */
    void *context;
    double interval; /* seconds */
} cairn_ctl_task;

/* Prints frames until the session ends. `task` may be NULL. */
bool cairn_ctl_print_frames(cairn_ctl_session *session, const cairn_ctl_task *task);

/* Whether the server has the body of --body. If one is named and missing, the user is told. */
bool cairn_ctl_find_body(cairn_ctl_session *session);
