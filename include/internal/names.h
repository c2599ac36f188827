// Names of columns, and labels of classes, as the command and Python match them with a model's.
#ifndef MERE_INTERNAL_NAMES_H
#define MERE_INTERNAL_NAMES_H

#include <mere.h>

// The lists end with NULL, and are NULL where the columns had no names.
typedef struct {
    const char *const *inputs, *const *targets;
} mere_names;

// Those of the model's task or, if it was fitted by hand, those that it was given. They last as
// long as the model is unchanged.
mere_names mere_model_names(const mere_model *model);

// Replaces both lists. It gives no task to a model that has none.
mere_status mere_model_set_names(mere_model *model, mere_names names);

// Notes what a classifier's labels were before they became text.
mere_status mere_model_set_label_type(mere_model *model, mere_label_type type);

// The type that was noted or, failing that, the one that all the classes are spelled as.
mere_label_type mere_model_label_type(const mere_model *model);

// Finds each label among the classes, which end with NULL: as it is spelled, or else as the only
// class that differs in nothing but case, outer spaces or the notation of a number, with true for 1
// and false for 0. A label that is none of them gets the number of classes.
mere_status mere_match_labels(const char *const *classes, const char *const *labels, size_t count,
                              size_t *indices);

// Whether a label is a number that is not whole.
bool mere_is_fraction(const char *label);

#endif
