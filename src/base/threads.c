#include "base/threads.h"

#include "base/memory.h"

#include <omp.h>
#include <pthread.h>

// about twice what it costs to start and join a parallel region
static const double least_work_per_thread = 12000;

void mere_set_threads(size_t count) {
    const size_t most = 1024;
    omp_set_num_threads(count ? (int)mere_min(count, most) : omp_get_num_procs());
}

size_t mere_threads(void) {
    return (size_t)omp_get_max_threads();
}

int mere_workers_for(double multiply_adds) {
    const double useful = multiply_adds / least_work_per_thread;
    if (useful < 2 || omp_in_parallel()) {
        return 1;
    }
    const int threads = omp_get_max_threads();
    return useful < threads ? (int)useful : threads;
}

// libgomp's child would wait for ever on threads that fork did not copy
static void release_threads(void) {
    omp_pause_resource_all(omp_pause_soft);
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(release_threads, NULL, NULL);
}
