#include "common/os/usage.h"

#include "common/os/file.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static uint64_t resident_bytes(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/statm", pid);
    cairn_buffer sizes = {0};
    cairn_error error;
    cairn_file_read(path, 1024, &sizes, &error);
    const char *second = strchr(cairn_buffer_text(&sizes), ' ');
    const uint64_t pages = second ? strtoull(second, NULL, 10) : 0;
    cairn_buffer_free(&sizes);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

static uint32_t descriptors(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    if (!folder) {
        return 0;
    }
    uint32_t count = 0;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    return count - (pid == getpid()); /* less the folder's own */
}

static double cpu_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0) {
        clock_gettime(clock, &used);
    }
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

cairn_usage cairn_usage_of(pid_t pid)
{
    return (cairn_usage){resident_bytes(pid), descriptors(pid), cpu_seconds(pid)};
}
