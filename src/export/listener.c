// A classifier of streams in the library, on the windows that exported code uses.
#include "export/listener.h"

#include "data/examples.h"
#include "evaluate/tally.h"
#include "internal/answers.h"

typedef double real, sum_type;
#include "export/routines/stream.h"

enum { MOST_OPEN_WINDOWS = 64, MOST_STEPS = 1000000000 };

struct mere_listener {
    const mere_model *model;
    uint32_t memory[MERE_STREAM_COUNTERS];
    mere_state *states[MOST_OPEN_WINDOWS];
    const double *row;
    mere_status status;
    double outputs[];
};

static mere_status check_overlap(size_t open) {
    return open <= MOST_OPEN_WINDOWS
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "%zu windows would overlap, and the limit is %d", open,
                           MOST_OPEN_WINDOWS);
}

mere_status mere_listener_new(const mere_model *model, mere_listener **listener) {
    *listener = NULL;
    if (!model || mere_open_windows(model) == 0) {
        return mere_fail(MERE_EINVAL,
                         "the model is no classifier of streams: set its windows first");
    }
    MERE_TRY(check_overlap(mere_open_windows(model)));
    mere_listener *made = mere_alloc(1, sizeof *made + model->outputs * sizeof(double));
    MERE_TRY(made ? MERE_OK : MERE_ENOMEM);
    made->model = model;
    mere_status status = MERE_OK;
    for (size_t k = 0; status == MERE_OK && k < mere_open_windows(model); k++) {
        status = mere_state_new(model, &made->states[k]);
    }
    if (status != MERE_OK) {
        mere_listener_free(made);
        return status;
    }
    *listener = made;
    return MERE_OK;
}

void mere_listener_free(mere_listener *listener) {
    for (size_t k = 0; listener && k < MOST_OPEN_WINDOWS; k++) {
        mere_state_free(listener->states[k]);
    }
    free(listener);
}

static int feed(void *context, size_t window, int fresh, int *percent) {
    mere_listener *l = context;
    if (fresh) {
        mere_reset(l->model, l->states[window]);
    }
    const mere_status status = mere_step(l->model, l->states[window], l->row, l->outputs);
    l->status = l->status == MERE_OK ? status : l->status;
    if (!percent || status != MERE_OK) {
        return 0;
    }
    const size_t best = mere_greatest(l->outputs, l->model->outputs);
    double sum = 0;
    for (size_t m = 0; m < l->model->outputs; m++) {
        sum += exp(mere_model_task(l->model)->sharpness * (l->outputs[m] - l->outputs[best]));
    }
    *percent = (int)round(100 / sum);
    return (int)best;
}

static mere_answer judged(const mere_listener *listener, int label, int percent) {
    const bool doubted = label >= 0 && percent < mere_least_percent(listener->model);
    return (mere_answer){doubted ? MERE_NONE : label, label == MERE_PENDING ? 0 : percent};
}

mere_status mere_listen(mere_listener *l, size_t rows, const double *inputs, mere_answer *answers) {
    if (!l || (rows > 0 && (!inputs || !answers))) {
        return mere_fail(MERE_EINVAL, "the listener, the inputs or the answers are NULL");
    }
    const mere_task_options *task = mere_model_task(l->model);
    const uint32_t window = (uint32_t)task->window;
    l->status = MERE_OK;
    for (size_t t = 0; t < rows && l->status == MERE_OK; t++) {
        int percent = 0;
        l->row = inputs + t * l->model->inputs;
        const int label = task->hop
                              ? slide_windows(l->memory, mere_open_windows(l->model), window,
                                              (uint32_t)task->hop, feed, l, &percent)
                              : gate_window(l->memory, sound_level(l->row, l->model->inputs, 32768),
                                            window, feed, l, &percent);
        answers[t] = judged(l, label, percent);
    }
    return l->status;
}

mere_answer mere_listen_end(mere_listener *listener) {
    int percent = 0;
    const int label = mere_model_task(listener->model)->hop
                          ? MERE_PENDING
                          : close_window(listener->memory, &percent);
    return judged(listener, label, percent);
}

