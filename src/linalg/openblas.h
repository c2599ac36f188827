// Keeping OpenBLAS, and the OpenMP under it, within the threads and memory that there are.
#ifndef MERE_LINALG_OPENBLAS_H
#define MERE_LINALG_OPENBLAS_H

#include "base/error.h"
#include "base/threads.h"

// When they cannot map a buffer or a stack, one tries for ever and the other ends the program. So
// under a limit on mappings this makes them take those now, or refuses. Otherwise it does nothing.
mere_status mere_secure_buffers(void);

// These bracket every call of BLAS or LAPACK, and give it mere_threads() threads. OpenBLAS's OpenMP
// build waits for ever if its team is smaller than it asked for, and the pthread build has a count
// of its own.
mere_omp_settings mere_enter_blas(void);
void mere_leave_blas(const mere_omp_settings *earlier);

#endif
