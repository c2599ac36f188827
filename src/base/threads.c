#include "base/threads.h"

#include "base/memory.h"
#include "base/resources.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>

// about twice what it costs to start and join a parallel region
static const double least_work_per_thread = 12000;

// The most threads that the process has room for, and the most that it takes unless told a number.
static size_t most_possible, most_by_default;
static _Thread_local bool told_a_number;

static void find_bounds(void) {
    const double with_room = mere_mappable_memory() / 2 / MERE_THREAD_BYTES;  // half is for work
    most_possible = (size_t)fmax(fmin(with_room, fmin(omp_get_thread_limit(), 1024)), 1);
    const double quota = getenv("OMP_NUM_THREADS") ? INFINITY : ceil(mere_cpu_quota(""));
    most_by_default = (size_t)fmin(quota, (double)most_possible);
}

void mere_set_threads(size_t count) {
    told_a_number = count > 0;
    omp_set_num_threads(count ? (int)mere_min(count, 1024) : omp_get_num_procs());
}

size_t mere_threads(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (omp_in_parallel() || omp_get_max_active_levels() == 0) {
        return 1;
    }
    pthread_once(&once, find_bounds);
    return mere_min((size_t)omp_get_max_threads(), told_a_number ? most_possible : most_by_default);
}

int mere_workers_for(double multiply_adds) {
    const double useful = multiply_adds / least_work_per_thread;
    return useful < 2 ? 1 : (int)fmin(useful, (double)mere_threads());
}

mere_omp_settings mere_limit_threads(int most) {
    const mere_omp_settings earlier = {omp_get_max_threads(), omp_get_dynamic()};
    mere_restore_threads(&(mere_omp_settings){(int)mere_min((size_t)most, mere_threads()), false});
    return earlier;
}

void mere_restore_threads(const mere_omp_settings *earlier) {
    omp_set_num_threads(earlier->threads);
    omp_set_dynamic(earlier->dynamic);
}

// libgomp's child would wait for ever on threads that fork did not copy
static void release_threads(void) {
    omp_pause_resource_all(omp_pause_soft);
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(release_threads, NULL, NULL);
}
