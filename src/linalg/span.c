#include "linalg/span.h"

#include "base/memory.h"
#include "linalg/lapack.h"

#include <string.h>

mere_status mere_span_init(mere_span *span) {
    const size_t room = mere_lapack_workspace(span->count);
    span->factors = mere_alloc(span->count + room, sizeof *span->factors);
    if (!span->factors) {
        return MERE_ENOMEM;
    }
    return mere_lapack_status(LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, (int)span->length,
                                                  (int)span->count, span->vectors,
                                                  (int)span->stride, span->factors,
                                                  span->factors + span->count, (int)room),
                              "a QR factorisation");
}

void mere_span_release(mere_span *span) {
    free(span->factors);
}

void mere_span_coordinates(const mere_span *span, size_t index, double *coordinates) {
    memset(coordinates, 0, span->count * sizeof *coordinates);
    memcpy(coordinates, span->vectors + index * span->stride, (index + 1) * sizeof *coordinates);
}

mere_status mere_span_expand(const mere_span *span, size_t row_count, double *rows) {
    const size_t room = mere_lapack_workspace(row_count);
    double *work = mere_alloc_aligned(room, sizeof *work);
    if (!work) {
        return MERE_ENOMEM;
    }
    const lapack_int info = LAPACKE_dormqr_work(
        LAPACK_COL_MAJOR, 'L', 'N', (int)span->length, (int)row_count, (int)span->count,
        span->vectors, (int)span->stride, span->factors, rows, (int)span->length, work, (int)room);
    free(work);
    return mere_lapack_status(info, "a rotation");
}
