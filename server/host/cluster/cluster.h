/* Makes a host one of several that share their worlds. Valkey holds a directory of them and a lease
 * for each server (directory.lua), and the worlds lie on one volume. The directory only says who
 * should run a world: the journal's generation decides who does, so a wrong entry costs a pause and
 * never a command.
 *
 * It has one thread. The order is: create, cairn_host_start, join, hand_over, cairn_host_stop,
 * leave, cairn_service_destroy, and destroy. */
#pragma once

#include "server/host/cluster/settings.h"
#include "server/host/host.h"

typedef struct cairn_cluster cairn_cluster;

typedef struct cairn_cluster_config {
    cairn_cluster_settings settings; /* with `advertise` filled in */
    const char *state_dir;
    uint32_t max_worlds; /* the default one included */
    cairn_log *log;
} cairn_cluster_config;

/* NULL on failure. */
cairn_cluster *cairn_cluster_create(const cairn_cluster_config *config, cairn_error *error);

/* For the host's config. */
cairn_directory cairn_cluster_directory(cairn_cluster *cluster);

/* Waits until the other servers can place worlds here, but for a few seconds at most. */
bool cairn_cluster_join(cairn_cluster *cluster, cairn_host *host, cairn_service *service,
                        cairn_error *error);

/* Moves the worlds to other servers, a few at a time, for as long as there are any to take them. */
void cairn_cluster_hand_over(cairn_cluster *cluster);

/* Gives up the lease and the remaining worlds, which the host has saved, and ends the thread. */
void cairn_cluster_leave(cairn_cluster *cluster);

/* Accepts NULL. */
void cairn_cluster_destroy(cairn_cluster *cluster);

/* ---- For any thread ---- */

/* From joining until the hand-over, even while Valkey is away. */
bool cairn_cluster_is_member(const cairn_cluster *cluster);

void cairn_cluster_write_metrics(const cairn_cluster *cluster, cairn_buffer *page);
