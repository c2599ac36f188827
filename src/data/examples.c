#include "data/examples.h"

#include "base/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

mere_status mere_sequences_check(const mere_sequences *data) {
    if (!data || !data->series || data->count == 0 || data->channels == 0) {
        return mere_fail(MERE_EINVAL, "the data needs a sequence and a channel");
    }
    for (size_t s = 0; s < data->count; s++) {
        const mere_series *series = &data->series[s];
        if (series->rows == 0 || !series->inputs) {
            return mere_fail(MERE_EINVAL, "sequence %zu is empty", s);
        }
        for (size_t k = 0; k < series->rows * data->channels; k++) {
            if (isinf(series->inputs[k])) {
                return mere_fail(MERE_EINVAL, "step %zu of sequence %zu, channel %zu, is infinite",
                                 k / data->channels, s, k % data->channels);
            }
        }
    }
    return MERE_OK;
}

mere_status mere_sequences_check_for(const mere_model *model, const mere_sequences *data) {
    MERE_TRY(mere_sequences_check(data));
    const mere_task_options *task = model ? mere_model_task(model) : NULL;
    if (!task || !task->sequences) {
        return mere_fail(MERE_EINVAL, "the model was not fitted to whole sequences");
    }
    size_t classes = 0;
    while (task->classes && task->classes[classes]) {
        classes++;
    }
    if (task->classes && classes != model->outputs) {
        return mere_fail(MERE_EINVAL, "the model has %zu classes for %zu outputs", classes,
                         model->outputs);
    }
    return data->channels == model->inputs
               ? MERE_OK
               : mere_fail(MERE_EINVAL, "the model takes %zu channel%s, but the sequences have %zu",
                           model->inputs, model->inputs == 1 ? "" : "s", data->channels);
}

static mere_status check_answers(const mere_sequences *data) {
    if (!data->labels == !(data->values && data->targets > 0)) {
        return mere_fail(MERE_EINVAL, "the sequences need either labels or values%s",
                         data->labels ? ", not both" : "");
    }
    for (size_t s = 0; data->labels && s < data->count; s++) {
        if (!data->labels[s]) {
            return mere_fail(MERE_EINVAL, "sequence %zu has no label", s);
        }
    }
    for (size_t k = 0; !data->labels && k < data->count * data->targets; k++) {
        if (isinf(data->values[k])) {
            return mere_fail(MERE_EINVAL, "a target of sequence %zu is infinite",
                             k / data->targets);
        }
    }
    return MERE_OK;
}

mere_checksum mere_sequences_checksum(const mere_sequences *data) {
    uint64_t hash = 0;
    for (size_t s = 0; s < data->count; s++) {
        const mere_series *series = &data->series[s];
        hash = mere_hash_values(series->inputs, series->rows * data->channels, hash);
        hash = data->labels
                   ? XXH3_64bits_withSeed(data->labels[s], strlen(data->labels[s]), hash)
                   : mere_hash_values(data->values + s * data->targets, data->targets, hash);
    }
    mere_checksum checksum;
    snprintf(checksum.text, sizeof checksum.text, "%016" PRIx64, hash);
    return checksum;
}

// ---- Classes

// Whole numbers come first, by their values.
static int compare_labels(const void *left, const void *right) {
    const char *labels[] = {*(const char *const *)left, *(const char *const *)right};
    long long values[2];
    bool whole[2];
    for (size_t i = 0; i < 2; i++) {
        char *end = NULL;
        values[i] = strtoll(labels[i], &end, 10);
        whole[i] = end != labels[i] && *end == '\0';
    }
    if (whole[0] != whole[1]) {
        return whole[0] ? -1 : 1;
    }
    if (whole[0] && values[0] != values[1]) {
        return values[0] < values[1] ? -1 : 1;
    }
    return strcmp(labels[0], labels[1]);
}

