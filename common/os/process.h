/* The state that a program inherits from whatever started it. */
#pragma once

#include <stdint.h>

/* Call this first in main. A file that reaches `ulimit -f` then gives a write error, not SIGXFSZ. A
 * closed standard stream gets a placeholder on which I/O still fails, so that no later file or
 * socket takes its number: that would receive the output, and libuv aborts on closing it. */
void cairn_process_prepare(void);

/* The processors that this process can keep busy: its affinity mask, capped by its CPU quota. */
uint32_t cairn_usable_processors(void);

/* The tightest CPU quota, in processors, of the control groups (v1 or v2) named in the file
 * `membership` and of their ancestors, under the mount point `root`. INFINITY if there is none. */
double cairn_cgroup_cpu_quota(const char *membership, const char *root);
