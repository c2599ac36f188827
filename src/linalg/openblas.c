#include "linalg/openblas.h"

#include "base/memory.h"
#include "base/resources.h"

#include <cblas.h>
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

// OpenBLAS's headers do not declare these. It keeps each buffer that it has once mapped.
void *blas_memory_alloc(int position) __attribute__((weak));
void blas_memory_free(void *buffer) __attribute__((weak));
extern int blas_server_avail __attribute__((weak));

// ---- Loading. Both libraries settle things in their constructors, which run before any of mere's.

static const char spin_count[] = "GOMP_SPINCOUNT";
static bool loading_began, spin_count_lent, buffers_put_off;

// Each shared library calls this hook of the profiler's before its constructors, whether it came
// with the program or by dlopen. A program built with -pg has its own, and keeps the defaults.
MERE_API void __gmon_start__(void) __attribute__((weak));
void __gmon_start__(void) {
    if (loading_began) {
        return;
    }
    loading_began = true;
    // by default a waiting thread spins for milliseconds, on a core that the awaited one may need
    spin_count_lent =
        !getenv(spin_count) && !getenv("OMP_WAIT_POLICY") && setenv(spin_count, "3000", 0) == 0;
    // OpenBLAS would map a buffer for each core. As after a fork, it can do that at first use.
    if (mere_mapping_is_limited() && &blas_server_avail && !blas_server_avail) {
        blas_server_avail = buffers_put_off = true;
    }
}

__attribute__((constructor)) static void finish_loading(void) {
    loading_began = true;
    if (spin_count_lent) {
        unsetenv(spin_count);
    }
    if (buffers_put_off) {
        blas_server_avail = false;
    }
}

// ---- Buffers

// A thread needs one buffer to call OpenBLAS, and another to work in OpenBLAS's team.
static void take_buffers(void) {
#pragma omp parallel
    {
        void *buffers[] = {blas_memory_alloc(0), blas_memory_alloc(0)};
#pragma omp barrier
        blas_memory_free(buffers[0]);
        blas_memory_free(buffers[1]);
    }
}

mere_status mere_secure_buffers(void) {
    static atomic_int secured;  // threads; for the process, as OpenBLAS's buffers are
    const int threads = (int)mere_threads();
    const int more = threads - secured;
    if (more <= 0 || !blas_memory_alloc || !mere_mapping_is_limited()) {
        return MERE_OK;
    }
    if (mere_require_memory((double)more * MERE_THREAD_BYTES, "OpenBLAS") != MERE_OK) {
        return threads > 1 ? mere_fail(MERE_ENOMEM, "on %d threads, %s; use fewer", threads,
                                       mere_last_error())
                           : MERE_ENOMEM;
    }
    MERE_ON_THREADS(threads, take_buffers());
    secured = threads;
    return MERE_OK;
}

// ---- Threads

// The pthread build has one count for the process. Calls that overlap take the least of theirs, and
// the last to leave puts back the program's.
static struct {
    pthread_mutex_t lock;
    int calls, programs_count;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

mere_omp_settings mere_enter_blas(void) {
    const mere_omp_settings earlier = mere_limit_threads(INT_MAX);
    if (openblas_get_parallel() == OPENBLAS_THREAD) {
        pthread_mutex_lock(&pool.lock);
        const int count = openblas_get_num_threads();
        pool.programs_count = pool.calls++ ? pool.programs_count : count;
        openblas_set_num_threads((int)mere_min((size_t)count, mere_threads()));
        pthread_mutex_unlock(&pool.lock);
    }
    return earlier;
}

void mere_leave_blas(const mere_omp_settings *earlier) {
    if (openblas_get_parallel() == OPENBLAS_THREAD) {
        pthread_mutex_lock(&pool.lock);
        if (--pool.calls == 0) {
            openblas_set_num_threads(pool.programs_count);
        }
        pthread_mutex_unlock(&pool.lock);
    }
    mere_restore_threads(earlier);
}
