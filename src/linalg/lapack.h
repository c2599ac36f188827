// CBLAS and LAPACKE. They read our row-major arrays as column-major, and so see them transposed:
// our upper triangle is their lower one, and our rows are their columns.
#ifndef MERE_LINALG_LAPACK_H
#define MERE_LINALG_LAPACK_H

#include "base/error.h"

#include <cblas.h>
#include <lapacke.h>

// room for the blocked form of a Householder routine whose least workspace is `least`
static inline size_t mere_lapack_workspace(size_t least) {
    const size_t block = 64;
    return (least + block + 1) * block;
}

static inline mere_status mere_lapack_status(lapack_int info, const char *what) {
    return info == 0 ? MERE_OK : mere_fail(MERE_ENUMERIC, "%s failed (code %d)", what, (int)info);
}

#endif
