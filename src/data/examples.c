#include "data/examples.h"

#include "base/random.h"
#include "internal/names.h"

#include <string.h>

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

static mere_status find_classes(mere_examples *examples, const mere_data *data) {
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
    // quantities seldom repeat, and unlike the names of classes they have fractions
    size_t fractions = 0;
    for (size_t c = 0; c < count; c++) {
        fractions += mere_is_fraction(classes[c]);
    }
    const size_t most_lone_classes = 2 * fractions > count ? 4 : 100;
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
static void draw(const mere_examples *examples, const mere_data *data, ticket *tickets,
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

static mere_status arrange(mere_examples *examples, const mere_data *data) {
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
        examples->series[s] = mere_sequence(data, index);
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

mere_status mere_examples_init(mere_examples *examples, const mere_data *data,
                               double test_fraction) {
    *examples =
        (mere_examples){.count = data->count, .channels = data->inputs, .outputs = data->targets};
    MERE_TRY(data->labels ? find_classes(examples, data) : MERE_OK);
    hold_out(examples, test_fraction);
    return arrange(examples, data);
}

// The labels as the model's classes spell them.
static mere_status respell(const char *const *classes, const mere_data *data,
                           const char ***labels) {
    size_t *indices = mere_alloc(data->count, sizeof *indices);
    *labels = mere_alloc(data->count, sizeof **labels);
    const mere_status status = indices && *labels
                                   ? mere_match_labels(classes, data->labels, data->count, indices)
                                   : MERE_ENOMEM;
    for (size_t s = 0; status == MERE_OK && s < data->count; s++) {
        (*labels)[s] = classes[indices[s]] ? classes[indices[s]] : data->labels[s];
    }
    free(indices);
    return status;
}

static mere_status split_as_fitted(mere_examples *examples, const mere_model *model,
                                   const mere_data *data) {
    const bool fitted = mere_was_fitted_to(model, data);
    hold_out(examples, fitted ? mere_model_task(model)->test_fraction : 0);
    examples->scored = fitted ? examples->scored : MERE_SCORED_OTHER;
    return arrange(examples, data);
}

mere_status mere_examples_for(mere_examples *examples, const mere_model *model,
                              const mere_data *data) {
    *examples = (mere_examples){0};
    MERE_TRY(mere_data_check_for(model, data, true));
    const mere_task_options *task = mere_model_task(model);
    *examples =
        (mere_examples){.count = data->count, .channels = data->inputs, .outputs = model->outputs};
    if (!task->classes) {
        return split_as_fitted(examples, model, data);
    }
    examples->classes = mere_clone(task->classes, model->outputs + 1, sizeof *task->classes);
    const char **labels = NULL;
    mere_status status = examples->classes ? respell(task->classes, data, &labels) : MERE_ENOMEM;
    mere_data respelled = *data;
    respelled.labels = labels;
    status = status == MERE_OK ? split_as_fitted(examples, model, &respelled) : status;
    free(labels);
    return status;
}

void mere_examples_release(mere_examples *examples) {
    free(examples->series);
    free(examples->indices);
    free(examples->classes);
    free(examples->class_rows);
    *examples = (mere_examples){0};
}
