#include "classify/readout.h"

#include "classify/calibrate.h"
#include "layers/readouts/ridge.h"
#include "readout/solutions.h"

bool mere_has_plain_ridge(const mere_model *model) {
    if (!model->readout || model->readout->ops != &mere_ridge_ops) {
        return false;
    }
    const mere_ridge_options *given = model->readout->options;
    return given->intercept && !given->residual;
}

mere_status mere_score_estimates(const mere_design *design, size_t count, const double *estimates,
                                 mere_score *score) {
    mere_tally tally;
    MERE_TRY(mere_tally_init(&tally, design->outputs));
    for (size_t k = 0; k < count * design->outputs; k += design->outputs) {
        mere_tally_add(&tally, design->targets + k, estimates + k);
    }
    *score = mere_tally_score(&tally);
    score->accuracy = design->classifies ? (double)tally.right / (double)count : NAN;
    free(tally.columns);
    return MERE_OK;
}

// NaN if there is none.
static double stated_penalty(const mere_model *model) {
    const mere_layer *readout = model->readout;
    return readout->ops == &mere_ridge_ops && mere_spec_has(readout->spec, "penalty")
               ? ((const mere_ridge_options *)readout->options)->penalty
               : NAN;
}

// `offsets` has room for each output.
static mere_status solve(const mere_readout_job *job, const mere_model *model,
                         mere_leave_one_out *fit, double *offsets, mere_findings *found) {
    MERE_TRY(mere_report(job->progress, "choosing the penalty", 0));
    if (!isnan(stated_penalty(model))) {
        mere_leave_one_out_at(fit, stated_penalty(model));
    } else {
        mere_leave_one_out_search(fit, job->start, 1);
    }
    if (isinf(fit->best.error)) {
        return mere_fail(MERE_ENUMERIC, "ridge: no penalty gives a solution");
    }
    *found = (mere_findings){.penalty = fit->best.penalty};
    double *estimates = job->held_out ? job->held_out : fit->best.estimates;
    const size_t count = job->held_out ? job->held_out_count : fit->design.features.rows;
    if (fit->design.classifies) {
        MERE_TRY(
            mere_calibrate_classes(job->examples, count, estimates, offsets, &found->sharpness));
    }
    return mere_score_estimates(&fit->design, count, estimates, &found->score);
}

// Takes weights on the design's features to the model's own features and scaled outputs.
static void convert(const mere_feature_table *table, const mere_model *model, const double *weights,
                    const double *offsets, const mere_solution *solution) {
    const size_t n = model->features;
    const size_t outputs = model->outputs;
    const double *scaling = table->design.classifies ? model->output_scaling : NULL;
    for (size_t m = 0; m < outputs; m++) {
        const double unit = scaling ? scaling[outputs + m] : 1;
        double bias = weights[outputs * n + m] + offsets[m] - (scaling ? scaling[m] : 0);
        for (size_t j = 0; j < n; j++) {
            const double weight = weights[m * n + j] * table->factors[table->columns[j]];
            solution->weights->values[m * n + j] = weight / unit;
            bias -= weight * table->shift[table->columns[j]];
        }
        solution->bias->values[m] = bias / unit;
    }
}

static mere_status install(const mere_feature_table *table, const mere_leave_one_out *fit,
                           const double *offsets, mere_model *model) {
    mere_spec *ridge = model->readout->spec;
    MERE_TRY(mere_spec_has(ridge, "penalty")
                 ? MERE_OK
                 : mere_spec_set_real(ridge, "penalty", fit->best.penalty));
    double *weights = mere_alloc(model->features + 1, model->outputs * sizeof *weights);
    mere_solution solution;
    mere_status status = mere_solution_init(&solution, model);
    status = weights ? status : MERE_ENOMEM;
    status = status == MERE_OK ? mere_leave_one_out_weights(fit, weights) : status;
    if (status == MERE_OK) {
        convert(table, model, weights, offsets, &solution);
        status = mere_solution_install(&solution, model);
    }
    mere_solution_release(&solution);
    free(weights);
    return status;
}

// Installs the outcome in `fitted`, unless that is NULL.
static mere_status regress(const mere_readout_job *job, const mere_design *design,
                           const mere_model *model, mere_model *fitted, mere_findings *found) {
    double *offsets = mere_alloc(model->outputs, sizeof *offsets);
    MERE_TRY(offsets ? MERE_OK : MERE_ENOMEM);
    mere_leave_one_out fit;
    mere_status status = mere_leave_one_out_init(&fit, design);
    if (status == MERE_OK && stated_penalty(model) < mere_least_penalty(&fit) && fit.kernel &&
        design->precision == MERE_F32) {
        mere_design exact = *design;
        exact.precision = MERE_F64;
        mere_leave_one_out_release(&fit);
        status = mere_leave_one_out_init(&fit, &exact);
    }
    status = status == MERE_OK ? solve(job, model, &fit, offsets, found) : status;
    status = status == MERE_OK && fitted ? install(job->table, &fit, offsets, fitted) : status;
    mere_leave_one_out_release(&fit);
    free(offsets);
    return status;
}

mere_status mere_fit_on_table(const mere_readout_job *job, mere_model *model,
                              mere_findings *found) {
    mere_design design = job->table->design;
    mere_gram_sums others = {0};
    mere_status status = MERE_OK;
    if (design.features.rows < job->examples->count) {
        design.others = &others;
        status =
            mere_feature_table_sum_others(job->table, model, job->examples, job->progress, &others);
    }
    status = status == MERE_OK ? regress(job, &design, model, model, found) : status;
    mere_gram_sums_release(&others);
    return status;
}

mere_status mere_validate_on_table(const mere_readout_job *job, const mere_model *model,
                                   mere_findings *found) {
    return regress(job, &job->table->design, model, NULL, found);
}