static mere_status find_classes(mere_examples *examples, const mere_sequences *data) {
    const char **classes = examples->classes = mere_alloc(data->count + 1, sizeof *classes);
    if (!classes) {
        return MERE_ENOMEM;
    }
    memcpy(classes, data->labels, data->count * sizeof *classes);
    qsort(classes, data->count, sizeof *classes, compare_labels);
    size_t count = 1;
    for (size_t s = 1; s < data->count; s++) {
        if (strcmp(classes[s], classes[count - 1]) != 0) {
            classes[count++] = classes[s];
        }
    }
    classes[count] = NULL;
    examples->outputs = count;
    if (count == 1) {
        return mere_fail(MERE_EINVAL, "there is only one class, \"%s\": nothing to tell apart",
                         classes[0]);
    }
    const size_t most_lone_classes = 100;
    if (count > (count == data->count ? most_lone_classes : MERE_MOST_CLASSES)) {
        return mere_fail(MERE_EINVAL,
                         "%zu sequences have %zu different labels, which are too many "
                         "for classes; if they are quantities, fit a regression",
                         data->count, count);
    }
    return MERE_OK;
}

// `outputs` for a label that is none of them.
static size_t class_of(const mere_examples *examples, const char *label) {
    const char **found =
        bsearch(&label, examples->classes, examples->outputs, sizeof label, compare_labels);
    return found ? (size_t)(found - examples->classes) : examples->outputs;
}

// ---- The order

typedef struct {
    size_t index, group;
    double place;
    uint64_t lot;
} ticket;

static int compare_tickets(const void *left, const void *right) {
    const ticket *a = left;
    const ticket *b = right;
    return a->place != b->place ? (a->place > b->place) - (a->place < b->place)
                                : (a->lot > b->lot) - (a->lot < b->lot);
}

// Shuffles, and then spreads each class evenly from the very start. `sizes` has room for twice
// the groups.
static void draw(const mere_examples *examples, const mere_sequences *data, ticket *tickets,
                 size_t *sizes) {
    size_t *taken = sizes + examples->outputs + 1;
    for (size_t s = 0; s < data->count; s++) {
        const size_t group = data->labels ? class_of(examples, data->labels[s]) : 0;
        tickets[s] = (ticket){s, group, 0, mere_seed_at(0, s)};
        sizes[group]++;
    }
    qsort(tickets, data->count, sizeof *tickets, compare_tickets);
    for (ticket *t = tickets; t < tickets + data->count; t++) {
        t->place = (double)taken[t->group]++ / (double)sizes[t->group];
    }
    qsort(tickets, data->count, sizeof *tickets, compare_tickets);
}

static mere_status arrange(mere_examples *examples, const mere_sequences *data) {
    const size_t outputs = examples->outputs;
    ticket *tickets = mere_alloc(data->count, sizeof *tickets);
    size_t *sizes = mere_alloc(2 * (outputs + 1), sizeof *sizes);
    examples->series = mere_alloc(data->count, sizeof *examples->series);
    examples->indices = mere_alloc(data->count, sizeof *examples->indices);
    // each class's row is a window on a single 1 among zeros
    examples->class_rows = mere_alloc(2 * outputs + 1, sizeof(double));
    const bool made =
        tickets && sizes && examples->series && examples->indices && examples->class_rows;
    if (made) {
        examples->class_rows[outputs] = 1;
        draw(examples, data, tickets, sizes);
    }
    for (size_t s = 0; made && s < data->count; s++) {
        const size_t index = examples->indices[s] = tickets[s].index;
        examples->series[s] = data->series[index];
        examples->series[s].targets = data->labels
                                          ? examples->class_rows + outputs - tickets[s].group
                                          : data->values + index * outputs;
    }
    free(tickets);
    free(sizes);
    return made ? MERE_OK : MERE_ENOMEM;
}

