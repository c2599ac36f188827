// Sequences as the engine takes them: each with one row of targets, and split for testing.
#ifndef MERE_DATA_EXAMPLES_H
#define MERE_DATA_EXAMPLES_H

#include "data/data.h"

enum { MERE_MOST_CLASSES = 4096 };

// They are in a fixed, shuffled order of which every beginning has the classes in proportion.
typedef struct {
    mere_series *series;  // the targets of a class are 1 for itself and 0 for the others
    size_t *indices;      // where each is in the data
    size_t count, channels, outputs;
    const char **classes;  // sorted, and ending with NULL; NULL for regression
    double *class_rows;
    double *weights;     // of each, from the data or else 1
    bool exact_weights;  // as in the data
    bool has_gaps;       // distinct examples leave out some that have only part of their targets

    size_t training;     // the first so many; the rest are held out
    mere_scored scored;  // which are to be scored
} mere_examples;

// For a new model, from checked data. Release the examples even after a failure.
mere_status mere_examples_init(mere_examples *examples, const mere_data *data,
                               double test_fraction);

// For a fitted model: with its classes, and its split if this is the data that it was fitted to. A
// label that it does not know has only zeros as targets. Release them even after a failure.
mere_status mere_examples_for(mere_examples *examples, const mere_model *model,
                              const mere_data *data);
void mere_examples_release(mere_examples *examples);

// The training examples that have a weight and all their targets, with those that are alike as one
// of their summed weight, since leaving out only one of them would validate nothing. Their order
// does not depend on that of the data. They have no indices, and last as long as the examples.
// Release them even after a failure.
mere_status mere_examples_distinct(const mere_examples *examples, mere_examples *distinct);

// The class of a labelled example, or `outputs` for a label that is none of them.
static inline size_t mere_example_class(const mere_examples *examples, size_t index) {
    return (size_t)(examples->class_rows + examples->outputs - examples->series[index].targets);
}

// Those from this one on are scored.
static inline size_t mere_first_scored(const mere_examples *examples) {
    return examples->scored == MERE_SCORED_HELD_OUT ? examples->training : 0;
}

#endif
