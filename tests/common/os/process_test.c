#include "common/os/process.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <math.h>
#include <sys/stat.h>

static double quota_of(cairn_scratch *scratch, const char *membership)
{
    const char *path = cairn_scratch_text(scratch, "membership", membership);
    return cairn_cgroup_cpu_quota(path, scratch->folder);
}

Test(process, the_tightest_quota_above_a_v2_group_counts)
{
    cairn_scratch scratch = {0};
    mkdir(cairn_scratch_path(&scratch, "pod"), 0700);
    mkdir(cairn_scratch_path(&scratch, "pod/app"), 0700);
    cairn_scratch_text(&scratch, "pod/app/cpu.max", "max 100000\n");
    cr_assert(isinf(quota_of(&scratch, "0::/pod/app\n")));
    cairn_scratch_text(&scratch, "cpu.max", "800000 100000\n");
    cairn_scratch_text(&scratch, "pod/cpu.max", "125000 50000\n");
    cr_assert_eq(quota_of(&scratch, "0::/pod/app\n"), 2.5);
    cr_assert_eq(quota_of(&scratch, "0::/\n"), 8);
    cairn_scratch_free(&scratch);
}

Test(process, a_v1_container_finds_its_quota_at_the_mount_point)
{
    cairn_scratch scratch = {0};
    mkdir(cairn_scratch_path(&scratch, "cpu"), 0700);
    cairn_scratch_text(&scratch, "cpu/cpu.cfs_period_us", "100000\n");
    cairn_scratch_text(&scratch, "cpu/cpu.cfs_quota_us", "400000\n");
    cr_assert_eq(quota_of(&scratch, "3:cpuset:/\n2:cpu,cpuacct:/docker/1f\n0::/\n"), 4);
    cr_assert(isinf(quota_of(&scratch, "3:cpuset:/\nnonsense\n")));
    cairn_scratch_text(&scratch, "cpu/cpu.cfs_quota_us", "-1\n");
    cr_assert(isinf(quota_of(&scratch, "2:cpu:/\n")));
    cr_assert(isinf(cairn_cgroup_cpu_quota(cairn_scratch_path(&scratch, "none"), scratch.folder)));
    cairn_scratch_free(&scratch);
}
