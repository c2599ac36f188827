#include "linalg/span.h"

#include "base/memory.h"
#include "linalg/lapack.h"

#include <string.h>

// dgeqrt factorises a block by recursion, where dgeqrf would read it once for each vector.
static size_t block_of(const mere_span *span) {
    return mere_min(span->count, span->count < 512 ? 32 : 128);
}

mere_status mere_span_init(mere_span *span) {
    const size_t block = block_of(span);
    span->factors = mere_alloc(2 * block * span->count, sizeof *span->factors);
    if (!span->factors) {
        return MERE_ENOMEM;
    }
    const lapack_int info = LAPACKE_dgeqrt_work(
        LAPACK_COL_MAJOR, (int)span->length, (int)span->count, (int)block, span->vectors,
        (int)span->stride, span->factors, (int)block, span->factors + block * span->count);
    return mere_lapack_status(info, "a QR factorisation");
}

void mere_span_release(mere_span *span) {
    free(span->factors);
}

void mere_span_coordinates(const mere_span *span, size_t index, double *coordinates) {
    memset(coordinates, 0, span->count * sizeof *coordinates);
    memcpy(coordinates, span->vectors + index * span->stride, (index + 1) * sizeof *coordinates);
}

mere_status mere_span_expand(const mere_span *span, size_t row_count, double *rows) {
    const size_t block = block_of(span);
    double *work = mere_alloc_aligned(block * row_count, sizeof *work);
    if (!work) {
        return MERE_ENOMEM;
    }
    const lapack_int info = LAPACKE_dgemqrt_work(
        LAPACK_COL_MAJOR, 'L', 'N', (int)span->length, (int)row_count, (int)span->count, (int)block,
        span->vectors, (int)span->stride, span->factors, (int)block, rows, (int)span->length, work);
    free(work);
    return mere_lapack_status(info, "a rotation");
}

mere_status mere_span_basis(mere_span span, double *basis) {
    memset(basis, 0, span.count * span.length * sizeof *basis);
    for (size_t k = 0; k < span.count; k++) {
        basis[k * span.length + k] = 1;
    }
    mere_status status = mere_span_init(&span);
    status = status == MERE_OK ? mere_span_expand(&span, span.count, basis) : status;
    mere_span_release(&span);
    return status;
}
