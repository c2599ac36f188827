// The spectral radius: the largest modulus among a square matrix's eigenvalues.
#ifndef MERE_LINALG_SPECTRAL_H
#define MERE_LINALG_SPECTRAL_H

#include "linalg/matrix.h"

// Right to one part in a million, or MERE_ENUMERIC. The number of threads changes no bit of it.
mere_status mere_matrix_radius(const mere_matrix *matrix, const mere_progress *progress,
                               double *radius);

#endif
