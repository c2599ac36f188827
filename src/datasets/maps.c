// Series in discrete time that need no input.
#include "datasets/generator.h"

static mere_status generate_henon(mere_generation *job) {
    const mere_henon_options *given = job->spec->options;
    double x = job->values[0];
    double y = job->values[1];
    for (size_t t = 1; t < job->rows; t++) {
        const double next = 1 - given->a * (x * x) + y;
        job->values[2 * t + 1] = y = given->b * x;
        job->values[2 * t] = x = next;
    }
    return MERE_OK;
}

static mere_spec *origin(void) {
    return mere_constant(0);
}

static const mere_option henon_options[] = {
    {MERE_START_OPTION(henon), .fallback_spec = origin},
    {MERE_DISCARD_OPTION(henon)},
    {MERE_PARAMETER(henon, a, 1.4, "the next x is 1 - a x^2 + y")},
    {MERE_PARAMETER(henon, b, 0.3, "the next y is b x")},
    {0},
};
const mere_generator_ops mere_henon_ops = {
    MERE_GENERATOR(henon, .help = "a chaotic map of the plane (Henon 1976)"),
    .columns = {"x", "y"},
    .generate = generate_henon,
};

static mere_status generate_logistic(mere_generation *job) {
    const double r = ((const mere_logistic_options *)job->spec->options)->r;
    double x = job->values[0];
    for (size_t t = 1; t < job->rows; t++) {
        job->values[t] = x = r * x * (1 - x);
    }
    return MERE_OK;
}

static mere_spec *half(void) {
    return mere_constant(0.5);
}

static const mere_option logistic_options[] = {
    {MERE_START_OPTION(logistic), .fallback_spec = half, MERE_SHARE, .above_min = true},
    {MERE_DISCARD_OPTION(logistic)},
    {MERE_PARAMETER(logistic, r, 3.9, "the next x is r x (1 - x)"), .min = 0, .max = 4,
     .above_min = true},
    {0},
};
const mere_generator_ops mere_logistic_ops = {
    MERE_GENERATOR(logistic, .help = "the logistic map of a population (May 1976)"),
    .columns = {"x"},
    .generate = generate_logistic,
};

static const double usual_frequencies[] = {0.2, 0.311, 0.42, 0.51, 0.63, 0.74, 0.85, 0.97};

// sin(w (t + k)) comes from one sine and cosine for each block, and a table for k.
static void add_wave(double frequency, size_t rows, double *values) {
    enum { MOST = 256 };
    const size_t block = mere_min(MOST, (size_t)sqrt((double)rows));
    double sines[MOST];
    double cosines[MOST];
    for (size_t k = 0; k < block; k++) {
        sines[k] = sin(frequency * (double)k);
        cosines[k] = cos(frequency * (double)k);
    }
    for (size_t t = 0; t < rows; t += block) {
        const double sine = sin(frequency * (double)t);
        const double cosine = cos(frequency * (double)t);
        const size_t length = mere_min(block, rows - t);
        for (size_t k = 0; k < length; k++) {
            values[t + k] += sine * cosines[k] + cosine * sines[k];
        }
    }
}

static void normalise(size_t rows, double *values) {
    double low = values[0];
    double high = values[0];
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t t = 0; t < rows; t++) {
        low = values[t] < low ? values[t] : low;
        high = values[t] > high ? values[t] : high;
    }
    for (size_t t = 0; high > low && t < rows; t++) {
        values[t] = 2 * (values[t] - low) / (high - low) - 1;
    }
}

static mere_status generate_mso(mere_generation *job) {
    const mere_mso_options *given = job->spec->options;
    const mere_matrix *listed = mere_spec_held(job->spec, "frequencies");
    const bool counted = listed && !mere_spec_has(job->spec, "waves");
    const size_t waves = counted ? listed->rows * listed->cols : given->waves;
    mere_matrix *drawn = NULL;
    if (given->frequencies) {
        MERE_TRY(
            mere_draw_list(given->frequencies, waves, &(mere_drawing){job->random, NULL}, &drawn));
    }
    for (size_t w = 0; w < waves; w++) {
        add_wave(drawn ? drawn->values[w] : usual_frequencies[w], job->rows, job->values);
    }
    mere_matrix_free(drawn);
    if (given->normalise) {
        normalise(job->rows, job->values);
    }
    return MERE_OK;
}

static mere_status check_mso(const mere_spec *spec) {
    const mere_mso_options *given = spec->options;
    return given->frequencies || given->waves <= MERE_LENGTH(usual_frequencies)
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "mso: more than %zu \"waves\" need \"frequencies\"",
                           MERE_LENGTH(usual_frequencies));
}

static const mere_option mso_options[] = {
    {MERE_OPTION(mso, waves, MERE_COUNT), .fallback = 2, .min = 1, .max = 10000,
     .help = "the number of sines: 2 for MSO2, 8 for MSO8"},
    {MERE_OPTION(mso, frequencies, MERE_WEIGHTS), .optional = true,
     .help = "in radians a step; 0.2, 0.311, 0.42, 0.51, 0.63, 0.74, 0.85, 0.97 if absent"},
    {MERE_OPTION(mso, normalise, MERE_FLAG), .fallback = true,
     .help = "map the series onto -1 to 1"},
    {0},
};
const mere_generator_ops mere_mso_ops = {
    MERE_GENERATOR(mso, .check = check_mso,
                   .help = "multiple superimposed oscillators (Jaeger 2004)"),
    .columns = {"x"},
    .generate = generate_mso,
};
