// A whole model as a program: its layers' operations, between those that scale inputs and outputs.
#ifndef MERE_EXPORT_CODE_H
#define MERE_EXPORT_CODE_H

#include "layers/code/program.h"
#include "model/model.h"

typedef struct {
    mere_program program;
    const mere_model *model;
    mere_slice features;   // the readout's input
    size_t readout;        // its first operation
    mere_slice sharpness;  // what `likeliest` takes; nothing unless the model is a classifier
    mere_slice primed;     // counts the priming steps; nothing unless the model has them
    bool pcm;              // the inputs are 16-bit samples of sound, of which none is missing

    // Only in integers: what 1 stands for in each input and output, in the data's units, and in
    // each feature.
    double *input_units, *output_units, *feature_units;
} mere_code;

static inline bool mere_is_integer(mere_precision precision) {
    return precision == MERE_I16 || precision == MERE_I8;
}

// Lowers a model for a precision, with its products still as matrices and all its numbers still
// real. Release the code even after a failure.
mere_status mere_code_lower(mere_code *code, const mere_model *model, mere_precision precision);
void mere_code_release(mere_code *code);

// Gives each matrix its smallest form, and merges equal constants. The code is then complete.
mere_status mere_code_finish(mere_code *code);

// Both of those, for floating point.
mere_status mere_code_of_reals(mere_code *code, const mere_model *model, mere_precision precision);

size_t mere_type_size(const mere_program *program, mere_value_type type);

// The mean that the model subtracts from an input, or adds to an output.
static inline double mere_mean_in(const double *scaling, size_t column) {
    return scaling ? scaling[column] : 0;
}

#endif
