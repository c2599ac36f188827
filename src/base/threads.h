// How many threads a piece of work should take.
#ifndef MERE_BASE_THREADS_H
#define MERE_BASE_THREADS_H

#include "base/within.h"
#include "mere.h"

// What OpenBLAS and OpenMP map for each thread, and hardly touch: two buffers and a stack.
enum { MERE_THREAD_BYTES = (2 * 128 + 8) << 20 };

// At least 1, and exactly 1 inside a parallel region or when the work would not repay waking more.
int mere_workers_for(double multiply_adds);

// The calling thread's OpenMP settings, which belong to the program.
typedef struct {
    int threads, dynamic;
} mere_omp_settings;

// Until they are restored, a parallel region that names no size gets exactly mere_threads()
// threads, and that is at most `most`.
mere_omp_settings mere_limit_threads(int most);
void mere_restore_threads(const mere_omp_settings *earlier);

#define MERE_ON_THREADS(most, call)                                                                \
    MERE_WITHIN(mere_omp_settings, mere_limit_threads(most), mere_restore_threads, call)

#endif
