// The three stages of a block: feed each lane its rows, run the layers, read each lane's results.
#ifndef MERE_MODEL_ADVANCE_H
#define MERE_MODEL_ADVANCE_H

#include "model/state.h"

// What went wrong, noted by whichever thread met it and put into words by the calling one.
typedef struct {
    enum { MERE_SOUND, MERE_BAD_INPUT, MERE_BAD_TARGET, MERE_DIVERGED, MERE_LAYER_FAILED } kind;
    size_t row, column;
    double value;
    const char *reason;  // a layer's, which lasts as long as the memory that it ran in
} mere_fault;

// Sets the error message. `series` is SIZE_MAX where there is only one.
mere_status mere_fault_status(const mere_fault *fault, size_t series);

typedef struct {
    bool readout;   // run the readout too, if it has weights
    bool taught;    // the feedback is the targets that were fed; otherwise it takes single steps
    bool training;  // passed on to the layers
    mere_status *adapting;  // likewise
    size_t unread;          // the first steps of the block, whose features and outputs nobody reads
} mere_pass;

// Feeds `steps` rows of a series from `row` on, with their targets if the pass is taught.
bool mere_feed(const mere_model *model, const mere_memory *memory, size_t lane,
               const mere_series *series, size_t row, size_t steps, mere_pass pass,
               mere_fault *fault);

// Takes the model's priming steps, if a single stream is at rest and has been fed.
void mere_prime(const mere_model *model, const mere_memory *memory, mere_pass pass);

// Runs all lanes, and moves their clocks on. It primes a single stream first.
void mere_advance(const mere_model *model, const mere_memory *memory, size_t steps, mere_pass pass);

// Whether every layer took all of a lane's steps in the block, which began at `row`.
bool mere_advanced(const mere_memory *memory, size_t lane, size_t row, mere_fault *fault);

// Checks mere_advanced, and reads features or outputs of steps first to end of the block, which
// began at `row`.
bool mere_collect(const mere_model *model, const mere_memory *memory, size_t lane, bool features,
                  size_t row, size_t first, size_t end, double *out, mere_fault *fault);

// Takes a single stream through one row of a series, for a caller that reads only its state. The
// readout runs only if it is fed back.
mere_status mere_advance_row(const mere_model *model, const mere_memory *memory,
                             const mere_series *series, size_t row);

#endif
