// Runs a model over whole series, as fast as the machine allows.
//
// Series run side by side in the vector lanes and on all threads. Since a reservoir forgets, a long
// series is also cut into pieces, each started early from rest. The result stands only if each
// piece's state at its seam equals the end of the piece before, to rounding; otherwise it is
// redone.
#ifndef MERE_MODEL_STREAM_H
#define MERE_MODEL_STREAM_H

#include "model/request.h"

mere_status mere_stream_run(const mere_model *model, const mere_stream *stream);

#endif
