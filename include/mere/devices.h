// Models for small devices: the best one within a budget of memory, and classifiers of streams.
#ifndef MERE_DEVICES_H
#define MERE_DEVICES_H

#include "export.h"

// Each limit is on the like figure of mere_footprint; 0 is none.
typedef struct {
    size_t flash_bytes, ram_bytes, weight_bytes;
    mere_precision precision;
    bool arduino;  // count the code as for an AVR
    size_t seed;
    const mere_progress *progress;
} mere_memory_budget;

// Gives the best model whose export with this data fits the budget, or fails if none does. It tries
// mere_task_shrink and, for a classifier, also a choice of short filters and a small fine-tuned
// reservoir. The report, which may be NULL, is that of the export, but its `original` is the score
// of the model that was given.
MERE_API mere_status mere_shrink_to_fit(const mere_model *model, const mere_data *data,
                                        const mere_memory_budget *budget, mere_model **small,
                                        mere_export_report *report);

// ---- Streams
//
// A classifier runs from rest over windows of the stream, and answers at the end of each. Windows
// begin every `hop` steps. In sound, unless a hop is given, one begins where the level rises above
// the noise, and ends where it falls back.

typedef struct {
    size_t window, hop;  // in steps; 0 to choose them from the sequences' lengths
    double threshold;    // the least probability of an answer; negative to choose it
    const mere_progress *progress;
} mere_window_options;
#define MERE_WINDOW_DEFAULTS .threshold = (-1)

// Makes a classifier one of streams, by setting `window`, `hop` and `threshold` in its task. A
// threshold is chosen on the sequences that were not fitted.
MERE_API mere_status mere_set_windows(mere_model *model, const mere_data *data,
                                      const mere_window_options *options);

enum { MERE_NONE = -1, MERE_PENDING = -2 };

typedef struct {
    int label;    // a class; MERE_NONE if a window ended on no likely one; otherwise MERE_PENDING
    int percent;  // the probability of the window's likeliest class
} mere_answer;

// All that one stream remembers. The model must outlast it.
typedef struct mere_listener mere_listener;
MERE_API mere_status mere_listener_new(const mere_model *model, mere_listener **listener);
MERE_API void mere_listener_free(mere_listener *listener);

// Feeds the stream's next rows, and writes an answer for each. It allocates nothing.
MERE_API mere_status mere_listen(mere_listener *listener, size_t rows, const double *inputs,
                                 mere_answer *answers);

// Ends a sound that the stream stopped in the middle of.
MERE_API mere_answer mere_listen_end(mere_listener *listener);

#endif
