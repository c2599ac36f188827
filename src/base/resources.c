#include "base/resources.h"

#include "base/c_locale.h"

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

// NaN if there is none, as for a limit of "max" or -1.
static double number_after(const page *content, const char *key) {
    const char *at = strstr(content->text, key);
    char *end = NULL;
    const double number = at ? (double)strtoll(at + strlen(key), &end, 10) : NAN;
    return number >= 0 && end > at + strlen(key) ? number : NAN;
}

static double bytes_after(const page *content, const char *key) {
    return 1024 * fmax(number_after(content, key), 0);
}

static double number_in(const char *folder, const char *name, const char *key) {
    const page content = read_page(folder, name);
    return number_after(&content, key);
}

// These read a group's limit from the files of either version of control groups.
static double memory_limit(const char *group) {
    return fmin(number_in(group, "/memory.max", ""),
                number_in(group, "/memory.limit_in_bytes", ""));
}

static double cpu_limit(const char *group) {
    return fmin(number_in(group, "/cpu.max", "") / number_in(group, "/cpu.max", " "),
                number_in(group, "/cpu.cfs_quota_us", "") /
                    number_in(group, "/cpu.cfs_period_us", ""));
}

// A group is bound by all those above it. In a container only the topmost may be visible.
static double group_limit(const char *root, const char *key, const char *mount,
                          double (*limit_of)(const char *group)) {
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
            snprintf(path, sizeof path, "%s/sys/fs/cgroup%s%.*s", root, mount, end, group);
            least = fmin(least, limit_of(path));
        }
    }
    return least;
}

double mere_cpu_quota(const char *root) {
    // version 1 may mount the controller alone or together with cpuacct
    static const char *const keys[] = {":cpu:", ":cpu,cpuacct:", ",cpu:"};
    double least = group_limit(root, "0::", "", cpu_limit);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        least = fmin(least, group_limit(root, keys[i], "/cpu", cpu_limit));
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

static double left_under(int resource, const page *process) {
    return own_limit(resource) -
           bytes_after(process, resource == RLIMIT_AS ? "VmSize:" : "VmData:");
}

double mere_mappable_memory(void) {
    const page process =
        mere_mapping_is_limited() ? read_page("", "/proc/self/status") : (page){""};
    return fmin(left_under(RLIMIT_AS, &process), left_under(RLIMIT_DATA, &process));
}

mere_memory_left mere_available_memory(const char *root) {
    const page machine = read_page(root, "/proc/meminfo");
    const page process = read_page(root, "/proc/self/status");
    const double unused =
        1024 * number_after(&machine, "MemAvailable:") + bytes_after(&machine, "SwapFree:");
    const double group = fmin(group_limit(root, "0::", "", memory_limit),
                              group_limit(root, "memory:", "/memory", memory_limit));
    const mere_memory_left rooms[] = {
        {fmin(unused, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE)),
         "free on this machine"},
        {group - bytes_after(&process, "RssAnon:"), "left under the control group's limit"},
        {left_under(RLIMIT_AS, &process), "left under ulimit -v"},
        {left_under(RLIMIT_DATA, &process), "left under ulimit -d"},
    };
    mere_memory_left least = rooms[0];
    for (size_t i = 1; i < sizeof rooms / sizeof *rooms; i++) {
        least = rooms[i].bytes < least.bytes ? rooms[i] : least;
    }
    least.bytes = fmax(least.bytes, 0);
    return least;
}
