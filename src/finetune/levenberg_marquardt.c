// Levenberg-Marquardt on the neurons' weights, with variable projection: the readout is solved anew
// wherever the weights are tried, and the Jacobian leaves out all that it could do by itself.
#include "finetune/levenberg_marquardt.h"

#include "finetune/forward.h"
#include "finetune/jacobian.h"
#include "finetune/sketch.h"
#include "linalg/damped.h"

#include <string.h>

enum {
    // A step costs the square of this, so a model with more weights moves a random part each time.
    MOST_UNKNOWNS = 2048,
    FEW_UNKNOWNS = 512,
    MOST_DAMPINGS = 10,  // that are tried for one step
    MOST_BENDS = 3,
    FIRST_PENALTY = 1000,  // times the least

    FEWEST_STEPS = 15,
    USUAL_STEPS = 25,
    MOST_STEPS = 60,  // while the error is still above the original's, and falling
    PATIENCE = 6,     // steps without a gain on validation
};

// of the original's error: enough of a margin for the test rows to differ from the validation rows
static const double ample = 0.5;

// where the walk for a derivative stops; a longer one made no better steps
static const double walk_cutoff = 1e-5;

typedef struct {
    const mere_finetuning *how;
    mere_tracer tracer;
    mere_forward training, validation;
    mere_validation_fit ridge;
    mere_sketch sketch;
    mere_damped system;
    mere_random random;
    double penalty, damping;

    size_t count;                        // of parameters
    double *now, *trial, *best, *units;  // one for each
    size_t *moving;                      // the parameter of each unknown
    uint32_t *columns;                   // the unknown of each parameter
    double *column_units;
    float *tape;
    float *residual, *first_residual;  // of the latest run, and where the step began
    float *step, *good_step, *work;
} descent;

static mere_status trace(const mere_model *model, mere_tracer *tracer) {
    return mere_trace(model->body, model->feedback ? model->outputs : 0, false, tracer);
}

mere_status mere_can_finetune(const mere_model *model, bool *can) {
    mere_tracer tracer;
    const mere_status status = trace(model, &tracer);
    *can = status == MERE_OK && !tracer.blocked && tracer.parameter_count > 0;
    mere_tracer_release(&tracer);
    return status;
}

// A weight on an input moves in units that make up for the input's size.
static void read_parameters(const descent *t) {
    for (const mere_tunable *tunable = t->tracer.tunables;
         tunable < t->tracer.tunables + t->tracer.tunable_count; tunable++) {
        memcpy(t->now + tunable->first, tunable->matrix->values,
               mere_matrix_entries(tunable->matrix) * sizeof *t->now);
    }
    for (size_t p = 0; p < t->count; p++) {
        t->units[p] = 1;
    }
    const mere_circuit *circuit = &t->tracer.circuit;
    for (size_t i = 0; i < t->training.given_count; i++) {
        const double size = mere_forward_size_of(&t->training, i);
        for (const mere_link *l = circuit->links; l < circuit->links + circuit->link_count; l++) {
            if (size > 0 && l->parameter != MERE_FIXED &&
                l->from.node == t->training.given_nodes[i]) {
                t->units[l->parameter] = 1 / size;
            }
        }
    }
}

static mere_status equip(descent *t, const mere_model *model) {
    const mere_holdout *holdout = t->how->holdout;
    MERE_TRY(trace(model, &t->tracer));
    MERE_TRY(mere_forward_init(&t->training, model, &t->tracer, &holdout->training));
    MERE_TRY(mere_forward_init(&t->validation, model, &t->tracer, &holdout->validation));
    MERE_TRY(mere_validation_fit_init(&t->ridge, holdout, model));
    t->count = t->tracer.parameter_count;
    const size_t unknowns = mere_min(t->count, MOST_UNKNOWNS);
    MERE_TRY(mere_sketch_init(&t->sketch, &t->ridge));
    const size_t length = t->sketch.length;
    MERE_TRY(mere_damped_init(&t->system, unknowns, t->sketch.count, length, model->features + 1));
    t->now = mere_alloc(4 * t->count + unknowns, sizeof *t->now);
    t->moving = mere_alloc(unknowns, sizeof *t->moving);
    t->columns = mere_alloc(t->count, sizeof *t->columns);
    t->tape =
        mere_alloc(mere_tape_start(&t->training, holdout->training.pieces.count), sizeof *t->tape);
    t->step = mere_alloc(3 * unknowns + 2 * model->outputs * length, sizeof *t->step);
    if (!t->now || !t->moving || !t->columns || !t->tape || !t->step) {
        return MERE_ENOMEM;
    }
    t->trial = t->now + t->count;
    t->best = t->trial + t->count;
    t->units = t->best + t->count;
    t->column_units = t->units + t->count;
    t->good_step = t->step + unknowns;
    t->work = t->good_step + unknowns;
    t->residual = t->work + unknowns;
    t->first_residual = t->residual + model->outputs * length;
    read_parameters(t);
    return MERE_OK;
}

