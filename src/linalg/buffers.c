#include "linalg/buffers.h"

#include "base/available_memory.h"
#include "base/memory.h"

#include <cblas.h>
#include <omp.h>
#include <stdatomic.h>

// OpenBLAS keeps each buffer that it has once mapped. Its headers do not declare these.
void *blas_memory_alloc(int position) __attribute__((weak));
void blas_memory_free(void *buffer) __attribute__((weak));

static const double buffer_bytes = 128 << 20, stack_bytes = 8 << 20;

// for the process, as OpenBLAS's buffers are
static atomic_int secured_threads;

// A thread needs a buffer to call OpenBLAS, and another if OpenBLAS has not yet counted it in.
static void take_buffers(int threads, int counted) {
#pragma omp parallel num_threads(threads)
    {
        void *own = blas_memory_alloc(0);
        void *other = omp_get_thread_num() >= counted ? blas_memory_alloc(0) : NULL;
#pragma omp barrier
        blas_memory_free(own);
        if (other) {
            blas_memory_free(other);
        }
    }
}

mere_status mere_secure_buffers(void) {
    const int threads = omp_get_max_threads();
    const int secured = secured_threads;
    if (threads <= secured || omp_in_parallel() || !blas_memory_alloc ||
        !mere_mapping_is_limited()) {
        return MERE_OK;
    }
    const int counted = openblas_get_num_threads();
    const int buffers = threads - secured + (threads > counted ? threads - counted : 0);
    const double bytes = buffers * buffer_bytes + (threads - secured) * stack_bytes;
    if (mere_require_memory(bytes, "OpenBLAS") != MERE_OK) {
        return threads > 1 ? mere_fail(MERE_ENOMEM, "on %d threads, %s; use fewer", threads,
                                       mere_last_error())
                           : MERE_ENOMEM;
    }
    take_buffers(threads, counted);
    secured_threads = threads;
    return MERE_OK;
}
