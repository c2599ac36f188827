#include "readout/learner.h"

#include "layers/readouts/online.h"

#include <string.h>

enum { LMS_VALUES = 1024 };  // that are staged at once, and stay in the nearest cache

static mere_status start_lms(mere_learner *learner, const mere_lms_options *given) {
    const bool normalised = !mere_spec_has(learner->model->readout->spec, "rate");
    learner->lms = (mere_lms_rule){learner->width, learner->model->outputs, learner->weights,
                                   normalised ? 0.5 : given->rate, normalised};
    learner->lms_kernels = mere_lms_for((mere_target){learner->model->target.isa, MERE_F64});
    return MERE_OK;
}

static mere_status start_rls(mere_learner *learner, const mere_rls_options *given) {
    mere_spec *spec = learner->model->readout->spec;
    const size_t n = learner->width;
    if (!mere_spec_held(spec, MERE_RLS_ROOT)) {
        mere_matrix *root = mere_matrix_dense(n, n);
        for (size_t i = 0; root && i < n; i++) {
            root->values[i * n + i] = 1 / sqrt(given->penalty);
        }
        MERE_TRY(mere_spec_hold(spec, MERE_RLS_ROOT, root));
    }
    const mere_matrix *root = mere_spec_own(spec, MERE_RLS_ROOT);
    learner->rls = (mere_recursive){.n = n,
                                    .outputs = learner->model->outputs,
                                    .forgetting = given->forgetting,
                                    .most_variance = fmax(1e3 / given->penalty, 1e9),
                                    .root = root ? root->values : NULL,
                                    .weights = learner->weights};
    return root ? mere_recursive_init(&learner->rls, learner->most_rows) : MERE_ENOMEM;
}

static double *bias_of(const mere_learner *learner, size_t output) {
    return learner->width > learner->model->features
               ? learner->weights + (output + 1) * learner->width - 1
               : learner->offset + output;
}

mere_status mere_learner_init(mere_learner *learner, mere_model *model, size_t most_rows) {
    *learner = (mere_learner){.model = model};
    const mere_layer *readout = model->readout;
    if (!readout || (readout->ops != &mere_rls_ops && readout->ops != &mere_lms_ops)) {
        return mere_fail(MERE_EINVAL, "learning online needs an rls or lms readout");
    }
    const bool recursive = readout->ops == &mere_rls_ops;
    const mere_rls_options *rls = readout->options;
    const mere_lms_options *lms = readout->options;
    const size_t outputs = model->outputs;
    const size_t width = model->features + (recursive ? rls->intercept : lms->intercept);
    learner->width = width;
    learner->most_rows =
        mere_min(mere_max(most_rows, 1), recursive ? MERE_RECURSIVE_BLOCK : LMS_VALUES / width + 1);
    learner->weights =
        mere_alloc(outputs * (width + 1) + learner->most_rows * (width + outputs), sizeof(double));
    if (!learner->weights) {
        return MERE_ENOMEM;
    }
    learner->offset = learner->weights + outputs * width;
    learner->rows = learner->offset + outputs;
    learner->errors = learner->rows + learner->most_rows * width;

    const mere_matrix *weights = mere_spec_held(readout->spec, "weights");
    const mere_matrix *bias = mere_spec_held(readout->spec, "bias");
    for (size_t m = 0; weights && m < outputs; m++) {
        for (size_t k = mere_row_start(weights, m); k < mere_row_start(weights, m + 1); k++) {
            learner->weights[m * width + mere_column_of(weights, m, k)] = weights->values[k];
        }
        *bias_of(learner, m) = bias ? bias->values[m] : 0;
    }
    return recursive ? start_rls(learner, rls) : start_lms(learner, lms);
}

void mere_learner_release(mere_learner *learner) {
    mere_recursive_release(&learner->rls);
    free(learner->weights);
}

static double deviation_of(const mere_model *model, size_t output) {
    return model->output_scaling ? model->output_scaling[model->outputs + output] : 1;
}

static double mean_of(const mere_model *model, size_t output) {
    return model->output_scaling ? model->output_scaling[output] : 0;
}

void mere_learner_predict(const mere_learner *learner, const double *features, double *outputs) {
    const mere_model *model = learner->model;
    for (size_t m = 0; m < model->outputs; m++) {
        double sum = *bias_of(learner, m);
        mere_add_product(1, model->features, 1, learner->weights + m * learner->width, features,
                         &sum);
        outputs[m] = sum * deviation_of(model, m) + mean_of(model, m);
    }
}