static void unequip(descent *t) {
    mere_tracer_release(&t->tracer);
    mere_forward_release(&t->training);
    mere_forward_release(&t->validation);
    mere_validation_fit_release(&t->ridge);
    mere_sketch_release(&t->sketch);
    mere_damped_release(&t->system);
    free(t->now);
    free(t->moving);
    free(t->columns);
    free(t->tape);
    free(t->step);
}

// Runs the training pieces with these parameters, and prepares the readout's fit.
static void run(descent *t, const double *parameters, float *tape) {
    const mere_circuit *circuit = &t->tracer.circuit;
    for (mere_link *l = circuit->links; l < circuit->links + circuit->link_count; l++) {
        l->weight = l->parameter == MERE_FIXED ? l->weight : parameters[l->parameter];
    }
    mere_forward_run(&t->training, t->ridge.fit.table, tape);
    mere_projection_prepare(&t->ridge.fit, t->training.subset->targets);
}

// Solves the readout of the latest run. Its penalised weights count as further residuals.
static double find_loss(descent *t) {
    mere_projection *fit = &t->ridge.fit;
    if (!mere_projection_solve(fit, t->penalty)) {
        return INFINITY;
    }
    mere_projection_predict(fit, fit->rows, fit->table, t->ridge.predicted);
    const double *targets = t->training.subset->targets;
    const double root = sqrt(t->penalty);
    float *residual = t->residual;
    double loss = 0;
    for (size_t m = 0; m < fit->outputs; m++) {
        for (size_t i = 0; i < fit->rows + fit->width; i++) {
            const size_t at = i * fit->outputs + m;
            const double value = i < fit->rows
                                     ? targets[at] - t->ridge.predicted[at]
                                     : -root * fit->weights[m * fit->width + i - fit->rows];
            *residual++ = (float)value;
            loss += value * value;
        }
    }
    return isfinite(loss) ? loss : INFINITY;
}

static mere_status validate(descent *t, double *error) {
    double penalty = 0;
    mere_forward_run(&t->validation, t->ridge.held_out, NULL);
    return mere_validation_fit_best(&t->ridge, error, &penalty);
}

// Sets up the step's equations where the latest run, which left a tape, was solved.
static mere_status linearise(descent *t, double *scale) {
    const size_t unknowns = t->system.unknowns;
    mere_draw_subset(&t->random, t->count, unknowns, t->moving);
    memset(t->columns, 0xff, t->count * sizeof *t->columns);
    for (uint32_t c = 0; c < unknowns; c++) {
        t->columns[t->moving[c]] = c;
        t->column_units[c] = t->units[t->moving[c]];
    }
    const double *readout = NULL;
    MERE_TRY(mere_sketch_draw(&t->sketch, &t->ridge, &t->random, &readout));
    const mere_jacobian jacobian = {&t->training, t->tape,         readout,  t->sketch.count,
                                    t->columns,   t->column_units, unknowns, walk_cutoff};
    MERE_TRY(mere_jacobian_fill(&jacobian, t->system.length, t->system.columns));
    mere_projection_basis(&t->ridge.fit, t->system.basis);
    *scale = mere_damped_prepare(&t->system);
    return MERE_OK;
}

static void move_by(const descent *t, const float *step, double *parameters) {
    for (size_t c = 0; c < t->system.unknowns; c++) {
        parameters[t->moving[c]] = t->now[t->moving[c]] + t->column_units[c] * step[c];
    }
}

// The valleys are narrow and curved, so a straight step climbs their side. Solving again with the
// residual where it landed bends it back, at a small part of the cost of a new Jacobian. Returns
// the least loss on the way, and leaves that step in `good_step`.
static double try_step(descent *t) {
    const size_t bytes = t->system.unknowns * sizeof *t->step;
    memset(t->step, 0, bytes);
    memcpy(t->trial, t->now, t->count * sizeof *t->now);
    double least = INFINITY;
    bool gaining = true;
    for (int bend = 0; gaining && bend <= MOST_BENDS; bend++) {
        const float *residual =
            mere_sketch_residual(&t->sketch, bend ? t->residual : t->first_residual);
        mere_damped_refine(&t->system, t->damping, residual, t->step, t->work);
        move_by(t, t->step, t->trial);
        run(t, t->trial, NULL);
        const double loss = find_loss(t);
        gaining = loss < 0.97 * least;
        if (loss < least) {
            least = loss;
            memcpy(t->good_step, t->step, bytes);
        }
    }
    return least;
}

