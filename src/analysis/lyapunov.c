// Benettin's method (Benettin, Galgani, Giorgilli and Strelcyn 1980): some directions are carried
// along an orbit and made orthonormal again at each step, and their mean growth is the spectrum.
//
// A direction is carried as the difference to a nearby state, which the model itself steps. So this
// serves every smooth layer, also those without derivatives: polynomials, fields and the user's.
#include "base/random.h"
#include "evaluate/closed_loop.h"
#include "kernels/transfer.h"
#include "model/advance.h"
#include "model/parts.h"
#include "model/request.h"

#include <string.h>

// The first block only lets the directions settle, and the rest give the standard errors.
enum { BLOCKS = 11, USUAL_STEPS = 50000, FEWEST_STEPS = 2000 };

static const double separation = 1e-7;    // of the nearby states, over the largest value in one
static const double least_growth = 1e-6;  // in a step; less cannot be told from rounding
static const double usual_work = 3e10;    // multiply-adds

typedef struct {
    mere_model *model;  // in double precision
    mere_series series;
    bool driven;
    size_t size, count;
    mere_state *state, *nearby;
    double *row;         // the inputs, then the outputs
    double *before;      // the state before the latest step
    double *directions;  // count x size
    bool *live;          // the reals of the state that are variables, and not padding
    double *logs;        // BLOCKS x count: the sums of the logarithms of growth
    mere_random random;
} orbit;

static double *reals_of(const mere_state *state) {
    return (double *)state->memory.state;
}

static mere_status check_smooth(const mere_spec *spec) {
    if (strcmp(spec->kind->name, "spiking") == 0 || strcmp(spec->kind->name, "automaton") == 0) {
        return mere_fail(MERE_EINVAL, "the %s layer is not smooth, so it has no Lyapunov exponents",
                         spec->kind->name);
    }
    if (spec->kind->family == MERE_FAMILY_LAYER &&
        ((const mere_layer_ops *)spec->kind)->takes_gaps) {
        return mere_fail(MERE_EINVAL,
                         "this forecaster is not a network, since none did better, so "
                         "it has no Lyapunov exponents: fit one with a number of neurons");
    }
    for (const mere_option *o = spec->kind->options; o && o->name; o++) {
        const mere_spec *child = NULL;
        for (size_t i = 0; (child = mere_option_child(spec, o, i)); i++) {
            MERE_TRY(check_smooth(child));
        }
    }
    return MERE_OK;
}

// Takes a row of the data, or past its end the state's own last output.
static mere_status advance(const orbit *o, mere_state *state, size_t row) {
    const mere_model *model = o->model;
    if (o->driven) {
        return mere_advance_row(model, &state->memory, &o->series, row);
    }
    const size_t last = mere_min(row, o->series.rows - 1);
    memcpy(o->row, o->series.inputs + last * model->inputs, model->inputs * sizeof *o->row);
    if (row > last) {
        const mere_view own = mere_model_state(&state->memory, model->last_output, model->outputs);
        mere_transfer_for(model->target)->store(o->row, &own, 0, model->output_scaling);
    }
    return mere_step(model, state, o->row, o->row + model->inputs);
}

static bool mark_neurons(mere_layer *layer, size_t depth, void *live) {
    (void)depth;
    memset((bool *)live + layer->at.state, true, layer->neurons);
    return true;
}

// Leaves no more directions than there are variables.
static mere_status warm_up(orbit *o, size_t rows) {
    const double *now = reals_of(o->state);
    for (size_t row = 0; row < rows; row++) {
        memcpy(o->before, now, o->size * sizeof *now);
        MERE_TRY(advance(o, o->state, row));
        for (size_t i = 0; i < o->size; i++) {
            o->live[i] |= now[i] != o->before[i];
        }
    }
    mere_model_walk(o->model, mark_neurons, o->live);
    // these only repeat what the layers took or gave
    memset(o->live + o->model->known_input.state, false, o->model->inputs);
    memset(o->live + o->model->last_output.state, !o->driven || o->model->feedback,
           o->model->outputs);
    size_t variables = 0;
    for (size_t i = 0; i < o->size; i++) {
        variables += o->live[i];
    }
    o->count = mere_min(o->count, variables);
    return variables ? MERE_OK
                     : mere_fail(MERE_EINVAL, "the model remembers nothing from step to step, so "
                                              "only its closed loop has exponents");
}

