#include "table/sequence_set.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"
#include "table/cell.h"

#include <math.h>

sequence_set sequences_start(const sequence_options *options) {
    sequence_set set = {.regression = options->labels == LABELS_VALUES, .options = *options};
    if (!options->missing || !parse_number(span_of(options->missing), &set.marker)) {
        set.marker = NAN;
    }
    return set;
}

bool sequences_finish(sequence_set *set) {
    const double *values = set->values;
    for (size_t i = 0; i < set->count; i++) {
        set->series[i].inputs = values;
        values += set->series[i].rows * set->channels;
    }
    return (set->count > 0 || fail("it has no sequences")) &&
           (set->labels || !set->options.labelled || fail("its sequences have no labels"));
}

void sequences_free(sequence_set *set) {
    for (size_t i = 0; i < set->label_count; i++) {
        free(set->labels[i]);
    }
    for (size_t i = 0; i < set->id_count; i++) {
        free(set->ids[i]);
    }
    for (size_t i = 0; set->names && set->names[i]; i++) {
        free(set->names[i]);
    }
    free(set->names);
    free(set->labels);
    free(set->ids);
    free(set->id_name);
    free(set->series);
    free(set->values);
    *set = (sequence_set){0};
}

double *add_sequence(sequence_set *set, size_t rows) {
    set->series = reserve(set->series, &set->capacity, set->count + 1, sizeof *set->series);
    set->series[set->count++] = (mere_series){.rows = rows};
    set->value_count += rows * set->channels;
    set->values = reserve(set->values, &set->value_capacity, set->value_count + 1, sizeof(double));
    return set->values + set->value_count - rows * set->channels;
}

bool trim_padding(sequence_set *set) {
    mere_series *last = &set->series[set->count - 1];
    size_t gaps = 0;
    while (gaps < last->rows * set->channels && isnan(set->values[set->value_count - 1 - gaps])) {
        gaps++;
    }
    last->rows -= gaps / set->channels;
    set->value_count -= gaps / set->channels * set->channels;
    return last->rows > 0 || fail("the sequence has no values");
}

bool read_label_number(span text, double *value) {
    unsigned clues = 0;
    return read_cell(text, &(cell_style){0}, value, &clues) == CELL_NUMBER;
}

static bool is_class(const char *const *classes, span text) {
    for (; classes && *classes; classes++) {
        if (strlen(*classes) == span_length(text) &&
            memcmp(*classes, text.start, span_length(text)) == 0) {
            return true;
        }
    }
    return false;
}

// A whole number is one label however it is spelled, as in 1 and 1.0000000e+00, unless the model
// has a class of that very spelling.
static char *class_named(const sequence_set *set, span text) {
    double value = 0;
    const bool whole =
        read_label_number(text, &value) && value == floor(value) && fabs(value) < 1e15;
    const bool respelled = whole && (value < 0 || memchr(text.start, '.', span_length(text)));
    return respelled && !is_class(set->options.classes, text) ? format_text("%.0f", value + 0.0)
                                                              : printable_copy(text);
}

bool add_label(sequence_set *set, span text) {
    if (!set->options.labelled) {
        return true;
    }
    // "?" may well be one of the characters that are told apart
    if (span_length(text) == 0 || (!set->regression && is_one_of(text, "NaN"))) {
        return fail("the label is missing");
    }
    double value = 0;
    if (set->regression && !read_sequence_value(set, text, &value)) {
        return fail("the target %s", failure_message());
    }
    set->labels =
        reserve(set->labels, &set->label_capacity, set->label_count + 1, sizeof *set->labels);
    set->labels[set->label_count++] =
        set->regression ? format_text("%.17g", value) : class_named(set, text);
    return true;
}

void add_id(sequence_set *set, span text) {
    set->ids = reserve(set->ids, &set->id_capacity, set->id_count + 1, sizeof *set->ids);
    set->ids[set->id_count++] = printable_copy(text);
}

bool read_sequence_value(const sequence_set *set, span text, double *value) {
    const cell_style style = {.missing = set->options.missing};
    unsigned clues = 0;
    const cell_kind kind = read_cell(text, &style, value, &clues);
    *value = *value == set->marker ? NAN : *value;
    return kind <= CELL_NUMBER || fail("\"%s\" is not a number", excerpt_of(text).text);
}
