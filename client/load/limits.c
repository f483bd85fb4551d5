#include "client/load/limits.h"

#include "client/cli/figures.h"
#include "common/os/file.h"

#include <stdlib.h>
#include <uv.h>

static uint32_t count_local_ports(void)
{
    cairn_buffer range = {0};
    cairn_error error;
    if (!cairn_file_read("/proc/sys/net/ipv4/ip_local_port_range", 64, &range, &error)) {
        return UINT16_MAX;
    }
    char *rest = NULL;
    const unsigned long first = strtoul((const char *)range.data, &rest, 10);
    const unsigned long last = strtoul(rest, NULL, 10);
    cairn_buffer_free(&range);
    return first < last && last <= UINT16_MAX ? (uint32_t)(last - first + 1) : UINT16_MAX;
}

cairn_load_limits cairn_load_limits_find(void)
{
    return (cairn_load_limits){cairn_raise_descriptor_limit(), count_local_ports()};
}

static uint32_t descriptors_for_clients(cairn_load_limits limits)
{
    return limits.descriptors > CAIRN_LOAD_SPARE_DESCRIPTORS
               ? limits.descriptors - CAIRN_LOAD_SPARE_DESCRIPTORS
               : 0;
}

uint32_t cairn_load_limits_most_clients(cairn_load_limits limits)
{
    const uint32_t by_descriptors = descriptors_for_clients(limits);
    return by_descriptors < limits.ports ? by_descriptors : limits.ports;
}

bool cairn_load_limits_allow(cairn_load_limits limits, uint32_t clients, cairn_error *error)
{
    if (clients > descriptors_for_clients(limits)) {
        return cairn_fail(
            error, CAIRN_ERROR_LIMIT,
            "each client needs a file descriptor, and this process's limit of %s open files "
            "leaves room for %s clients, not %s. Raise it (as root: ulimit -n %llu), or share "
            "the clients among several copies",
            cairn_figure_count(limits.descriptors).text,
            cairn_figure_count(descriptors_for_clients(limits)).text,
            cairn_figure_count(clients).text,
            (unsigned long long)clients + CAIRN_LOAD_SPARE_DESCRIPTORS);
    }
    if (clients > limits.ports) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT,
                          "each client needs a local port, and this machine has %s, not %s. Widen "
                          "the range (sysctl net.ipv4.ip_local_port_range), or share the clients "
                          "among several machines or several of the server's addresses",
                          cairn_figure_count(limits.ports).text, cairn_figure_count(clients).text);
    }
    return true;
}

const char *cairn_load_explain(int status)
{
    switch (status) {
    case UV_EOF:
        return "the server closed the connection";
    case UV_ECONNRESET:
    case UV_EPIPE:
        return "the server reset the connection";
    case UV_ECONNREFUSED:
        return "connection refused (is the server running?)";
    case UV_EMFILE:
        return "this process is out of file descriptors (see ulimit -n)";
    case UV_ENFILE:
        return "this machine is out of file descriptors (see sysctl fs.file-max)";
    case UV_EADDRNOTAVAIL:
    case UV_EADDRINUSE:
        return "no local port is free (see sysctl net.ipv4.ip_local_port_range), or this machine "
               "has no address of the server's kind";
    case UV_ENOBUFS:
    case UV_ENOMEM:
        return "this machine is out of memory for sockets (see sysctl net.ipv4.tcp_mem)";
    default:
        return uv_strerror(status);
    }
}
