/* The thread that accepts connections and hands them to the workers, round-robin. */
#pragma once

#include "server/net/shared.h"

typedef struct cairn_acceptor cairn_acceptor;

/* NULL on failure. The listener must outlive it. */
cairn_acceptor *cairn_acceptor_create(cairn_service_shared *shared, const cairn_listener *listener,
                                      cairn_error *error);

bool cairn_acceptor_start(cairn_acceptor *acceptor, cairn_error *error);

/* Accepts NULL. */
void cairn_acceptor_stop(cairn_acceptor *acceptor);