// Moves to a lower loss, unless no damping gives one.
static bool descend(descent *t, double loss) {
    memcpy(t->first_residual, t->residual,
           t->sketch.outputs * t->sketch.length * sizeof *t->residual);
    for (int tries = 0; tries < MOST_DAMPINGS; tries++) {
        if (mere_damped_factor(&t->system, t->damping) && try_step(t) < loss) {
            move_by(t, t->good_step, t->now);
            t->damping /= tries == 0 ? 5 : 2;
            return true;
        }
        t->damping *= 4;
    }
    return false;
}

// The penalty keeps the readout's weights small, which single precision will be glad of. It gives
// way only where it makes up most of a loss that is still too high.
static double settle_penalty(descent *t, bool first, double error) {
    const double least = mere_validation_fit_least_penalty(&t->ridge);
    t->penalty = first ? FIRST_PENALTY * least : t->penalty;
    const double loss = find_loss(t);
    const mere_projection *fit = &t->ridge.fit;
    double squares = 0;
    for (size_t k = 0; k < fit->outputs * fit->width; k++) {
        squares += fit->weights[k] * fit->weights[k];
    }
    if (t->penalty * squares < loss / 3 || error < ample * t->how->reference ||
        t->penalty < 10 * least) {
        return loss;
    }
    t->penalty /= 10;
    return find_loss(t);
}

// A search only asks whether a size is enough; otherwise some steps are spent on a margin.
static bool has_done_enough(const descent *t, int steps, double error) {
    const double reference = t->how->reference;
    if (error < ample * reference && (steps >= FEWEST_STEPS || !t->how->wants_margin)) {
        return true;
    }
    return steps >= (error < reference ? USUAL_STEPS : MOST_STEPS);
}

// Steps for many outputs are dear, so they end once their pace promises no result that will be
// kept.
static bool is_futile(const descent *t, int steps, double share) {
    return t->sketch.count < t->sketch.outputs && steps >= 2 &&
           pow(share, (double)(steps + PATIENCE) / steps) > t->how->useful_share;
}

// With many outputs and little left to gain, steps in few unknowns cost a quarter, and do as well
// since they fit less of the noise.
static size_t unknowns_for(const descent *t, double error, double previous) {
    const bool little = error < 1.1 * t->how->reference && error > 0.95 * previous;
    const bool few = t->sketch.count < t->sketch.outputs && little;
    return mere_min(t->count, few ? FEW_UNKNOWNS : MOST_UNKNOWNS);
}

static mere_status improve(descent *t) {
    double first_error = INFINITY;
    double least_error = INFINITY;
    double previous = 0;
    double mark = INFINITY;  // the error at the latest clear gain
    memcpy(t->best, t->now, t->count * sizeof *t->now);
    for (int step = 0, since_gain = 0;; step++) {
        MERE_TRY(mere_report(t->how->progress, t->how->stage, fmin((double)step / USUAL_STEPS, 1)));
        run(t, t->now, t->tape);
        double error = 0;
        MERE_TRY(validate(t, &error));
        first_error = step == 0 ? error : first_error;
        if (error < least_error) {
            least_error = error;
            memcpy(t->best, t->now, t->count * sizeof *t->now);
        }
        since_gain = error < (step < USUAL_STEPS ? 0.995 : 0.95) * mark ? 0 : since_gain + 1;
        mark = since_gain == 0 ? error : mark;
        const double loss = settle_penalty(t, step == 0, least_error);
        if (since_gain == PATIENCE || has_done_enough(t, step, least_error) ||
            is_futile(t, step, least_error / first_error) || isinf(loss)) {
            return MERE_OK;
        }
        t->system.unknowns = unknowns_for(t, error, previous);
        previous = error;
        double scale = 0;
        MERE_TRY(linearise(t, &scale));
        t->damping = step == 0 ? 1e-3 * scale : t->damping;
        if (!descend(t, loss)) {
            return MERE_OK;
        }
    }
}

static mere_status write_parameters(const descent *t) {
    for (const mere_tunable *tunable = t->tracer.tunables;
         tunable < t->tracer.tunables + t->tracer.tunable_count; tunable++) {
        mere_matrix *tuned = mere_matrix_copy(mere_matrix_view(tunable->matrix));
        if (tuned) {
            memcpy(tuned->values, t->best + tunable->first,
                   mere_matrix_entries(tuned) * sizeof *t->best);
        }
        MERE_TRY(mere_spec_set_spec(tunable->spec, tunable->name, mere_spec_of_matrix(tuned)));
    }
    return MERE_OK;
}

mere_status mere_levenberg_marquardt(mere_model *model, const mere_finetuning *how) {
    descent t = {.how = how, .random = mere_random_from(how->seed)};
    mere_status status = equip(&t, model);
    status = status == MERE_OK ? improve(&t) : status;
    status = status == MERE_OK ? write_parameters(&t) : status;
    unequip(&t);
    return status == MERE_OK ? mere_rebuild(model) : status;
}
