// The memory that is left, from files such as Linux shows.
#include "base/available_memory.h"
#include "support/folder.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(the_tightest_bound_decides),
        test_in_folder(without_those_files_all_the_memory_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
