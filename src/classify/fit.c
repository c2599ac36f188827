// Fits a model to sequences: settles its layers, and then its readout.
#include "classify/fit.h"

#include "base/text.h"
#include "classify/choose.h"
#include "classify/readout.h"
#include "layers/readouts/ridge.h"

// The rows of a table that only validates.
static size_t sample_size(const mere_examples *examples) {
    const size_t most_steps = 1000000;
    const size_t fewest = mere_max(48, examples->classes ? 4 * examples->outputs : 0);
    return mere_min(mere_max(most_steps / mere_typical_length(examples), fewest), 1024);
}

static mere_status scale(mere_model *model, const mere_examples *examples,
                         const mere_progress *progress) {
    return mere_fit_scaling(model, examples->series, examples->count,
                            &(mere_fit_options){.last_only = true, .progress = progress});
}

static mere_status validate(const mere_model *model, const mere_examples *examples,
                            const mere_progress *progress, mere_findings *found) {
    mere_feature_table table;
    mere_status status =
        mere_feature_table_init(&table, model, examples, sample_size(examples), progress);
    if (status == MERE_OK) {
        status = mere_validate_on_table(&(mere_readout_job){examples, &table, .progress = progress},
                                        model, found);
    }
    mere_feature_table_release(&table);
    return status;
}

mere_status mere_sequences_validate(mere_model *model, const mere_examples *examples,
                                    const mere_progress *progress, mere_score *score) {
    mere_examples distinct;
    mere_findings found = {.score = MERE_NO_SCORE};
    mere_status status = mere_examples_distinct(examples, &distinct);
    status = status == MERE_OK ? scale(model, &distinct, progress) : status;
    status = status == MERE_OK ? validate(model, &distinct, progress, &found) : status;
    mere_examples_release(&distinct);
    MERE_TRY(status);
    *score = found.score;
    return score->nrmse > 0 ? MERE_OK : mere_fail(MERE_ENUMERIC, "cross-validation gave no score");
}

// Other readouts than a plain ridge, and targets with gaps, go to the readout's own trainer. They
// borrow the sharpness that a ridge would have, and a ridge also its penalty: that states how large
// the weights are expected to be, so a sample's serves for all.
static mere_status fit_by_trainer(const mere_job *job, const mere_examples *examples,
                                  mere_model *model, mere_findings *found) {
    const mere_progress *progress = job->settings->progress;
    if (job->data->weights) {
        return mere_fail(MERE_EINVAL, "weights for the sequences need a ridge readout with an "
                                      "intercept, and all or none of each sequence's values");
    }
    MERE_TRY(validate(model, examples, progress, found));
    mere_spec *readout = model->readout->spec;
    if (model->readout->ops == &mere_ridge_ops && !mere_spec_has(readout, "penalty")) {
        MERE_TRY(mere_spec_set_real(readout, "penalty", found->penalty));
    }
    found->score.rows = mere_has_plain_ridge(model) ? found->score.rows : 0;
    return mere_fit(model, NULL, job->examples.series, job->examples.training,
                    &(mere_fit_options){.last_only = true, .progress = progress});
}

static mere_status fit_readout(const mere_job *job, const mere_examples *examples,
                               mere_choice_of_blocks *made, mere_findings *found) {
    const mere_progress *progress = job->settings->progress;
    if (!mere_has_plain_ridge(made->model) || examples->has_gaps) {
        return fit_by_trainer(job, examples, made->model, found);
    }
    if (!made->table.values) {
        MERE_TRY(mere_feature_table_init(&made->table, made->model, examples, MERE_MOST_TABLE_ROWS,
                                         progress));
    }
    return mere_fit_on_table(
        &(mere_readout_job){examples, &made->table, made->penalty, .progress = progress},
        made->model, found);
}

static size_t common_length(const mere_examples *examples) {
    for (size_t s = 1; s < examples->count; s++) {
        if (examples->series[s].rows != examples->series[0].rows) {
            return 0;
        }
    }
    return examples->series[0].rows;
}

static mere_status describe(const mere_choice_of_blocks *made, double penalty, char **line) {
    mere_text text = {0};
    const size_t neurons = mere_model_about(made->model).neurons;
    mere_text_add(&text, "%zu neuron%s", neurons, neurons > 1 ? "s" : "");
    for (size_t b = 0, count = 0; b < MERE_BLOCKS; b++) {
        if (made->mixture.shares[b] > 0) {
            mere_text_add(&text, "%s %s %.0f%%", count++ ? "," : ":", mere_block_name(b),
                          100 * made->mixture.shares[b]);
        }
    }
    mere_text_add(&text, "; penalty %.2g", penalty);
    return mere_text_finish(&text, line);
}

static mere_status record(const mere_job *job, const mere_choice_of_blocks *made,
                          const mere_findings *found) {
    const mere_task_settings *settings = job->settings;
    const mere_score score = found->score;
    const double nrmse = isfinite(score.nrmse) ? score.nrmse : 0;
    char *line = NULL;
    MERE_TRY(made->mixture.length ? describe(made, found->penalty, &line) : MERE_OK);
    const mere_checksum checksum = mere_data_checksum(job->data);
    const mere_task_options task = {.written = "",
                                    .input_names = settings->input_names,
                                    .classes = job->examples.classes,
                                    .missing = settings->missing,
                                    .test_fraction = settings->test ? 0 : settings->test_fraction,
                                    .checksum = checksum.text,
                                    .chosen = line,
                                    .fitted_nrmse = nrmse,
                                    .sequences = true,
                                    .sharpness = found->sharpness,
                                    .validation = score.rows == 0         ? 0
                                                  : job->examples.classes ? score.accuracy
                                                                          : nrmse,
                                    .steps = common_length(&job->examples)};
    const mere_status status = mere_spec_set_spec(
        made->model->spec, "task", mere_spec_from_options("task", &task, sizeof task));
    free(line);
    return status;
}

static mere_status fit(const mere_job *job, const mere_spec *description,
                       const mere_examples *examples, mere_choice_of_blocks *made) {
    if (description) {
        MERE_TRY(mere_job_build(job, mere_spec_copy(description), &made->model));
        MERE_TRY(scale(made->model, examples, job->settings->progress));
    } else {
        MERE_TRY(mere_choose_blocks(job, examples, made));
    }
    mere_findings found;
    MERE_TRY(fit_readout(job, examples, made, &found));
    return record(job, made, &found);
}

mere_status mere_job_fit_sequences(const mere_job *job, const mere_spec *description,
                                   mere_model **model) {
    mere_examples distinct;
    mere_choice_of_blocks made = {0};
    mere_status status = mere_examples_distinct(&job->examples, &distinct);
    status = status == MERE_OK ? fit(job, description, &distinct, &made) : status;
    *model = made.model;
    mere_feature_table_release(&made.table);
    mere_examples_release(&distinct);
    return status;
}

mere_spec *mere_job_reservoir_for_sequences(const mere_job *job) {
    const size_t neurons = job->settings->neurons;
    return mere_blocks_network(&(mere_mixture){mere_typical_length(&job->examples),
                                               job->examples.channels,
                                               .neurons = {neurons ? neurons : 200}});
}
