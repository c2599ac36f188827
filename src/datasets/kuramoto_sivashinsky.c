// y_t = -y y_x - y_xx - y_xxxx on a periodic line (Kuramoto 1978; Sivashinsky 1977), solved in
// Fourier space by exponential time differencing of fourth order (Kassam and Trefethen 2005).
#include "datasets/fourier.h"
#include "datasets/generator.h"

static const double longest_step = 0.25;

typedef struct {
    double wavenumber;
    double decay;  // over half a step
    double q, f1, f2, f3;
} mode;

typedef struct {
    size_t points, modes;
    mode *table;
    mere_fourier *fourier;
    double *field;
    double complex *v, *a, *stage, *gv, *ga, *gb, *gc;
} solver;

// The formulas cancel badly near 0, so they are averaged over a circle about the point.
static mode mode_of(double wavenumber, double h) {
    enum { ARC_POINTS = 16 };
    const double square = wavenumber * wavenumber;
    const double growth = h * (square - square * square);
    const int points = fabs(growth) < 0.5 ? ARC_POINTS : 1;
    const double share = h / points;
    mode m = {.wavenumber = wavenumber, .decay = exp(growth / 2)};
    for (int j = 0; j < points; j++) {
        const double complex w = growth + (points > 1 ? cexp(I * M_PI * (j + 0.5) / points) : 0);
        const double complex root = cexp(w / 2);
        const double complex e = root * root;
        const double complex over_cube = share / (w * w * w);
        m.q += creal((root - 1) * w * w * over_cube);
        m.f1 += creal((e * (4 - 3 * w + w * w) - 4 - w) * over_cube);
        m.f2 += creal((e * (w - 2) + 2 + w) * over_cube);
        m.f3 += creal((e * (4 - w) - 4 - 3 * w - w * w) * over_cube);
    }
    return m;
}

// The spectrum of -y y_x.
static void advection(const solver *s, const double complex *spectrum, double complex *g) {
    mere_fourier_inverse(s->fourier, spectrum, s->field);
    for (size_t j = 0; j < s->points; j++) {
        s->field[j] *= s->field[j];
    }
    mere_fourier_forward(s->fourier, s->field, g);
    for (size_t k = 0; k < s->modes; k++) {
        g[k] = 0.5 * s->table[k].wavenumber * __builtin_complex(cimag(g[k]), -creal(g[k]));
    }
}

static void take_step(const solver *s) {
    const mode *m = s->table;
    advection(s, s->v, s->gv);
    for (size_t k = 0; k < s->modes; k++) {
        s->a[k] = m[k].decay * s->v[k] + m[k].q * s->gv[k];
    }
    advection(s, s->a, s->ga);
    for (size_t k = 0; k < s->modes; k++) {
        s->stage[k] = m[k].decay * s->v[k] + m[k].q * s->ga[k];
    }
    advection(s, s->stage, s->gb);
    for (size_t k = 0; k < s->modes; k++) {
        s->stage[k] = m[k].decay * s->a[k] + m[k].q * (2 * s->gb[k] - s->gv[k]);
    }
    advection(s, s->stage, s->gc);
    for (size_t k = 0; k < s->modes; k++) {
        s->v[k] = m[k].decay * m[k].decay * s->v[k] + m[k].f1 * s->gv[k] +
                  2 * m[k].f2 * (s->ga[k] + s->gb[k]) + m[k].f3 * s->gc[k];
    }
}

static mere_status solve(const solver *s, mere_generation *job, size_t substeps) {
    const mere_kuramoto_sivashinsky_options *given = job->spec->options;
    for (size_t j = 0; !given->start && j < s->points; j++) {
        const double angle = 2 * M_PI * (double)(j + 1) / (double)s->points;
        job->values[j] = cos(angle) * (1 + sin(angle));
    }
    for (size_t k = 0; k < s->modes; k++) {
        // the grid cannot hold the derivative of its fastest wave
        const double wavenumber = k + 1 < s->modes ? 2 * M_PI * (double)k / given->length : 0;
        s->table[k] = mode_of(wavenumber, given->dt / (double)substeps);
    }
    mere_fourier_forward(s->fourier, job->values, s->v);
    for (size_t t = 1; t < job->rows && isfinite(job->values[(t - 1) * s->points]); t++) {
        for (size_t k = 0; k < substeps; k++) {
            take_step(s);
        }
        mere_fourier_inverse(s->fourier, s->v, job->values + t * s->points);
        MERE_TRY(mere_generation_report(job, t));
    }
    return MERE_OK;
}

static mere_status generate_kuramoto_sivashinsky(mere_generation *job) {
    const mere_kuramoto_sivashinsky_options *given = job->spec->options;
    const size_t modes = given->points / 2 + 1;
    double complex *spectra = mere_alloc(modes, 7 * sizeof *spectra);
    solver s = {.points = given->points,
                .modes = modes,
                .table = mere_alloc(modes, sizeof *s.table),
                .fourier = mere_fourier_new(given->points),
                .field = mere_alloc(given->points, sizeof *s.field)};
    mere_status status = MERE_ENOMEM;
    if (spectra && s.table && s.fourier && s.field) {
        double complex **parts[] = {&s.v, &s.a, &s.stage, &s.gv, &s.ga, &s.gb, &s.gc};
        for (size_t i = 0; i < MERE_LENGTH(parts); i++) {
            *parts[i] = spectra + i * modes;
        }
        status = solve(&s, job, (size_t)ceil(given->dt / longest_step));
    }
    free(s.field);
    free(s.fourier);
    free(s.table);
    free(spectra);
    return status;
}

static mere_status check_grid(const mere_spec *spec) {
    const mere_kuramoto_sivashinsky_options *given = spec->options;
    // waves longer than 2 pi grow, and the grid must also hold the shorter ones that damp them
    if (given->points % 2 || (double)given->points * M_PI / given->length < 1.5) {
        return mere_fail(MERE_EINVAL,
                         "kuramoto_sivashinsky: \"points\" must be even and at least %.0f for a "
                         "\"length\" of %g, not %zu",
                         ceil(1.5 * given->length / M_PI), given->length, given->points);
    }
    return MERE_OK;
}

static const mere_option kuramoto_sivashinsky_options[] = {
    {MERE_PARAMETER(kuramoto_sivashinsky, dt, 0.25, "the time between rows"), .min = 0, .max = 1000,
     .above_min = true},
    {MERE_OPTION(kuramoto_sivashinsky, start, MERE_WEIGHTS), .optional = true,
     .help = "the first state; one period of cos(q) (1 + sin(q)) if absent"},
    {MERE_DISCARD_OPTION(kuramoto_sivashinsky)},
    {MERE_OPTION(kuramoto_sivashinsky, points, MERE_COUNT), .fallback = 128, .min = 4,
     .max = 1 << 16, .help = "the size of the grid, an even number"},
    {MERE_PARAMETER(kuramoto_sivashinsky, length, 32 * M_PI, "the length of the line"), .min = 1,
     .max = INFINITY},
    {0},
};
const mere_generator_ops mere_kuramoto_sivashinsky_ops = {
    MERE_GENERATOR(kuramoto_sivashinsky, .check = check_grid,
                   .help = "a flame front, chaotic in space and time"),
    .counted_by = "points",
    .generate = generate_kuramoto_sivashinsky,
};
