// A Spires reservoir is a mere model of two layers, a spiking population and a linear readout.
#ifndef SPIRES_RESERVOIR_H
#define SPIRES_RESERVOIR_H

#include "mere.h"
#include "spires.h"

enum { POPULATION, READOUT };

struct spires_reservoir {
    mere_model *model;
    mere_state *state;
    size_t neurons, inputs, outputs;
    bool plastic;
    size_t washout, steps;  // since creation or the last reset
    bool output_known;      // `output` belongs to the present state and readout
    double *output, *voltages, *silence;

    // The first inputs that the readout was trained on, for coarse-graining, and the latest input.
    double *taught, *input;
    size_t taught_rows;
};

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const spires_status tried_ = (call);                                                       \
        if (tried_ != SPIRES_OK) {                                                                 \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

// These set the message of spires_last_error. They are macros so that analysers see the status.
void spires_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define refuse(...) (spires_set_error(__VA_ARGS__), SPIRES_ERR_INVALID_ARG)
#define require(pointers) ((pointers) ? SPIRES_OK : refuse("the reservoir or an array is NULL"))

spires_status spires_status_of(mere_status status);

// Zeros, or NULL with a message.
double *spires_doubles(size_t rows, size_t cols);

// mere takes NaN for a missing value, but Spires has no such thing.
spires_status spires_check_finite(const char *name, const double *values, size_t rows, size_t cols);

// Makes room for `taught`, after which rows can be added to it, as far as they fit.
spires_status spires_reserve_taught(spires_reservoir *reservoir);
void spires_note_taught(spires_reservoir *reservoir, const double *inputs, size_t rows);

// Makes a reservoir at rest out of a model, which it owns.
spires_status spires_wrap(mere_model *model, size_t washout, spires_reservoir **reservoir);

#endif
