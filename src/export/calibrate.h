// Makes integer code from data: finds each value's range, and refits the readout to what the
// rounded network really gives it.
#ifndef MERE_EXPORT_CALIBRATE_H
#define MERE_EXPORT_CALIBRATE_H

#include "data/split.h"
#include "export/code.h"

// The rows' targets must be the model's own outputs. With `refit`, *refit becomes whether that was
// done; NULL skips it. Release the code even after a failure.
mere_status mere_code_of_integers(mere_code *code, const mere_model *model,
                                  mere_precision precision, const mere_rows *rows,
                                  const mere_progress *progress, bool *refit);

#endif
