// Makes the library see a limit on its memory, which ASan does not allow a process to have. What it
// asks for beyond that without refusing is a finding.
#include <sys/resource.h>

int __real_getrlimit(int resource, struct rlimit *limit);
int __wrap_getrlimit(int resource, struct rlimit *limit);

int __wrap_getrlimit(int resource, struct rlimit *limit) {
    const int result = __real_getrlimit(resource, limit);
    if (resource == RLIMIT_AS) {
        limit->rlim_cur = 64 << 20;
    }
    return result;
}
