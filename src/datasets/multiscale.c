// Lorenz's (1996) weather on a circle with faster, smaller rings beneath it (Thornes, Dueben and
// Palmer 2017). Only the slow ring is observed, as in Chattopadhyay, Hassanzadeh and Subramanian
// (2020).
#include "datasets/generator.h"

// One ring: dx[i] = advection x[i - way] (x[i + way] - x[i - 2 way]) - damping x[i].
static void advect(size_t size, int way, double advection, double damping, const double *x,
                   double *dx) {
    for (size_t i = 0; i < size; i++) {
        const size_t below = (i ? i : size) - 1;
        const size_t above = i + 1 < size ? i + 1 : 0;
        const double flux = way > 0 ? x[below] * (x[above] - x[(below ? below : size) - 1])
                                    : x[above] * (x[below] - x[above + 1 < size ? above + 1 : 0]);
        dx[i] = advection * flux - damping * x[i];
    }
}

// Each of `size` variables drives `each` of the ring that follows them, and they hold it back.
static void couple(size_t size, size_t each, double strength, const double *x, double *dx) {
    for (size_t k = 0, fast = size; k < size; k++) {
        for (size_t j = 0; j < each; j++, fast++) {
            dx[k] -= strength * x[fast];
            dx[fast] += strength * x[k];
        }
    }
}

static void slope(const void *options, const double *x, double *dx) {
    const mere_multiscale_lorenz96_options *p = options;
    const size_t slow = p->variables;
    const size_t fast = slow * p->fast;
    advect(slow, 1, 1, 1, x, dx);
    advect(fast, -1, p->c * p->b, p->c, x + slow, dx + slow);
    advect(fast * p->fastest, 1, p->e * p->d, p->g * p->e, x + slow + fast, dx + slow + fast);
    for (size_t k = 0; k < slow; k++) {
        dx[k] += p->forcing;
    }
    couple(slow, p->fast, p->h * p->c / p->b, x, dx);
    couple(fast, p->fastest, p->h * p->e / p->d, x + slow, dx + slow);
}

static mere_status generate(mere_generation *job) {
    const mere_multiscale_lorenz96_options *p = job->spec->options;
    const size_t size = p->variables * (1 + p->fast * (1 + p->fastest));
    MERE_TRY(mere_require_memory((double)size * sizeof(double), "the fast variables"));
    double *x = mere_alloc(size, sizeof *x);
    if (!x) {
        return MERE_ENOMEM;
    }
    for (size_t i = 0; i < size; i++) {
        x[i] = i < job->cols ? job->values[i] : mere_random_between(&job->random, -0.1, 0.1);
    }
    const mere_status status = mere_integrate_observed(job, size, x);
    free(x);
    return status;
}

static mere_spec *usual_start(void) {
    return mere_uniform(5);
}

static const mere_option multiscale_lorenz96_options[] = {
    {MERE_DT_OPTION(multiscale_lorenz96, 0.005)},
    {MERE_START_OPTION(multiscale_lorenz96), .fallback_spec = usual_start},
    {MERE_DISCARD_OPTION(multiscale_lorenz96)},
    {MERE_OPTION(multiscale_lorenz96, variables, MERE_COUNT), .fallback = 8, .min = 4, .max = 1e6,
     .help = "the number of slow variables X, which are the columns"},
    {MERE_OPTION(multiscale_lorenz96, fast, MERE_COUNT), .fallback = 8, .min = 1, .max = 1000,
     .help = "the fast variables Y for each X"},
    {MERE_OPTION(multiscale_lorenz96, fastest, MERE_COUNT), .fallback = 8, .min = 0, .max = 1000,
     .help = "the fastest variables Z for each Y; 0 for two scales"},
    {MERE_PARAMETER(multiscale_lorenz96, forcing, 20, "the constant added to each X'")},
    {MERE_PARAMETER(multiscale_lorenz96, h, 1, "the coupling between the scales")},
    {MERE_PARAMETER(multiscale_lorenz96, b, 10, "how much smaller Y is than X"), MERE_POSITIVE},
    {MERE_PARAMETER(multiscale_lorenz96, c, 10, "how much faster Y is")},
    {MERE_PARAMETER(multiscale_lorenz96, d, 10, "the same as b, for Z"), MERE_POSITIVE},
    {MERE_PARAMETER(multiscale_lorenz96, e, 10, "the same as c, for Z")},
    {MERE_PARAMETER(multiscale_lorenz96, g, 10, "the damping of Z, over e")},
    {0},
};
const mere_generator_ops mere_multiscale_lorenz96_ops = {
    MERE_GENERATOR(multiscale_lorenz96, .help = "the slow variables of weather on three scales"),
    .counted_by = "variables",
    .generate = generate,
    .slope = slope,
};
