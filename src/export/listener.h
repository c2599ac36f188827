// What the library's listener and the exported one share.
#ifndef MERE_EXPORT_LISTENER_H
#define MERE_EXPORT_LISTENER_H

#include "model/model.h"

#include <math.h>

enum { MERE_STREAM_COUNTERS = 5 };

// The windows that may be open at once; 0 for a model that is no classifier of streams.
static inline size_t mere_open_windows(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    return !task || !task->classes || task->window == 0 ? 0
           : task->hop                                  ? mere_divide_up(task->window, task->hop)
                                                        : 1;
}

static inline int mere_least_percent(const mere_model *model) {
    return (int)round(100 * mere_model_task(model)->threshold);
}

#endif
