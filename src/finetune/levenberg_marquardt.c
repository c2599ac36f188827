// Levenberg-Marquardt on the neurons' weights, with variable projection: the readout is solved anew
// wherever the weights are tried, and the Jacobian leaves out all that it could do by itself.
#include "finetune/jacobian.h"
#include "finetune/optimisers.h"
#include "finetune/sketch.h"
#include "finetune/variable_projection.h"
#include "linalg/damped.h"

#include <string.h>

enum {
    FEW_UNKNOWNS = 512,
    MOST_DAMPINGS = 10,  // that are tried for one step
    MOST_BENDS = 3,

    FEWEST_STEPS = 15,
    USUAL_STEPS = 25,
    MOST_STEPS = 60,  // while the error is still above the original's, and falling
    PATIENCE = 6,     // steps without a gain on validation
};

// of the original's error: enough of a margin for the test rows to differ from the validation rows
static const double ample = 0.5;
static const double some_margin = 0.7;

// where the walk for a derivative stops; a longer one made no better steps
static const double walk_cutoff = 1e-5;

typedef struct {
    const mere_finetuning *how;
    mere_varpro varpro;
    mere_sketch sketch;
    mere_damped system;
    mere_random random;
    double damping, scale;  // the latter is the mean of the normal matrix's diagonal

    size_t count;         // of parameters
    double *now, *trial;  // their coordinates
    size_t *moving;       // the parameter of each unknown
    uint32_t *columns;    // the unknown of each parameter
    double *column_units;
    float *tape;
    float *first_residual;  // where the step began
    float *step, *good_step;
} descent;

static mere_status equip(descent *t, const mere_model *model) {
    const mere_holdout *holdout = &t->how->reference->holdout;
    const mere_parameters *parameters = &t->varpro.parameters;
    MERE_TRY(mere_varpro_init(&t->varpro, model, holdout));
    t->count = parameters->count;
    const size_t unknowns = mere_min(t->count, MERE_MOST_UNKNOWNS);
    MERE_TRY(mere_sketch_init(&t->sketch, &t->varpro.ridge));
    const size_t length = t->sketch.length;
    MERE_TRY(mere_damped_init(&t->system, unknowns, t->sketch.count, length, model->features + 1));
    t->now = mere_alloc(2 * t->count + unknowns, sizeof *t->now);
    t->moving = mere_alloc(unknowns, sizeof *t->moving);
    t->columns = mere_alloc(t->count, sizeof *t->columns);
    t->tape = mere_alloc(mere_tape_start(&parameters->training, holdout->training.pieces.count),
                         sizeof *t->tape);
    t->step = mere_alloc(2 * unknowns + model->outputs * length, sizeof *t->step);
    if (!t->now || !t->moving || !t->columns || !t->tape || !t->step) {
        return MERE_ENOMEM;
    }
    t->trial = t->now + t->count;
    t->column_units = t->trial + t->count;
    t->good_step = t->step + unknowns;
    t->first_residual = t->good_step + unknowns;
    memcpy(t->now, parameters->start, t->count * sizeof *t->now);
    return MERE_OK;
}

static void unequip(descent *t) {
    mere_varpro_release(&t->varpro);
    mere_sketch_release(&t->sketch);
    mere_damped_release(&t->system);
    free(t->now);
    free(t->moving);
    free(t->columns);
    free(t->tape);
    free(t->step);
}

// Sets up the step's equations where the latest run, which left a tape, was solved.
static mere_status linearise(descent *t) {
    const size_t unknowns = t->system.unknowns;
    mere_draw_subset(&t->random, t->count, unknowns, t->moving);
    memset(t->columns, 0xff, t->count * sizeof *t->columns);
    for (uint32_t c = 0; c < unknowns; c++) {
        t->columns[t->moving[c]] = c;
        t->column_units[c] = t->varpro.parameters.slopes[t->moving[c]];
    }
    const double *readout = NULL;
    MERE_TRY(mere_sketch_draw(&t->sketch, &t->varpro.ridge, &t->random, &readout));
    const mere_jacobian jacobian = {&t->varpro.parameters.training,
                                    t->tape,
                                    readout,
                                    t->sketch.count,
                                    t->columns,
                                    t->column_units,
                                    unknowns,
                                    walk_cutoff};
    MERE_TRY(mere_jacobian_fill(&jacobian, t->system.length, t->system.columns));
    mere_projection_basis(&t->varpro.ridge.fit, t->system.basis);
    t->scale = mere_damped_prepare(&t->system, t->damping < 1e-5 * t->scale);
    return MERE_OK;
}

