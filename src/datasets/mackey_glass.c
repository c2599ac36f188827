// dx/dt = a x(t - tau) / (1 + x(t - tau)^exponent) - b x (Mackey and Glass 1977).
//
// Runge-Kutta steps divide the delay evenly, whatever `dt` is, so the solution's kinks fall between
// steps. Rows, and the delayed values at the middle of a step, come from cubic interpolation.
#include "datasets/generator.h"

// the delayed term during one step
typedef struct {
    double start, middle, end;
} forcing;

// x and its slopes, in units of the step, at both ends of a step
typedef struct {
    double from, to, first_slope, last_slope;
} arc;

static double production(const mere_mackey_glass_options *p, double x) {
    const double square = x * x;
    const double eighth = (square * square) * (square * square);
    return p->a * x / (1 + (p->exponent == 10 ? eighth * square : pow(fabs(x), p->exponent)));
}

static double point_on(arc path, double s) {
    const double rise = path.to - path.from;
    const double bend = (1 - s) * (path.first_slope - rise) - s * (path.last_slope - rise);
    return path.from + s * (rise + (1 - s) * bend);
}

static arc take_step(double x, forcing f, double b, double h) {
    const double k1 = h * (f.start - b * x);
    const double k2 = h * (f.middle - b * (x + k1 / 2));
    const double k3 = h * (f.middle - b * (x + k2 / 2));
    const double k4 = h * (f.end - b * (x + k3));
    const double next = x + (k1 + k4 + 2 * (k2 + k3)) * (1.0 / 6);
    return (arc){x, next, k1, h * (f.end - b * next)};
}

// `past` is a ring that holds the forcing of the next `steps` steps, which span the delay.
static mere_status solve(mere_generation *job, forcing *past, size_t steps) {
    const mere_mackey_glass_options *p = job->spec->options;
    const double h = p->tau / (double)steps;
    const double steps_a_row = p->dt / h;
    double x = job->values[0];
    double produced = production(p, x);
    for (size_t row = 1, taken = 0, slot = 0; row < job->rows; taken++) {
        const arc path = take_step(x, past[slot], p->b, h);
        x = path.to;
        past[slot] = (forcing){produced, production(p, point_on(path, 0.5)), production(p, x)};
        produced = past[slot].end;
        slot = slot + 1 < steps ? slot + 1 : 0;
        for (; row < job->rows && (double)row * steps_a_row <= (double)(taken + 1); row++) {
            job->values[row] = point_on(path, (double)row * steps_a_row - (double)taken);
            MERE_TRY(mere_generation_report(job, row));
        }
    }
    return MERE_OK;
}

static mere_status generate_mackey_glass(mere_generation *job) {
    const mere_mackey_glass_options *p = job->spec->options;
    const double pieces = ceil(p->tau);
    // a quarter of a time unit at the defaults, and less where x changes faster
    const double rate = fmax(fmax(p->a, p->b) * fmax(p->exponent, 10) * 2, 4);
    const double steps_a_piece = ceil(rate * p->tau / pieces);
    if (p->dt * steps_a_piece * pieces / p->tau > MERE_MOST_SUBSTEPS) {
        return mere_fail(MERE_EINVAL, "the series changes too fast for a \"dt\" of %g", p->dt);
    }
    MERE_TRY(mere_require_memory(pieces * steps_a_piece * sizeof(forcing), "the delay"));
    const size_t steps = (size_t)(pieces * steps_a_piece);
    forcing *past = mere_alloc(steps, sizeof *past);
    double *history = mere_alloc((size_t)pieces, sizeof *history);
    mere_status status = past && history
                             ? mere_generation_draw(job, "history", (size_t)pieces, history)
                             : MERE_ENOMEM;
    if (status == MERE_OK) {
        for (size_t k = 0; k < steps; k++) {
            const double level = production(p, history[k / (size_t)steps_a_piece]);
            past[k] = (forcing){level, level, level};
        }
        status = solve(job, past, steps);
    }
    free(history);
    free(past);
    return status;
}

static mere_spec *usual_start(void) {
    return mere_constant(1.2);
}

static mere_spec *usual_history(void) {
    return mere_uniform(.low = 1.1, .high = 1.3);
}

static const mere_option mackey_glass_options[] = {
    {MERE_DT_OPTION(mackey_glass, 1)},
    {MERE_START_OPTION(mackey_glass), .fallback_spec = usual_start},
    {MERE_DISCARD_OPTION(mackey_glass)},
    {MERE_PARAMETER(mackey_glass, tau, 17, "the delay; chaos begins near 16.8"), MERE_POSITIVE},
    {MERE_PARAMETER(mackey_glass, a, 0.2, "the rate of production"), MERE_NOT_NEGATIVE},
    {MERE_PARAMETER(mackey_glass, b, 0.1, "the rate of decay"), MERE_NOT_NEGATIVE},
    {MERE_PARAMETER(mackey_glass, exponent, 10, "how sharply production falls"), MERE_POSITIVE},
    {MERE_OPTION(mackey_glass, history, MERE_WEIGHTS), .fallback_spec = usual_history,
     .help = "x before the start: ceil(tau) levels, oldest first"},
    {0},
};
const mere_generator_ops mere_mackey_glass_ops = {
    MERE_GENERATOR(mackey_glass, .help = "a chaotic delay equation (Mackey and Glass 1977)"),
    .columns = {"x"},
    .generate = generate_mackey_glass,
};
