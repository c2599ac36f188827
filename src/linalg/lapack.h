// CBLAS and LAPACKE. They read our row-major arrays as column-major, and so see them transposed:
// our upper triangle is their lower one, and our rows are their columns.
#ifndef MERE_LINALG_LAPACK_H
#define MERE_LINALG_LAPACK_H

#include "linalg/openblas.h"

#include <cblas.h>
#include <lapacke.h>

// Every routine that mere calls is listed here, so that none runs outside mere_enter_blas.
#define MERE_BLAS(routine, ...)                                                                    \
    MERE_WITHIN(mere_omp_settings, mere_enter_blas(), mere_leave_blas, (routine)(__VA_ARGS__))
#define cblas_daxpy(...) MERE_BLAS(cblas_daxpy, __VA_ARGS__)
#define cblas_ddot(...) MERE_BLAS(cblas_ddot, __VA_ARGS__)
#define cblas_dgemm(...) MERE_BLAS(cblas_dgemm, __VA_ARGS__)
#define cblas_dgemv(...) MERE_BLAS(cblas_dgemv, __VA_ARGS__)
#define cblas_dger(...) MERE_BLAS(cblas_dger, __VA_ARGS__)
#define cblas_dnrm2(...) MERE_BLAS(cblas_dnrm2, __VA_ARGS__)
#define cblas_dscal(...) MERE_BLAS(cblas_dscal, __VA_ARGS__)
#define cblas_dsymm(...) MERE_BLAS(cblas_dsymm, __VA_ARGS__)
#define cblas_dsyr2k(...) MERE_BLAS(cblas_dsyr2k, __VA_ARGS__)
#define cblas_dsyrk(...) MERE_BLAS(cblas_dsyrk, __VA_ARGS__)
#define cblas_dtrmm(...) MERE_BLAS(cblas_dtrmm, __VA_ARGS__)
#define cblas_dtrsm(...) MERE_BLAS(cblas_dtrsm, __VA_ARGS__)
#define cblas_dznrm2(...) MERE_BLAS(cblas_dznrm2, __VA_ARGS__)
#define cblas_saxpy(...) MERE_BLAS(cblas_saxpy, __VA_ARGS__)
#define cblas_scopy(...) MERE_BLAS(cblas_scopy, __VA_ARGS__)
#define cblas_sgemm(...) MERE_BLAS(cblas_sgemm, __VA_ARGS__)
#define cblas_sgemv(...) MERE_BLAS(cblas_sgemv, __VA_ARGS__)
#define cblas_ssyrk(...) MERE_BLAS(cblas_ssyrk, __VA_ARGS__)
#define cblas_strsv(...) MERE_BLAS(cblas_strsv, __VA_ARGS__)
#define LAPACKE_dbdsqr_work(...) MERE_BLAS(LAPACKE_dbdsqr_work, __VA_ARGS__)
#define LAPACKE_dgebrd_work(...) MERE_BLAS(LAPACKE_dgebrd_work, __VA_ARGS__)
#define LAPACKE_dgeev(...) MERE_BLAS(LAPACKE_dgeev, __VA_ARGS__)
#define LAPACKE_dgemqrt_work(...) MERE_BLAS(LAPACKE_dgemqrt_work, __VA_ARGS__)
#define LAPACKE_dgeqrt_work(...) MERE_BLAS(LAPACKE_dgeqrt_work, __VA_ARGS__)
#define LAPACKE_dhseqr_work(...) MERE_BLAS(LAPACKE_dhseqr_work, __VA_ARGS__)
#define LAPACKE_dlacpy_work(...) MERE_BLAS(LAPACKE_dlacpy_work, __VA_ARGS__)
#define LAPACKE_dlarfb_work(...) MERE_BLAS(LAPACKE_dlarfb_work, __VA_ARGS__)
#define LAPACKE_dlarfg_work(...) MERE_BLAS(LAPACKE_dlarfg_work, __VA_ARGS__)
#define LAPACKE_dlarft_work(...) MERE_BLAS(LAPACKE_dlarft_work, __VA_ARGS__)
#define LAPACKE_dlaset_work(...) MERE_BLAS(LAPACKE_dlaset_work, __VA_ARGS__)
#define LAPACKE_dormbr_work(...) MERE_BLAS(LAPACKE_dormbr_work, __VA_ARGS__)
#define LAPACKE_dormqr_work(...) MERE_BLAS(LAPACKE_dormqr_work, __VA_ARGS__)
#define LAPACKE_dpbtrf_work(...) MERE_BLAS(LAPACKE_dpbtrf_work, __VA_ARGS__)
#define LAPACKE_dposv_work(...) MERE_BLAS(LAPACKE_dposv_work, __VA_ARGS__)
#define LAPACKE_dpotrf_work(...) MERE_BLAS(LAPACKE_dpotrf_work, __VA_ARGS__)
#define LAPACKE_dpotrs_work(...) MERE_BLAS(LAPACKE_dpotrs_work, __VA_ARGS__)
#define LAPACKE_dptsv_work(...) MERE_BLAS(LAPACKE_dptsv_work, __VA_ARGS__)
#define LAPACKE_dsbev_work(...) MERE_BLAS(LAPACKE_dsbev_work, __VA_ARGS__)
#define LAPACKE_dsterf_work(...) MERE_BLAS(LAPACKE_dsterf_work, __VA_ARGS__)
#define LAPACKE_dsyevd_work(...) MERE_BLAS(LAPACKE_dsyevd_work, __VA_ARGS__)
#define LAPACKE_dsytrd_work(...) MERE_BLAS(LAPACKE_dsytrd_work, __VA_ARGS__)
#define LAPACKE_dtpmqrt_work(...) MERE_BLAS(LAPACKE_dtpmqrt_work, __VA_ARGS__)
#define LAPACKE_dtpqrt2_work(...) MERE_BLAS(LAPACKE_dtpqrt2_work, __VA_ARGS__)
#define LAPACKE_dtrtri_work(...) MERE_BLAS(LAPACKE_dtrtri_work, __VA_ARGS__)
#define LAPACKE_spotrf_work(...) MERE_BLAS(LAPACKE_spotrf_work, __VA_ARGS__)

// room for the blocked form of a Householder routine whose least workspace is `least`
static inline size_t mere_lapack_workspace(size_t least) {
    const size_t block = 64;
    return (least + block + 1) * block;
}

static inline mere_status mere_lapack_status(lapack_int info, const char *what) {
    return info == 0 ? MERE_OK : mere_fail(MERE_ENUMERIC, "%s failed (code %d)", what, (int)info);
}

#endif
