#include "common/os/process.h"

#include "common/os/file.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_CGROUP_FILE_SIZE = 64 * 1024
};

void cairn_process_prepare(void)
{
    signal(SIGXFSZ, SIG_IGN);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            /* open() takes the lowest free number. The mode is the opposite of the stream's. */
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

/* A file's first (0) or second (1) word, if it is a positive number. "max" and -1 give NaN. */
static double read_number(const char *folder, const char *name, int index)
{
    cairn_buffer path = {0};
    cairn_buffer content = {0};
    cairn_error ignored;
    cairn_buffer_printf(&path, "%s/%s", folder, name);
    cairn_file_read(cairn_buffer_text(&path), MAX_CGROUP_FILE_SIZE, &content, &ignored);
    const char *text = cairn_buffer_text(&content);
    const char *word = index == 0 ? text : strchr(text, ' ');
    const long long number = word ? strtoll(word, NULL, 10) : 0;
    cairn_buffer_free(&content);
    cairn_buffer_free(&path);
    return number > 0 ? (double)number : NAN;
}

/* Walks up to the mount point. That also finds the quota of a container whose mount shows only its
 * own group, although `group` is the path on the host. fmin ignores a NaN. */
static double quota_along(const char *root, bool is_v2, const char *group)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s/", root, is_v2 ? "" : "/cpu", group);
    double quota = INFINITY;
    for (char *end; (end = strrchr(folder + strlen(root), '/'));) {
        *end = '\0';
        quota = fmin(quota,
                     is_v2 ? read_number(folder, "cpu.max", 0) / read_number(folder, "cpu.max", 1)
                           : read_number(folder, "cpu.cfs_quota_us", 0) /
                                 read_number(folder, "cpu.cfs_period_us", 0));
    }
    return quota;
}

static bool lists_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));) {
        if (strcmp(name, "cpu") == 0) {
            return true;
        }
    }
    return false;
}

/* Each line of `membership` is ID:CONTROLLERS:GROUP, with no controllers for v2: see cgroups(7). */
double cairn_cgroup_cpu_quota(const char *membership, const char *root)
{
    cairn_buffer lines = {0};
    cairn_error ignored;
    cairn_file_read(membership, MAX_CGROUP_FILE_SIZE, &lines, &ignored);
    double quota = INFINITY;
    for (char *rest = (char *)lines.data, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        const bool is_v2 = line && *controllers == '\0';
        if (is_v2 || (line && lists_cpu(controllers))) {
            quota = fmin(quota, quota_along(root, is_v2, line));
        }
    }
    cairn_buffer_free(&lines);
    return quota;
}

/* libuv's uv_available_parallelism ignores the quota in version 1.44, which Debian 12 has. */
uint32_t cairn_usable_processors(void)
{
    cpu_set_t allowed;
    const long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    const double quota = cairn_cgroup_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    return (uint32_t)fmax(1, fmin((double)count, floor(quota)));
}
