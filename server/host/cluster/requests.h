/* Serves this server's clients from the directory: their commands about worlds, which the server
 * that has the world carries out, and their hellos for worlds that are not here. */
#pragma once

#include "server/host/cluster/state.h"

/* These two are the host's directory, with the cluster as the context. */
void cairn_cluster_requests_perform(void *context, cairn_admin_command *command);
void cairn_cluster_requests_locate(void *context, const char *world, cairn_id client);

void cairn_cluster_requests_take_answer(cairn_cluster *cluster, const cairn_order *answer);

/* Refuses those that wait for a server that is not among the ids in `servers`. With NULL, for when
 * the inboxes are lost, it refuses all that wait. */
void cairn_cluster_requests_check_servers(cairn_cluster *cluster, const redisReply *servers);

/* Repeats and times out. */
void cairn_cluster_requests_tick(cairn_cluster *cluster);
