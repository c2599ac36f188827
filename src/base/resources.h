// How much more memory this process can have, since Linux grants more than there is and kills
// later, and how much processor time.
#ifndef MERE_BASE_RESOURCES_H
#define MERE_BASE_RESOURCES_H

#include <stdbool.h>

typedef struct {
    double bytes;
    const char *bound;  // what sets it, as in "free on this machine"
} mere_memory_left;

// The least that the machine, the control group and the process's own limits leave. `root` goes
// before the paths of /proc and /sys, and is empty but in tests.
mere_memory_left mere_available_memory(const char *root);

// Whether memory counts against a limit as soon as it is mapped, as under ulimit -v or -d.
bool mere_mapping_is_limited(void);

// The bytes that those limits leave; NaN without any.
double mere_mappable_memory(void);

// The cores' worth of time that the control group allows; NaN without a quota.
double mere_cpu_quota(const char *root);

#endif
