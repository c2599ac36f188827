// What predict puts out for a model of whole sequences.
#ifndef CLI_SHARED_SEQUENCE_ANSWERS_H
#define CLI_SHARED_SEQUENCE_ANSWERS_H

#include "shared/sequence_data.h"

// Writes a label or an estimate for each sequence, and draws --plot.
bool predict_sequences(const arguments *given, const mere_model *model, const sequence_data *read);

#endif
