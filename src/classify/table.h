// A model's features of some examples, in memory, as a ridge regression takes them.
#ifndef MERE_CLASSIFY_TABLE_H
#define MERE_CLASSIFY_TABLE_H

#include "data/examples.h"
#include "readout/leave_one_out.h"

// The most rows of a table, and so the widest matrix that is factorised for an automatic model.
enum { MERE_MOST_TABLE_ROWS = 4096 };

// Quantities are in the model's scaled units, and classes are 1 or 0.
typedef struct {
    mere_design design;  // at first, of all the features with the readout's penalty scales
    double *values;      // less the shift
    double *shift, *factors, *targets;
    size_t *columns;
} mere_feature_table;

// Runs the model over the first `count` distinct examples, or all if there are fewer. Release the
// table even after a failure.
mere_status mere_feature_table_init(mere_feature_table *table, const mere_model *model,
                                    const mere_examples *examples, size_t count,
                                    const mere_progress *progress);
void mere_feature_table_release(mere_feature_table *table);

// Leaves only the kept features in the design.
void mere_feature_table_keep(mere_feature_table *table, const bool *kept);

// Makes the sums of all the examples after the table's, for the model that made it. Release them
// even after a failure.
mere_status mere_feature_table_sum_others(const mere_feature_table *table, const mere_model *model,
                                          const mere_examples *examples,
                                          const mere_progress *progress, mere_gram_sums *sums);

#endif
