// Decides how a stream's rows are shared among threads and vector lanes.
#ifndef MERE_MODEL_PLAN_H
#define MERE_MODEL_PLAN_H

#include "model/advance.h"
#include "model/request.h"

// Rows start to end of a series, of which those from `own` on are this piece's to deliver.
typedef struct {
    size_t series;
    size_t start, own, end;
    size_t out_row;  // where the series' first delivered row goes
    size_t seam;     // if own > 0: the number of the seam between it and the piece before
} mere_piece;

typedef struct {
    size_t workers, lanes;
    mere_piece *pieces;  // in order of series and time
    size_t piece_count, seam_count;
    size_t *queues;  // worker w runs pieces queues[w] up to queues[w + 1]
    size_t steps;    // in all pieces
} mere_plan;

#define MERE_NEVER SIZE_MAX

// How alike two states must be to count as one: a few dozen roundings.
double mere_seam_tolerance(const mere_model *model);

// Measures the steps that the model takes to forget where it started, with a margin. It gives
// MERE_NEVER, after little work, if that is too long to help or if cutting would gain nothing.
mere_status mere_measure_lead(const mere_model *model, const mere_stream *stream,
                              const mere_state *start, mere_pass pass, size_t *lead);

// Pieces start `lead` rows early. Release the plan even after a failure.
mere_status mere_plan_init(mere_plan *plan, const mere_model *model, const mere_stream *stream,
                           size_t lead);
void mere_plan_release(mere_plan *plan);

// The first row of a series that is delivered.
static inline size_t mere_first_delivered(const mere_stream *stream, size_t series) {
    const size_t rows = stream->series[series].rows;
    return stream->last_only ? rows - 1 : mere_min(stream->skip, rows);
}

#endif
