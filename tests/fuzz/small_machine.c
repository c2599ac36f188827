// Makes the library see a machine with little memory. What it asks for beyond that without
// refusing is a finding.
#include <unistd.h>

long __real_sysconf(int name);
long __wrap_sysconf(int name);

long __wrap_sysconf(int name) {
    return name == _SC_PHYS_PAGES ? (64 << 20) / __real_sysconf(_SC_PAGESIZE)
                                  : __real_sysconf(name);
}
