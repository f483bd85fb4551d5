#include "server/net/descriptors.h"

#include "common/os/usage.h"
#include "server/ops/monitor.h"

#include <unistd.h>

enum {
    /* Descriptors left free for what is opened briefly: a checkpoint, a token file, a file in
     * /proc, and a relay's link with its name lookup. */
    TRANSIENT_DESCRIPTORS = 8,
    /* A journal that has been replaced stays open until it is synced. */
    DESCRIPTORS_PER_FILE = 2,
    MOST_SPARE_SOCKETS = 256,
    SPARE_SOCKET_DIVISOR = 16,
};

uint32_t cairn_descriptors_max_clients(const cairn_service_shared *shared)
{
    const uint32_t possible = shared->descriptors - shared->files * DESCRIPTORS_PER_FILE;
    const uint32_t wanted = shared->config.settings.max_clients;
    return wanted < possible ? wanted : possible;
}

/* A connection beyond the descriptor limit could not even be refused, so stop short of it. */
bool cairn_descriptors_divide(cairn_service_shared *shared, uint32_t limit, cairn_error *error)
{
    cairn_service_settings *settings = &shared->config.settings;
    const uint32_t files = shared->config.open_files;
    const uint32_t reserved = cairn_usage_of(getpid()).descriptors + TRANSIENT_DESCRIPTORS +
                              files * (DESCRIPTORS_PER_FILE - 1) +
                              (settings->http.host[0] ? CAIRN_MONITOR_DESCRIPTORS : 0U);
    if (limit < reserved + 2) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT,
                          "the limit of %u open files leaves none for clients: raise it above %u "
                          "with ulimit -n",
                          limit, reserved + 1);
    }
    const uint32_t share = (limit - reserved) / SPARE_SOCKET_DIVISOR + 1;
    shared->spare_sockets = share < MOST_SPARE_SOCKETS ? share : MOST_SPARE_SOCKETS;
    const uint32_t possible = limit - reserved - shared->spare_sockets;
    shared->descriptors = possible + files * DESCRIPTORS_PER_FILE;
    shared->files = files;
    const cairn_log_level level = settings->max_clients ? CAIRN_LOG_WARN : CAIRN_LOG_INFO;
    settings->max_clients =
        settings->max_clients ? settings->max_clients : CAIRN_DEFAULT_MAX_CLIENTS;
    if (settings->max_clients > possible) {
        cairn_log_write(shared->config.log, level,
                        "the limit of %u open files allows %u clients; ulimit -n raises it", limit,
                        possible);
    }
    return true;
}

/* One place always stays, for the client that would remove a world. */
uint32_t cairn_service_max_files(const cairn_service *service)
{
    const uint32_t taken = service->shared.sockets + 1;
    const uint32_t all = service->shared.descriptors;
    return all > taken ? (all - taken) / DESCRIPTORS_PER_FILE : 0;
}

/* A socket that is accepted meanwhile takes a spare descriptor. */
bool cairn_service_reserve_file(cairn_service *service)
{
    cairn_service_shared *shared = &service->shared;
    uint32_t files = shared->files;
    while (files < cairn_service_max_files(service)) {
        if (atomic_compare_exchange_weak(&shared->files, &files, files + 1)) {
            return true;
        }
    }
    return false;
}

void cairn_service_release_file(cairn_service *service)
{
    service->shared.files--;
}
