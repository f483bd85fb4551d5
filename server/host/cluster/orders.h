/* Carries out what the directory and other servers ask of this one: to create, open or remove a
 * world. Each is a task until the host has done it. A world that will not open stays one. */
#pragma once

#include "server/host/cluster/state.h"

/* One that outlasts the lease, here or in the host's queue, may have gone to another server since.
 * So it is declined. */
void cairn_orders_take(cairn_cluster *cluster, const cairn_order *order);

/* `code` is an error's, or "retry". With `is_gone`, the directory forgets the world. */
void cairn_orders_answer(cairn_cluster *cluster, const cairn_order *order, const char *code,
                         const char *message, bool is_gone);

/* Adds the world of each task, with no figures. */
void cairn_orders_report(const cairn_cluster *cluster, cairn_valkey_arguments *report);

/* Whether the host has yet to finish some. */
bool cairn_orders_are_pending(const cairn_cluster *cluster);

bool cairn_orders_has_unopened(const cairn_cluster *cluster, const char *world);

/* Offers the worlds that would not open for another attempt. */
void cairn_orders_tick(cairn_cluster *cluster);

/* Once the host has stopped. */
void cairn_orders_free(cairn_cluster *cluster);
