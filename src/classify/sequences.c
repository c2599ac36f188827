// The calls that take sequences in their own terms. Each makes a data set of them.
#include "base/error.h"
#include "internal/answers.h"

static mere_data data_of(const mere_sequences *given) {
    const mere_sequences s = given ? *given : (mere_sequences){0};
    // without answers there are no targets either, so that it cannot pass for rows to forecast
    return (mere_data){s.series,
                       s.count,
                       s.channels,
                       s.values ? s.targets : 0,
                       .labels = s.labels,
                       .values = s.values,
                       .sample_rate = s.sample_rate,
                       .weights = s.weights,
                       .exact_weights = s.exact_weights};
}

mere_status mere_sequences_fit(const mere_sequences *data, const mere_sequences_settings *settings,
                               mere_model **model) {
    *model = NULL;
    const mere_data set = data_of(data);
    if (set.series && !set.labels && set.targets == 0) {
        return mere_fail(MERE_EINVAL, "the sequences need either labels or values");
    }
    const mere_sequences_settings s = settings ? *settings : (mere_sequences_settings){0};
    const mere_task_settings task = {.test_fraction = s.test_fraction,
                                     .description = s.description,
                                     .neurons = s.neurons,
                                     .seed = s.seed,
                                     .has_seed = s.has_seed,
                                     .missing = s.missing,
                                     .progress = s.progress};
    return mere_task_fit(&set, &task, model, NULL);
}

mere_status mere_sequences_predict(const mere_model *model, const mere_sequences *data,
                                   const mere_progress *progress, double *outputs,
                                   size_t *classes) {
    const mere_data set = data_of(data);
    return mere_predict_answers(model, &set, progress, outputs, classes);
}

mere_status mere_sequences_score(const mere_model *model, const mere_sequences *data,
                                 const mere_progress *progress, mere_sequences_report *report) {
    const mere_data set = data_of(data);
    return mere_score_answers(model, &set, progress, report);
}

mere_status mere_sequences_shrink(const mere_model *model, const mere_sequences *data,
                                  const mere_shrink_options *options, mere_model **small,
                                  mere_shrink_report *report) {
    const mere_data set = data_of(data);
    return mere_task_shrink(model, &set, options, small, report);
}
