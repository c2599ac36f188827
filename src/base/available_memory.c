#include "base/available_memory.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    char text[4096];
} page;

// Empty if it cannot be read. Memory may be short, so nothing here allocates.
static page read_page(const char *root, const char *name) {
    page content = {""};
    char path[PATH_MAX];
    const bool named = snprintf(path, sizeof path, "%s%s", root, name) < (int)sizeof path;
    const int file = named ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file >= 0) {
        (void)!read(file, content.text, sizeof content.text - 1);
        close(file);
    }
    return content;
}

// NaN if there is none, as for a limit of "max".
static double number_after(const page *content, const char *key) {
    const char *at = strstr(content->text, key);
    char *end = NULL;
    const double number = at ? (double)strtoull(at + strlen(key), &end, 10) : NAN;
    return at && end > at + strlen(key) ? number : NAN;
}

static double bytes_after(const page *content, const char *key) {
    return 1024 * fmax(number_after(content, key), 0);
}

// A group is bound by all those above it. In a container only the topmost may be visible.
static double group_limit(const char *root, const char *key, const char *mount, const char *name) {
    const page groups = read_page(root, "/proc/self/cgroup");
    const char *group = strstr(groups.text, key);
    if (!group) {
        return NAN;
    }
    group += strlen(key);
    double least = NAN;
    for (int length = (int)strcspn(group, "\n"), end = 0; end <= length; end++) {
        if (end == length || group[end] == '/') {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s%.*s/%s", mount, end, group, name);
            const page limit = read_page(root, path);
            least = fmin(least, number_after(&limit, ""));
        }
    }
    return least;
}

static double own_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
               ? (double)limit.rlim_cur
               : NAN;
}

bool mere_mapping_is_limited(void) {
    return !isnan(own_limit(RLIMIT_AS)) || !isnan(own_limit(RLIMIT_DATA));
}

mere_memory_left mere_available_memory(const char *root) {
    const page machine = read_page(root, "/proc/meminfo");
    const page process = read_page(root, "/proc/self/status");
    const double unused =
        1024 * number_after(&machine, "MemAvailable:") + bytes_after(&machine, "SwapFree:");
    const double group =
        fmin(group_limit(root, "0::", "/sys/fs/cgroup", "memory.max"),
             group_limit(root, "memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes"));
    const mere_memory_left rooms[] = {
        {fmin(unused, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE)),
         "free on this machine"},
        {group - bytes_after(&process, "RssAnon:"), "left under the control group's limit"},
        {own_limit(RLIMIT_AS) - bytes_after(&process, "VmSize:"), "left under ulimit -v"},
        {own_limit(RLIMIT_DATA) - bytes_after(&process, "VmData:"), "left under ulimit -d"},
    };
    mere_memory_left least = rooms[0];
    for (size_t i = 1; i < sizeof rooms / sizeof *rooms; i++) {
        least = rooms[i].bytes < least.bytes ? rooms[i] : least;
    }
    least.bytes = fmax(least.bytes, 0);
    return least;
}
