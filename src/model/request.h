// What a run over whole series is asked to do, and where its rows go.
#ifndef MERE_MODEL_REQUEST_H
#define MERE_MODEL_REQUEST_H

#include "model/state.h"

// the multiply-adds between two progress reports: some tens of milliseconds
#define MERE_WORK_PER_REPORT 1e8

// One row of features or outputs, and where in the data it belongs.
typedef struct {
    const double *values;
    size_t series, row;
} mere_row;

// Takes the rows a batch at a time, on the calling thread and outside any parallel region of the
// stream's, so it may use all threads itself. Each row comes once, in an order that is not that of
// time unless `in_order` is set, but is the same in every run with as many threads.
typedef struct {
    mere_status (*take)(void *context, const mere_row *rows, size_t count);
    void (*restart)(void *context);  // forget all rows so far: they will come again
    void *context;
    size_t batch_rows;  // about how many to take at once
} mere_consumer;

// Receives the state, with its last output, after a row of a series.
typedef struct {
    size_t series, row;
    mere_state *state;
} mere_stop;

typedef struct {
    const mere_series *series;
    size_t count;
    size_t skip;     // rows at the start of each series that are run but not delivered
    bool last_only;  // deliver only each series' last row
    bool features;   // deliver what the readout sees, which is not unscaled, and not the outputs
    bool training;   // tell the layers so, and feed back the series' targets instead of the outputs
    bool in_order;   // one stream, in order of time
    mere_status *adapting;    // see mere_block; it needs `in_order`, and a model that may change
    const mere_state *start;  // of every series; NULL for rest
    mere_state *end;          // receives the state after the last series, on success; may be NULL
    double *out;              // the delivered rows, series after series; or NULL, and a consumer
    mere_consumer consumer;
    const mere_stop *stops;  // rising strictly by series and row; not with features or last_only
    size_t stop_count;
    const mere_progress *progress;
    const char *stage;  // for progress reports; "running" if NULL
} mere_stream;

#endif
