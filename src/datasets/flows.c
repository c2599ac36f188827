// Chaotic flows: each is its equations and its table.
#include "datasets/generator.h"

static void lorenz_slope(const void *options, const double *x, double *dx) {
    const mere_lorenz_options *p = options;
    dx[0] = p->sigma * (x[1] - x[0]);
    dx[1] = x[0] * (p->rho - x[2]) - x[1];
    dx[2] = x[0] * x[1] - p->beta * x[2];
}

static mere_spec *lorenz_start(void) {
    return mere_values(1, 3, ((const double[]){1, 1, 1}));
}

static const mere_option lorenz_options[] = {
    {MERE_DT_OPTION(lorenz, 0.03)},
    {MERE_START_OPTION(lorenz), .fallback_spec = lorenz_start},
    {MERE_DISCARD_OPTION(lorenz)},
    {MERE_PARAMETER(lorenz, sigma, 10, "in x' = sigma (y - x)")},
    {MERE_PARAMETER(lorenz, rho, 28, "in y' = x (rho - z) - y")},
    {MERE_PARAMETER(lorenz, beta, 8.0 / 3, "in z' = x y - beta z")},
    {0},
};
const mere_generator_ops mere_lorenz_ops = {
    MERE_GENERATOR(lorenz, .help = "the butterfly attractor of convection (Lorenz 1963)"),
    .columns = {"x", "y", "z"},
    .generate = mere_integrate_flow,
    .slope = lorenz_slope,
};

static void rossler_slope(const void *options, const double *x, double *dx) {
    const mere_rossler_options *p = options;
    dx[0] = -x[1] - x[2];
    dx[1] = x[0] + p->a * x[1];
    dx[2] = p->b + x[2] * (x[0] - p->c);
}

static mere_spec *rossler_start(void) {
    return mere_values(1, 3, ((const double[]){-0.1, 0, 0.02}));
}

static const mere_option rossler_options[] = {
    {MERE_DT_OPTION(rossler, 0.1)},
    {MERE_START_OPTION(rossler), .fallback_spec = rossler_start},
    {MERE_DISCARD_OPTION(rossler)},
    {MERE_PARAMETER(rossler, a, 0.2, "in y' = x + a y")},
    {MERE_PARAMETER(rossler, b, 0.2, "the constant in z' = b + z (x - c)")},
    {MERE_PARAMETER(rossler, c, 5.7, "the threshold in z' = b + z (x - c)")},
    {0},
};
const mere_generator_ops mere_rossler_ops = {
    MERE_GENERATOR(rossler, .help = "a spiral with one fold (Rossler 1976)"),
    .columns = {"x", "y", "z"},
    .generate = mere_integrate_flow,
    .slope = rossler_slope,
};

static void multiscroll_slope(const void *options, const double *x, double *dx) {
    const mere_multiscroll_options *p = options;
    dx[0] = p->a * (x[1] - x[0]);
    dx[1] = (p->c - p->a - x[2]) * x[0] + p->c * x[1];
    dx[2] = x[0] * x[1] - p->b * x[2];
}

static mere_spec *multiscroll_start(void) {
    return mere_values(1, 3, ((const double[]){-0.1, 0.5, -0.6}));
}

static const mere_option multiscroll_options[] = {
    {MERE_DT_OPTION(multiscroll, 0.01)},
    {MERE_START_OPTION(multiscroll), .fallback_spec = multiscroll_start},
    {MERE_DISCARD_OPTION(multiscroll)},
    {MERE_PARAMETER(multiscroll, a, 40, "in x' = a (y - x)")},
    {MERE_PARAMETER(multiscroll, b, 3, "in z' = x y - b z")},
    {MERE_PARAMETER(multiscroll, c, 28, "in y' = (c - a - z) x + c y")},
    {0},
};
const mere_generator_ops mere_multiscroll_ops = {
    MERE_GENERATOR(multiscroll, .help = "a two-winged attractor (Chen and Ueta 1999)"),
    .columns = {"x", "y", "z"},
    .generate = mere_integrate_flow,
    .slope = multiscroll_slope,
};

static void double_scroll_slope(const void *options, const double *x, double *dx) {
    const mere_double_scroll_options *p = options;
    const double across = x[0] - x[1];
    const double current = across / p->r2 + p->ir * sinh(p->beta * across);
    dx[0] = x[0] / p->r1 - current;
    dx[1] = current - x[2];
    dx[2] = x[1] - p->r4 * x[2];
}

static mere_spec *double_scroll_start(void) {
    return mere_values(1, 3, ((const double[]){0.37926545, 0.058339, -0.08167691}));
}

