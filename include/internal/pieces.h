// Fitting the pieces of one long series in different places, with mere_sums_add.
//
// A piece needs the state at its first row. That can be carried along, by driving a state through
// the pieces in turn. Or it can be guessed, by seeking some rows earlier and driving from there,
// and then the piece's sums stand only if its first state meets the last of the piece before.
#ifndef MERE_INTERNAL_PIECES_H
#define MERE_INTERNAL_PIECES_H

#include <mere.h>

// Puts a state at rest, but with the noise and timing that belong to that row of a series.
mere_status mere_state_seek(const mere_model *model, mere_state *state, size_t row);

// Runs a series from the state as fitting would, noise and fed-back targets included, and leaves
// the state as fitting would. It fits nothing.
mere_status mere_drive(const mere_model *model, mere_state *state, const mere_series *series,
                       const mere_progress *progress);

// Whether two states of this model have the same future, to rounding.
bool mere_states_meet(const mere_model *model, const mere_state *a, const mere_state *b);

#endif
