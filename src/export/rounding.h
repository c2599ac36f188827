// What the arithmetic of exported code does to a model's outputs.
#ifndef MERE_EXPORT_ROUNDING_H
#define MERE_EXPORT_ROUNDING_H

#include "evaluate/score.h"
#include "export/code.h"

// Some rows, with a model's outputs as their targets.
typedef struct {
    mere_rows rows;  // borrows the inputs and `first`
    double *outputs;
} mere_echo;

// Release it even after a failure.
mere_status mere_echo_init(mere_echo *echo, const mere_model *model, const mere_rows *rows,
                           const mere_progress *progress);
void mere_echo_release(mere_echo *echo);

// Scores complete code. In double precision the model stands for it.
mere_status mere_code_score(const mere_code *code, const mere_rows *rows,
                            const mere_progress *progress, mere_score *score);

// Without data: how far the code strays from `original` on generated inputs, as a
// share of the outputs' standard deviation. It is infinite if either diverges there.
mere_status mere_estimate_rounding(const mere_model *original, const mere_code *code,
                                   double *rounding);

#endif
