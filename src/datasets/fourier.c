// Even and odd samples are packed into one complex sequence, for Stockham's mixed-radix transform.
#include "datasets/fourier.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

struct mere_fourier {
    size_t half;
    double complex *data, *spare;  // `half` each
    double complex roots[];        // exp(-2 pi i k / length), for k below the length
};

// C's own product takes care over infinities, at several times the cost.
static inline double complex times(double complex a, double complex b) {
    return __builtin_complex(creal(a) * creal(b) - cimag(a) * cimag(b),
                             creal(a) * cimag(b) + cimag(a) * creal(b));
}

mere_fourier *mere_fourier_new(size_t length) {
    mere_fourier *plan = mere_alloc(1, sizeof *plan + 2 * length * sizeof *plan->roots);
    if (plan) {
        plan->half = length / 2;
        plan->data = plan->roots + length;
        plan->spare = plan->data + plan->half;
        for (size_t k = 0; k < length; k++) {
            plan->roots[k] = cexp(-2 * M_PI * I * (double)k / (double)length);
        }
    }
    return plan;
}

// Splits each of `stride` interleaved transforms into two of `part` points.
static void halve(const mere_fourier *plan, size_t part, size_t stride) {
    for (size_t p = 0; p < part; p++) {
        const double complex root = plan->roots[2 * p * stride];
        const double complex *restrict in = plan->data + stride * p;
        double complex *restrict out = plan->spare + stride * 2 * p;
        for (size_t q = 0; q < stride; q++) {
            out[q] = in[q] + in[q + stride * part];
            out[q + stride] = times(in[q] - in[q + stride * part], root);
        }
    }
}

static void split(const mere_fourier *plan, size_t radix, size_t part, size_t stride) {
    const size_t span = stride * part;
    for (size_t k = 0; k < radix; k++) {
        for (size_t at = 0; at < span; at++) {
            double complex sum = 0;
            for (size_t j = 0; j < radix; j++) {
                sum += times(plan->data[at + span * j], plan->roots[2 * span * (j * k % radix)]);
            }
            const size_t p = at / stride;
            plan->spare[at % stride + stride * (radix * p + k)] =
                times(sum, plan->roots[2 * p * k * stride]);
        }
    }
}

static void transform(mere_fourier *plan) {
    for (size_t stride = 1, radix = 2; stride < plan->half; stride *= radix) {
        const size_t left = plan->half / stride;
        while (left % radix) {
            radix++;
        }
        if (radix == 2) {
            halve(plan, left / 2, stride);
        } else {
            split(plan, radix, left / radix, stride);
        }
        double complex *result = plan->spare;
        plan->spare = plan->data;
        plan->data = result;
    }
}

// The step between the packed transform and the real one, which is the same in both directions.
static double complex untangle(double complex here, double complex mirror, double complex root) {
    const double complex odd = times(here - conj(mirror), root);
    return 0.5 * (here + conj(mirror) + __builtin_complex(cimag(odd), -creal(odd)));
}

void mere_fourier_forward(mere_fourier *plan, const double *values, double complex *spectrum) {
    const size_t half = plan->half;
    memcpy(plan->data, values, half * sizeof *plan->data);
    transform(plan);
    spectrum[0] = creal(plan->data[0]) + cimag(plan->data[0]);
    spectrum[half] = creal(plan->data[0]) - cimag(plan->data[0]);
    for (size_t k = 1; k < half; k++) {
        spectrum[k] = untangle(plan->data[k], plan->data[half - k], plan->roots[k]);
    }
}

void mere_fourier_inverse(mere_fourier *plan, const double complex *spectrum, double *values) {
    const size_t half = plan->half;
    for (size_t k = 0; k < half; k++) {
        plan->data[k] = untangle(conj(spectrum[k]), conj(spectrum[half - k]), plan->roots[k]);
    }
    transform(plan);
    const double scale = 1 / (double)half;
    for (size_t k = 0; k < half; k++) {
        values[2 * k] = scale * creal(plan->data[k]);
        values[2 * k + 1] = -scale * cimag(plan->data[k]);
    }
}