// Lays out the leading rows that have all their targets, and returns how many there are.
static size_t stage(const mere_learner *learner, size_t count, const double *features,
                    const double *targets) {
    const mere_model *model = learner->model;
    count = mere_min(count, learner->most_rows);
    for (size_t r = 0; r < count; r++) {
        for (size_t m = 0; m < model->outputs; m++) {
            const double target = targets[r * model->outputs + m];
            if (isnan(target)) {
                return r;
            }
            learner->errors[r * model->outputs + m] =
                (target - mean_of(model, m)) / deviation_of(model, m) - learner->offset[m];
        }
        double *row = learner->rows + r * learner->width;
        row[learner->width - 1] = 1;
        memcpy(row, features + r * model->features, model->features * sizeof *row);
    }
    return count;
}

// Learns from some of the staged rows, and turns their targets into errors.
static size_t learn(mere_learner *learner, size_t staged) {
    if (learner->rls.root) {
        return mere_recursive_learn(&learner->rls, staged, learner->rows, learner->errors);
    }
    learner->lms_kernels->learn(&learner->lms, staged, learner->rows, learner->errors);
    return staged;
}

static mere_status refuse_divergence(const mere_learner *learner, size_t row) {
    return mere_fail(MERE_ENUMERIC, "the readout diverged at row %zu: %s", row,
                     learner->rls.root ? "its features or targets are too large"
                                       : "lower its \"rate\", or leave that out");
}

mere_status mere_learner_take(mere_learner *learner, size_t count, const double *features,
                              const double *targets, double *predictions, size_t first_row) {
    const mere_model *model = learner->model;
    const size_t outputs = model->outputs;
    for (size_t r = 0; r < count;) {
        const double *row = features + r * model->features;
        const size_t staged = stage(learner, count - r, row, targets + r * outputs);
        const size_t taken = staged ? learn(learner, staged) : 0;
        if (!staged && predictions) {
            mere_learner_predict(learner, row, predictions + r * outputs);
        }
        for (size_t k = 0; k < taken; k++) {
            for (size_t m = 0, at = (r + k) * outputs; m < outputs; m++, at++) {
                const double error = learner->errors[k * outputs + m] * deviation_of(model, m);
                if (!isfinite(error)) {
                    return refuse_divergence(learner, first_row + r + k);
                }
                if (predictions) {
                    predictions[at] = targets[at] - error;
                }
            }
        }
        r += mere_max(taken, 1);
    }
    double energy = 0;
    for (size_t m = 0; m < outputs; m++) {
        const double *weights = learner->weights + m * learner->width;
        mere_add_product(1, learner->width, 1, weights, weights, &energy);
    }
    return isfinite(energy) ? MERE_OK : refuse_divergence(learner, first_row + count - 1);
}

// Holds both matrices, which it owns. NULL stands for a failed allocation.
static mere_status hold(mere_spec *spec, mere_matrix *weights, mere_matrix *bias) {
    const mere_status first = mere_spec_hold(spec, "weights", weights);
    const mere_status second = mere_spec_hold(spec, "bias", bias);
    return first == MERE_OK ? second : first;
}

// Holds an earlier matrix again, which cannot fail, or drops the name if there was none.
static void restore(mere_spec *spec, const char *name, mere_matrix *earlier) {
    if (earlier) {
        mere_spec_hold(spec, name, mere_matrix_share(earlier));
    } else {
        mere_spec_drop(spec, name);
    }
}

mere_status mere_learner_finish(mere_learner *learner) {
    mere_layer *readout = learner->model->readout;
    mere_matrix *weights = mere_matrix_dense(readout->outputs, readout->inputs);
    mere_matrix *bias = mere_matrix_dense(readout->outputs, 1);
    for (size_t m = 0; weights && bias && m < readout->outputs; m++) {
        memcpy(weights->values + m * readout->inputs, learner->weights + m * learner->width,
               readout->inputs * sizeof(double));
        bias->values[m] = *bias_of(learner, m);
    }
    const char *const names[] = {"weights", "bias"};
    mere_matrix *earlier[MERE_LENGTH(names)];
    for (size_t k = 0; k < MERE_LENGTH(names); k++) {
        mere_matrix *held = mere_spec_held(readout->spec, names[k]);
        earlier[k] = held ? mere_matrix_share(held) : NULL;
    }
    mere_status status = hold(readout->spec, weights, bias);
    status = status == MERE_OK ? mere_layer_repack(readout) : status;
    for (size_t k = 0; k < MERE_LENGTH(names); k++) {
        if (status != MERE_OK) {
            restore(readout->spec, names[k], earlier[k]);
        }
        mere_matrix_free(earlier[k]);
    }
    if (status == MERE_OK && learner->rls.root) {
        mere_recursive_commit(&learner->rls);
    }
    return status;
}
