// The discrete Fourier transform of a real sequence of even length.
#ifndef MERE_DATASETS_FOURIER_H
#define MERE_DATASETS_FOURIER_H

#include <complex.h>
#include <stddef.h>

typedef struct mere_fourier mere_fourier;

// NULL when memory is short; release it with free(). Lengths with small prime factors are fastest.
mere_fourier *mere_fourier_new(size_t length);

// A spectrum has length / 2 + 1 entries. The inverse undoes the forward transform.
void mere_fourier_forward(mere_fourier *plan, const double *values, double complex *spectrum);
void mere_fourier_inverse(mere_fourier *plan, const double complex *spectrum, double *values);

#endif