// Training keeps two sequences, and one of each class.
static void hold_out(mere_examples *examples, double fraction) {
    const size_t count = examples->count;
    const size_t least = mere_min(examples->classes ? examples->outputs : 2, count);
    const size_t wanted = fraction > 0 ? mere_max((size_t)lround(fraction * (double)count), 1) : 0;
    examples->training = count - mere_min(wanted, count - least);
    examples->scored = examples->training < count ? MERE_SCORED_HELD_OUT : MERE_SCORED_FITTED;
}

mere_status mere_examples_init(mere_examples *examples, const mere_sequences *data,
                               double test_fraction) {
    *examples = (mere_examples){0};
    MERE_TRY(mere_sequences_check(data));
    MERE_TRY(check_answers(data));
    if (!(test_fraction >= 0 && test_fraction < 1)) {
        return mere_fail(MERE_EINVAL, "the test fraction must be 0 or more and below 1, not %g",
                         test_fraction);
    }
    *examples =
        (mere_examples){.count = data->count, .channels = data->channels, .outputs = data->targets};
    MERE_TRY(data->labels ? find_classes(examples, data) : MERE_OK);
    hold_out(examples, test_fraction);
    return arrange(examples, data);
}

mere_status mere_examples_for(mere_examples *examples, const mere_model *model,
                              const mere_sequences *data) {
    *examples = (mere_examples){0};
    MERE_TRY(mere_sequences_check_for(model, data));
    MERE_TRY(check_answers(data));
    const mere_task_options *task = mere_model_task(model);
    if (task->classes ? !data->labels : data->labels || data->targets != model->outputs) {
        return task->classes
                   ? mere_fail(MERE_EINVAL, "a classifier needs labels, not values")
                   : mere_fail(MERE_EINVAL, "the model needs %zu value%s for each sequence",
                               model->outputs, model->outputs == 1 ? "" : "s");
    }
    *examples = (mere_examples){
        .count = data->count, .channels = data->channels, .outputs = model->outputs};
    if (task->classes) {
        examples->classes = mere_clone(task->classes, model->outputs + 1, sizeof *task->classes);
        MERE_TRY(examples->classes ? MERE_OK : MERE_ENOMEM);
    }
    const bool fitted =
        task->checksum && strcmp(task->checksum, mere_sequences_checksum(data).text) == 0;
    hold_out(examples, fitted ? task->test_fraction : 0);
    examples->scored = fitted ? examples->scored : MERE_SCORED_OTHER;
    return arrange(examples, data);
}

void mere_examples_release(mere_examples *examples) {
    free(examples->series);
    free(examples->indices);
    free(examples->classes);
    free(examples->class_rows);
    *examples = (mere_examples){0};
}

mere_status mere_examples_rows(const mere_examples *examples, size_t first, size_t end,
                               mere_padded *padded) {
    const size_t count = end - first;
    const size_t width = examples->outputs;
    size_t steps = 0;
    for (size_t s = first; s < end; s++) {
        steps += examples->series[s].rows;
    }
    *padded = (mere_padded){{mere_clone(examples->series + first, count, sizeof(mere_series)),
                             mere_alloc(count, sizeof(size_t)), count},
                            mere_alloc(mere_times(steps, width), sizeof(double))};
    if (!padded->rows.series || !padded->rows.first || !padded->targets) {
        return MERE_ENOMEM;
    }
    double *next = padded->targets;
    for (size_t s = 0; s < count; s++) {
        mere_series *series = &padded->rows.series[s];
        const size_t last = padded->rows.first[s] = series->rows - 1;
        for (size_t k = 0; k < last * width; k++) {
            next[k] = NAN;
        }
        memcpy(next + last * width, series->targets, width * sizeof *next);
        series->targets = next;
        next += series->rows * width;
    }
    return MERE_OK;
}

void mere_padded_release(mere_padded *padded) {
    free(padded->rows.series);
    free(padded->rows.first);
    free(padded->targets);
}