static const mere_option double_scroll_options[] = {
    {MERE_DT_OPTION(double_scroll, 0.25)},
    {MERE_START_OPTION(double_scroll), .fallback_spec = double_scroll_start},
    {MERE_DISCARD_OPTION(double_scroll)},
    {MERE_PARAMETER(double_scroll, r1, 1.2, "the negative resistance"), MERE_POSITIVE},
    {MERE_PARAMETER(double_scroll, r2, 3.44, "the resistance beside the diodes"), MERE_POSITIVE},
    {MERE_PARAMETER(double_scroll, r4, 0.193, "the inductor's resistance")},
    {MERE_PARAMETER(double_scroll, ir, 4.5e-5, "the diodes' current is ir sinh(beta (v1 - v2))")},
    {MERE_PARAMETER(double_scroll, beta, 11.6, "the steepness of the diodes")},
    {0},
};
const mere_generator_ops mere_double_scroll_ops = {
    MERE_GENERATOR(double_scroll, .help = "the two voltages and the current of a chaotic circuit"),
    .columns = {"v1", "v2", "i"},
    .generate = mere_integrate_flow,
    .slope = double_scroll_slope,
};

static void rabinovich_fabrikant_slope(const void *options, const double *x, double *dx) {
    const mere_rabinovich_fabrikant_options *p = options;
    dx[0] = x[1] * (x[2] - 1 + x[0] * x[0]) + p->gamma * x[0];
    dx[1] = x[0] * (3 * x[2] + 1 - x[0] * x[0]) + p->gamma * x[1];
    dx[2] = -2 * x[2] * (p->alpha + x[0] * x[1]);
}

static mere_spec *rabinovich_fabrikant_start(void) {
    return mere_values(1, 3, ((const double[]){-1, 0, 0.5}));
}

static const mere_option rabinovich_fabrikant_options[] = {
    {MERE_DT_OPTION(rabinovich_fabrikant, 0.05)},
    {MERE_START_OPTION(rabinovich_fabrikant), .fallback_spec = rabinovich_fabrikant_start},
    {MERE_DISCARD_OPTION(rabinovich_fabrikant)},
    {MERE_PARAMETER(rabinovich_fabrikant, alpha, 1.1, "the damping of z")},
    {MERE_PARAMETER(rabinovich_fabrikant, gamma, 0.87,
                    "the growth of x and y; from about 0.88 the orbit escapes")},
    {0},
};
const mere_generator_ops mere_rabinovich_fabrikant_ops = {
    MERE_GENERATOR(rabinovich_fabrikant,
                   .help = "waves out of equilibrium (Rabinovich and Fabrikant 1979)"),
    .columns = {"x", "y", "z"},
    .generate = mere_integrate_flow,
    .slope = rabinovich_fabrikant_slope,
};

static void lorenz96_slope(const void *options, const double *x, double *dx) {
    const mere_lorenz96_options *p = options;
    const size_t last = p->variables - 1;
    const double forcing = p->forcing;
    dx[0] = (x[1] - x[last - 1]) * x[last] - x[0] + forcing;
    dx[1] = (x[2] - x[last]) * x[0] - x[1] + forcing;
    for (size_t i = 2; i < last; i++) {
        dx[i] = (x[i + 1] - x[i - 2]) * x[i - 1] - x[i] + forcing;
    }
    dx[last] = (x[0] - x[last - 2]) * x[last - 1] - x[last] + forcing;
}

static mere_status generate_lorenz96(mere_generation *job) {
    const mere_lorenz96_options *given = job->spec->options;
    for (size_t i = 0; !given->start && i < job->cols; i++) {
        job->values[i] = given->forcing + (i == 0 ? 0.01 : 0);
    }
    return mere_integrate_flow(job);
}

static const mere_option lorenz96_options[] = {
    {MERE_DT_OPTION(lorenz96, 0.01)},
    {MERE_OPTION(lorenz96, start, MERE_WEIGHTS), .optional = true,
     .help = "the first state; if absent, the forcing everywhere and 0.01 more in x1"},
    {MERE_DISCARD_OPTION(lorenz96)},
    {MERE_OPTION(lorenz96, variables, MERE_COUNT), .fallback = 36, .min = 4, .max = MERE_MOST_WIDTH,
     .help = "the number of places on the circle"},
    {MERE_PARAMETER(lorenz96, forcing, 8, "the constant added to each derivative")},
    {0},
};
const mere_generator_ops mere_lorenz96_ops = {
    MERE_GENERATOR(lorenz96, .help = "weather on a circle of latitude (Lorenz 1996)"),
    .counted_by = "variables",
    .generate = generate_lorenz96,
    .slope = lorenz96_slope,
};