static double dot(size_t size, const double *a, const double *b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

// Modified Gram-Schmidt. It gives the length that was left of the direction.
static double orthonormalise(const orbit *o, size_t index) {
    double *restrict own = o->directions + index * o->size;
    for (const double *other = o->directions; other < own; other += o->size) {
        const double along = dot(o->size, own, other);
#pragma omp simd
        for (size_t i = 0; i < o->size; i++) {
            own[i] -= along * other[i];
        }
    }
    const double length = sqrt(dot(o->size, own, own));
    for (size_t i = 0; length > 0 && i < o->size; i++) {
        own[i] *= 1 / length;
    }
    return length;
}

static void draw_direction(orbit *o, size_t index) {
    for (size_t i = 0; i < o->size; i++) {
        o->directions[index * o->size + i] =
            o->live[i] ? mere_random_between(&o->random, -1, 1) : 0;
    }
    orthonormalise(o, index);
}

static mere_status carry_directions(orbit *o, size_t row, double *logs) {
    const double *now = reals_of(o->state);
    const uint64_t clock = o->state->memory.clock[0];
    double largest = 0;
    for (size_t i = 0; i < o->size; i++) {
        o->before[i] = now[i];
        largest = fabs(now[i]) > largest ? fabs(now[i]) : largest;
    }
    const double apart = separation * fmax(largest, 1e-3);
    MERE_TRY(advance(o, o->state, row));
    double *nearby = reals_of(o->nearby);
    for (size_t k = 0; k < o->count; k++) {
        double *direction = o->directions + k * o->size;
        for (size_t i = 0; i < o->size; i++) {
            nearby[i] = o->before[i] + apart * direction[i];
        }
        o->nearby->memory.clock[0] = clock;
        MERE_TRY(advance(o, o->nearby, row));
        for (size_t i = 0; i < o->size; i++) {
            direction[i] = nearby[i] - now[i];
        }
        memset(direction + o->model->known_input.state, 0, o->model->inputs * sizeof *direction);
        const double growth = orthonormalise(o, k) / apart;
        if (!isfinite(growth)) {
            return mere_fail(MERE_ENUMERIC, "the model diverged at step %zu", row);
        }
        logs[k] += log(fmax(growth, least_growth * least_growth));
        if (growth < least_growth) {
            draw_direction(o, k);
        }
    }
    return MERE_OK;
}

static double kaplan_yorke(const double *exponents, size_t count) {
    double sum = 0;
    for (size_t k = 0; k < count; sum += exponents[k++]) {
        if (sum + exponents[k] < 0) {
            return (double)k - sum / exponents[k];
        }
    }
    return NAN;
}

static void summarise(const orbit *o, size_t each, double dt, mere_lyapunov_report *report) {
    const double blocks = BLOCKS - 1;
    *report = (mere_lyapunov_report){o->driven, o->count, .steps = (BLOCKS - 1) * each};
    for (size_t k = 0; k < o->count; k++) {
        double mean = 0;
        double squares = 0;
        for (size_t b = 1; b < BLOCKS; b++) {
            mean += o->logs[b * o->count + k] / (double)each / blocks;
        }
        for (size_t b = 1; b < BLOCKS; b++) {
            squares += pow(o->logs[b * o->count + k] / (double)each - mean, 2);
        }
        // equal exponents may come in either order
        const double exponent = mean < log(least_growth) ? -INFINITY : mean / dt;
        size_t place = k;
        for (; place > 0 && report->exponents[place - 1] < exponent; place--) {
            report->exponents[place] = report->exponents[place - 1];
            report->errors[place] = report->errors[place - 1];
        }
        report->exponents[place] = exponent;
        report->errors[place] = isinf(exponent) ? 0 : sqrt(squares / blocks / (blocks - 1)) / dt;
    }
    report->dimension = kaplan_yorke(report->exponents, o->count);
}

static mere_status follow(orbit *o, const mere_lyapunov_options *given,
                          mere_lyapunov_report *report) {
    const size_t first = o->driven ? mere_min(o->series.rows / 10, 100) : o->series.rows;
    MERE_TRY(warm_up(o, first));
    const double cost =
        (double)(o->count + 1) * (mere_model_cost(o->model) + (double)((o->count + 8) * o->size));
    const size_t usual = (size_t)fmin(fmax(usual_work / cost, FEWEST_STEPS), USUAL_STEPS);
    const size_t each = o->driven      ? (o->series.rows - first) / BLOCKS
                        : given->steps ? mere_divide_up(given->steps, BLOCKS - 1)
                                       : usual / (BLOCKS - 1);
    for (size_t k = 0; k < o->count; k++) {
        draw_direction(o, k);
    }
    const size_t between_reports = 1 + (size_t)(MERE_WORK_PER_REPORT / cost);
    for (size_t step = 0; step / each < BLOCKS; step++) {
        if (step % between_reports == 0) {
            MERE_TRY(mere_report(given->progress, "following the orbit",
                                 (double)step / (double)each / BLOCKS));
        }
        MERE_TRY(carry_directions(o, first + step, o->logs + step / each * o->count));
    }
    summarise(o, each, given->dt > 0 ? given->dt : 1, report);
    return MERE_OK;
}

static mere_status equip(orbit *o, const mere_model *model) {
    mere_spec *spec = mere_spec_copy(model->spec);
    const mere_status status = mere_spec_set_text(spec, "precision", "f64");
    MERE_TRY(mere_model_new(status == MERE_OK ? spec : mere_spec_failed(spec, status), &o->model));
    MERE_TRY(mere_state_new(o->model, &o->state));
    MERE_TRY(mere_state_new(o->model, &o->nearby));
    o->size = o->model->size.state + o->model->size.history;
    MERE_TRY(
        mere_require_memory((double)o->count * (double)o->size * sizeof(double), "the directions"));
    o->row =
        mere_alloc(model->inputs + model->outputs + (o->count + 1) * o->size + BLOCKS * o->count,
                   sizeof(double));
    o->live = mere_alloc(o->size, sizeof *o->live);
    if (!o->row || !o->live) {
        return MERE_ENOMEM;
    }
    o->before = o->row + model->inputs + model->outputs;
    o->directions = o->before + o->size;
    o->logs = o->directions + o->count * o->size;
    return MERE_OK;
}

static bool is_driven(const mere_model *model, mere_lyapunov_mode mode) {
    if (mode != MERE_LYAPUNOV_AUTO) {
        return mode == MERE_LYAPUNOV_DRIVEN;
    }
    return mere_model_task(model)
               ? !mere_task_loops(model)
               : !model->readout || !model->readout->packed || model->inputs != model->outputs;
}

static mere_status check(const mere_model *model, size_t rows, const mere_lyapunov_options *given) {
    const bool driven = is_driven(model, given->mode);
    const size_t fewest = driven ? 2 * BLOCKS : 1;
    if (rows < fewest) {
        return mere_fail(MERE_EINVAL, "exponents need %zu or more rows, not %zu", fewest, rows);
    }
    if (given->count > MERE_MOST_EXPONENTS) {
        return mere_fail(MERE_EINVAL, "the count of exponents must be at most %d, not %zu",
                         MERE_MOST_EXPONENTS, given->count);
    }
    if (!(given->dt >= 0) || isinf(given->dt)) {
        return mere_fail(MERE_EINVAL, "dt must be a number above 0, not %g", given->dt);
    }
    if (driven && given->steps) {
        return mere_fail(MERE_EINVAL, "steps are for a closed loop: a driven model takes the rows");
    }
    MERE_TRY(driven ? MERE_OK : mere_check_loop(model));
    MERE_TRY(model->feedback || mere_model_parts(model) ? mere_model_check_ready(model) : MERE_OK);
    return check_smooth(model->spec);
}

mere_status mere_lyapunov(const mere_model *model, size_t rows, const double *inputs,
                          const mere_lyapunov_options *options, mere_lyapunov_report *report) {
    if (!model || !report || (rows > 0 && !inputs)) {
        return mere_fail(MERE_EINVAL, "the model, the inputs or the report is NULL");
    }
    const mere_lyapunov_options given = options ? *options : (mere_lyapunov_options){0};
    MERE_TRY(check(model, rows, &given));
    orbit o = {.series = {rows, inputs, NULL},
               .driven = is_driven(model, given.mode),
               .count = given.count ? given.count : mere_min(mere_max(model->outputs, 3), 32),
               .random = mere_random_from(0)};
    mere_status status = equip(&o, model);
    status = status == MERE_OK ? follow(&o, &given, report) : status;
    free(o.row);
    free(o.live);
    mere_state_free(o.state);
    mere_state_free(o.nearby);
    mere_model_free(o.model);
    return status;
}
