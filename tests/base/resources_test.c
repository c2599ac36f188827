// The memory that is left and the CPU quota, from files such as Linux shows.
#include "base/resources.h"
#include "internal/support.h"
#include "support/folder.h"

#include <math.h>
#include <string.h>

static void assert_room(double bytes, const char *bound) {
    const mere_memory_left room = mere_available_memory(".");
    assert_close(room.bytes, bytes, 0);
    assert_that(strstr(room.bound, bound));
}

static void the_tightest_bound_decides(void **unused) {
    (void)unused;
    assert_int_equal(shell("mkdir -p proc/self sys/fs/cgroup/a/b sys/fs/cgroup/memory && "
                           "printf 'MemAvailable: 9000 kB\\nSwapFree: 1000 kB\\n' > proc/meminfo &&"
                           "printf 'RssAnon:\\t 1000 kB\\n' > proc/self/status && "
                           "printf '4:memory:/unseen\\n0::/a/b\\n' > proc/self/cgroup && "
                           "echo max > sys/fs/cgroup/a/b/memory.max"),
                     0);
    assert_room(10240000, "machine");
    assert_int_equal(shell("echo 8024000 > sys/fs/cgroup/a/memory.max"), 0);
    assert_room(7000000, "control group");
    assert_int_equal(shell("echo 5024000 > sys/fs/cgroup/memory/memory.limit_in_bytes"), 0);
    assert_room(4000000, "control group");
    assert_int_equal(shell("echo 1000 > sys/fs/cgroup/a/b/memory.max"), 0);
    assert_room(0, "control group");
}

static void without_those_files_all_the_memory_counts(void **unused) {
    (void)unused;
    assert_that(mere_available_memory(".").bytes >= mere_available_memory("").bytes);
    assert_refused(mere_require_memory(1e18, "it"), MERE_ENOMEM, "it needs 1000000000000 MB");
}

static void the_least_quota_of_any_enclosing_group_counts(void **unused) {
    (void)unused;
    assert_int_equal(
        shell("mkdir -p proc/self sys/fs/cgroup/a/b sys/fs/cgroup/cpu/c && "
              "printf '3:cpuset:/\\n2:cpu,cpuacct:/c\\n0::/a/b\\n' > proc/self/cgroup &&"
              "cd sys/fs/cgroup && echo max 100000 > a/b/cpu.max && "
              "echo -1 > cpu/c/cpu.cfs_quota_us && "
              "echo 50000 > cpu/c/cpu.cfs_period_us"),
        0);
    assert_true(isnan(mere_cpu_quota(".")));
    assert_int_equal(shell("echo 250000 100000 > sys/fs/cgroup/a/cpu.max"), 0);
    assert_close(mere_cpu_quota("."), 2.5, 0);
    assert_int_equal(shell("echo 25000 > sys/fs/cgroup/cpu/c/cpu.cfs_quota_us"), 0);
    assert_close(mere_cpu_quota("."), 0.5, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(the_tightest_bound_decides),
        test_in_folder(without_those_files_all_the_memory_counts),
        test_in_folder(the_least_quota_of_any_enclosing_group_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