// ---- Choosing the windows

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare);
    return values[(size_t)(share * (double)(count - 1))];
}

// The lowest, from an even chance up, that leaves the most right answers over wrong ones.
static double best_threshold(const mere_examples *examples, const mere_sequences_report *report) {
    long gains[101] = {0};  // of the answers with each percentage
    for (size_t s = 0; s < report->count; s++) {
        const double *row = report->outputs + s * examples->outputs;
        const size_t answer = mere_greatest(row, examples->outputs);
        const bool right = answer == mere_example_class(examples, mere_first_scored(examples) + s);
        gains[(size_t)fmin(round(100 * row[answer]), 100)] += right ? 1 : -1;
    }
    int best = 50;
    for (long percent = 50, lost = 0, least = 0; percent < 100; percent++) {
        lost += gains[percent];
        best = lost < least ? (int)percent + 1 : best;
        least = lost < least ? lost : least;
    }
    return best / 100.0;
}

static mere_status choose_threshold(const mere_model *model, const mere_data *data,
                                    const mere_progress *progress, double *threshold) {
    mere_sequences_report report = {0};
    mere_examples examples;
    mere_status status = mere_examples_for(&examples, model, data);
    if (status == MERE_OK && examples.scored == MERE_SCORED_FITTED) {
        status =
            mere_fail(MERE_EINVAL, "these sequences were all fitted, so they cannot validate a "
                                   "threshold: give others, or state one");
    }
    status = status == MERE_OK ? mere_score_answers(model, data, progress, &report) : status;
    *threshold = status == MERE_OK ? best_threshold(&examples, &report) : 0;
    mere_sequences_report_release(&report);
    mere_examples_release(&examples);
    return status;
}

static mere_status choose(const mere_model *model, const mere_data *data, double *room,
                          mere_window_options *chosen) {
    const bool gated = mere_sample_rate(model) > 0 && chosen->hop == 0;
    for (size_t s = 0; s < data->count; s++) {
        room[s] = (double)mere_sequence(data, s).rows;
    }
    if (chosen->window == 0) {
        chosen->window = (size_t)(gated ? 1.5 * quantile(room, data->count, 0.99)
                                        : quantile(room, data->count, 0.5));
    }
    chosen->hop = gated || chosen->hop ? chosen->hop : mere_divide_up(chosen->window, 2);
    if (chosen->window == 0 || chosen->window > MOST_STEPS || chosen->hop > MOST_STEPS ||
        !(chosen->threshold <= 1)) {
        return mere_fail(MERE_EINVAL, "the window and the hop must be from 1 to 1e9 steps, and the "
                                      "threshold at most 1");
    }
    MERE_TRY(check_overlap(gated ? 1 : mere_divide_up(chosen->window, chosen->hop)));
    return chosen->threshold >= 0
               ? MERE_OK
               : choose_threshold(model, data, chosen->progress, &chosen->threshold);
}

mere_status mere_set_windows(mere_model *model, const mere_data *data,
                             const mere_window_options *options) {
    if (!mere_takes_sequences(model) || !mere_model_task(model)->classes) {
        return mere_fail(MERE_EINVAL, "only a classifier can have windows");
    }
    MERE_TRY(mere_data_check_for(model, data, true));
    mere_window_options chosen = options ? *options : (mere_window_options){MERE_WINDOW_DEFAULTS};
    double *room = mere_alloc(data->count, sizeof *room);
    const mere_status status = room ? choose(model, data, room, &chosen) : MERE_ENOMEM;
    free(room);
    MERE_TRY(status);
    mere_spec *task = ((const mere_network_options *)model->spec->options)->task;
    MERE_TRY(mere_spec_set_real(task, "threshold", chosen.threshold));
    MERE_TRY(mere_spec_set_count(task, "hop", chosen.hop));
    return mere_spec_set_count(task, "window", chosen.window);
}
