// Shrinks a model of sequences by dropping features, and the filters that only they needed.
#ifndef MERE_SHRINK_FEATURES_H
#define MERE_SHRINK_FEATURES_H

#include "mere.h"

// Whether it answers for whole sequences by a plain ridge on pooled filters.
bool mere_shrinks_by_features(const mere_model *model);

// mere_task_shrink for such a model.
mere_status mere_shrink_features(const mere_model *model, const mere_data *data,
                                 const mere_shrink_options *options, mere_model **small,
                                 mere_shrink_report *report);

#endif
