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

// Shuffles tickets that have their index and group, and then spreads each class evenly from the
// very start.
static mere_status draw(size_t groups, ticket *tickets, size_t count) {
    size_t *sizes = mere_alloc(2 * groups, sizeof *sizes);
    MERE_TRY(sizes ? MERE_OK : MERE_ENOMEM);
    size_t *taken = sizes + groups;
    for (size_t s = 0; s < count; s++) {
        tickets[s].lot = mere_seed_at(0, s);
        sizes[tickets[s].group]++;
    }
    qsort(tickets, count, sizeof *tickets, compare_tickets);
    for (ticket *t = tickets; t < tickets + count; t++) {
        t->place = (double)taken[t->group]++ / (double)sizes[t->group];
    }
    qsort(tickets, count, sizeof *tickets, compare_tickets);
    free(sizes);
    return MERE_OK;
}

// Makes room for `count` examples. Each class's row is a window on a single 1 among zeros.
static mere_status make_room(mere_examples *examples, size_t count) {
    examples->series = mere_alloc(count, sizeof *examples->series);
    examples->weights = mere_alloc(count, sizeof *examples->weights);
    examples->class_rows = mere_alloc(2 * examples->outputs + 1, sizeof(double));
    MERE_TRY(examples->series && examples->weights && examples->class_rows ? MERE_OK : MERE_ENOMEM);
    examples->class_rows[examples->outputs] = 1;
    return MERE_OK;
}

static mere_status arrange(mere_examples *examples, const mere_data *data) {
    const size_t outputs = examples->outputs;
    examples->exact_weights = data->exact_weights;
    examples->indices = mere_alloc(data->count, sizeof *examples->indices);
    ticket *tickets = mere_alloc(data->count, sizeof *tickets);
    mere_status status =
        tickets && examples->indices ? make_room(examples, data->count) : MERE_ENOMEM;
    for (size_t s = 0; status == MERE_OK && s < data->count; s++) {
        tickets[s] = (ticket){s, .group = data->labels ? class_of(examples, data->labels[s]) : 0};
    }
    status = status == MERE_OK ? draw(outputs + 1, tickets, data->count) : status;
    for (size_t s = 0; status == MERE_OK && s < data->count; s++) {
        const size_t index = examples->indices[s] = tickets[s].index;
        examples->weights[s] = data->weights ? data->weights[index] : 1;
        examples->series[s] = mere_sequence(data, index);
        examples->series[s].targets = data->labels
                                          ? examples->class_rows + outputs - tickets[s].group
                                          : data->values + index * outputs;
    }
    free(tickets);
    return status;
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
    free(examples->weights);
    *examples = (mere_examples){0};
}

// ---- Distinct examples

typedef struct {
    const mere_examples *examples;
    size_t index;
    double weight;
} member;

// Missing values come last.
static int compare_values(const double *a, const double *b, size_t count) {
    for (size_t k = 0; k < count; k++) {
        if (a[k] != b[k] && !(isnan(a[k]) && isnan(b[k]))) {
            return a[k] < b[k] || isnan(b[k]) ? -1 : 1;
        }
    }
    return 0;
}

// A change of units leaves this order as it is, which a hash would not.
static int compare_members(const void *left, const void *right) {
    const mere_examples *examples = ((const member *)left)->examples;
    const mere_series *a = &examples->series[((const member *)left)->index];
    const mere_series *b = &examples->series[((const member *)right)->index];
    if (a->rows != b->rows) {
        return a->rows < b->rows ? -1 : 1;
    }
    const int order = compare_values(a->inputs, b->inputs, a->rows * examples->channels);
    return order ? order : compare_values(a->targets, b->targets, examples->outputs);
}

// Lists them in that order, and counts them.
static size_t list_members(const mere_examples *examples, member *members, bool *has_gaps) {
    size_t count = 0;
    for (size_t s = 0; s < examples->training; s++) {
        size_t known = 0;
        for (size_t m = 0; !examples->classes && m < examples->outputs; m++) {
            known += !isnan(examples->series[s].targets[m]);
        }
        const bool whole = examples->classes ? mere_example_class(examples, s) < examples->outputs
                                             : known == examples->outputs;
        *has_gaps |= !whole && known > 0;
        if (whole && examples->weights[s] > 0) {
            members[count++] = (member){examples, s, examples->weights[s]};
        }
    }
    qsort(members, count, sizeof *members, compare_members);
    size_t distinct = 0;
    for (size_t k = 0; k < count; k++) {
        if (distinct > 0 && compare_members(&members[distinct - 1], &members[k]) == 0) {
            members[distinct - 1].weight += members[k].weight;
        } else {
            members[distinct++] = members[k];
        }
    }
    return distinct;
}

static mere_status take_members(const mere_examples *examples, member *members, ticket *tickets,
                                mere_examples *distinct) {
    const size_t outputs = examples->outputs;
    const size_t count = list_members(examples, members, &distinct->has_gaps);
    if (count < 2) {
        return mere_fail(MERE_EINVAL,
                         "too few sequences: %zu that differ, with all their targets, can be "
                         "fitted, and 2 are needed",
                         count);
    }
    distinct->count = distinct->training = count;
    for (size_t k = 0; k < count; k++) {
        tickets[k] = (ticket){
            k, .group = examples->classes ? mere_example_class(examples, members[k].index) : 0};
    }
    MERE_TRY(draw(outputs, tickets, count));
    MERE_TRY(make_room(distinct, count));
    for (size_t s = 0; s < count; s++) {
        distinct->series[s] = examples->series[members[tickets[s].index].index];
        distinct->weights[s] = members[tickets[s].index].weight;
        if (examples->classes) {
            distinct->series[s].targets = distinct->class_rows + outputs - tickets[s].group;
        }
    }
    distinct->classes =
        examples->classes ? mere_clone(examples->classes, outputs + 1, sizeof(char *)) : NULL;
    return distinct->classes || !examples->classes ? MERE_OK : MERE_ENOMEM;
}

mere_status mere_examples_distinct(const mere_examples *examples, mere_examples *distinct) {
    *distinct = (mere_examples){.channels = examples->channels,
                                .outputs = examples->outputs,
                                .exact_weights = examples->exact_weights};
    member *members = mere_alloc(examples->training, sizeof *members);
    ticket *tickets = mere_alloc(examples->training, sizeof *tickets);
    const mere_status status =
        members && tickets ? take_members(examples, members, tickets, distinct) : MERE_ENOMEM;
    free(members);
    free(tickets);
    return status;
}