static void move_by(const descent *t, const float *step, double *parameters) {
    for (size_t c = 0; c < t->system.unknowns; c++) {
        parameters[t->moving[c]] = t->now[t->moving[c]] + step[c];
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
            mere_sketch_residual(&t->sketch, bend ? t->varpro.residual : t->first_residual);
        mere_damped_refine(&t->system, t->damping, residual, t->step);
        move_by(t, t->step, t->trial);
        mere_varpro_run(&t->varpro, t->trial, NULL);
        const double loss = mere_varpro_loss(&t->varpro);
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
    memcpy(t->first_residual, t->varpro.residual,
           t->sketch.outputs * t->sketch.length * sizeof *t->varpro.residual);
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

// A search only asks whether a size is enough; otherwise some steps are spent on a margin.
static bool has_done_enough(const descent *t, size_t steps, double error) {
    const double goal = t->how->goal;
    if (error < ample * goal && (steps >= FEWEST_STEPS || !t->how->wants_margin)) {
        return true;
    }
    const bool passed = error < (t->how->wants_margin ? some_margin : 1) * goal;
    return steps >= (t->how->epochs ? t->how->epochs : passed ? USUAL_STEPS : MOST_STEPS);
}

// Steps for many outputs are dear, so they end once their pace promises no result that will be
// kept.
static bool is_futile(const descent *t, size_t steps, double share) {
    return t->sketch.count < t->sketch.outputs && steps >= 2 &&
           pow(share, (double)(steps + PATIENCE) / (double)steps) > t->how->useful_share;
}

// With many outputs and little left to gain, steps in few unknowns cost a quarter, and do as well
// since they fit less of the noise.
static size_t unknowns_for(const descent *t, double error, double previous) {
    const bool little = error < 1.1 * t->how->goal && error > 0.95 * previous;
    const bool few = t->sketch.count < t->sketch.outputs && little;
    return mere_min(t->count, few ? FEW_UNKNOWNS : MERE_MOST_UNKNOWNS);
}

static mere_status improve(descent *t, size_t *steps) {
    mere_varpro *v = &t->varpro;
    double first_error = INFINITY;
    double previous = 0;
    double mark = INFINITY;  // the error at the latest clear gain
    for (size_t step = 0, since_gain = 0;; *steps = ++step) {
        MERE_TRY(mere_report(t->how->reference->progress, t->how->stage,
                             fmin((double)step / USUAL_STEPS, 1)));
        mere_varpro_run(v, t->now, t->tape);
        double error = 0;
        MERE_TRY(mere_varpro_validate(v, t->now, &error));
        first_error = step == 0 ? error : first_error;
        since_gain = error < (step < USUAL_STEPS ? 0.995 : 0.97) * mark ? 0 : since_gain + 1;
        mark = since_gain == 0 ? error : mark;
        const double loss = mere_varpro_settle(v, v->least_error < ample * t->how->goal);
        if (since_gain == PATIENCE || has_done_enough(t, step, v->least_error) ||
            is_futile(t, step, v->least_error / first_error) || isinf(loss)) {
            return MERE_OK;
        }
        t->system.unknowns = unknowns_for(t, error, previous);
        previous = error;
        MERE_TRY(linearise(t));
        t->damping = step == 0 ? 1e-3 * t->scale : t->damping;
        if (!descend(t, loss)) {
            return MERE_OK;
        }
    }
}

mere_status mere_levenberg_marquardt(const mere_model *model, const mere_finetuning *how,
                                     mere_model **tuned, size_t *epochs) {
    descent t = {.how = how, .random = mere_random_from(how->seed)};
    *epochs = 0;
    mere_status status = equip(&t, model);
    status = status == MERE_OK ? improve(&t, epochs) : status;
    status = status == MERE_OK ? mere_varpro_best_model(&t.varpro, tuned) : status;
    unequip(&t);
    return status;
}
