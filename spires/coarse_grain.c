// Merging a reservoir's most strongly joined neurons.
#include "reservoir.h"

#include <string.h>

static size_t most_taught(const spires_reservoir *r) {
    enum { FEWEST_ROWS = 8192, ROWS_PER_NEURON = 100, MOST_VALUES = 1 << 20 };
    const size_t wanted = FEWEST_ROWS + ROWS_PER_NEURON * r->neurons;
    return r->washout + (wanted < MOST_VALUES / r->inputs ? wanted : MOST_VALUES / r->inputs + 1);
}

spires_status spires_reserve_taught(spires_reservoir *reservoir) {
    if (!reservoir->taught) {
        reservoir->taught = spires_doubles(most_taught(reservoir), reservoir->inputs);
    }
    return reservoir->taught ? SPIRES_OK : SPIRES_ERR_ALLOC;
}

void spires_note_taught(spires_reservoir *reservoir, const double *inputs, size_t rows) {
    spires_reservoir *r = reservoir;
    const size_t room = most_taught(r) - r->taught_rows;
    rows = rows < room ? rows : room;
    memcpy(r->taught + r->taught_rows * r->inputs, inputs, rows * r->inputs * sizeof *inputs);
    r->taught_rows += rows;
}

static spires_status take_over(const spires_reservoir *large, mere_coarse_result *result,
                               spires_reservoir *made) {
    mere_state *at_rest = made->state;
    made->state = result->state;
    result->state = at_rest;
    made->steps = large->steps;
    made->plastic = false;
    if (large->taught) {
        TRY(spires_reserve_taught(made));
        spires_note_taught(made, large->taught, large->taught_rows);
    }
    return SPIRES_OK;
}

// Spires has no way to withhold a poor result, so that is always given.
static spires_status merge(const spires_reservoir *r, double threshold, bool summed,
                           spires_reservoir **smaller) {
    TRY(require(smaller));
    spires_reservoir *made = *smaller = NULL;
    TRY(require(r));
    if (!(threshold >= 0)) {
        return refuse("the threshold is %g, but must be 0 or more", threshold);
    }
    enum { FEWEST_ROWS = 10 };
    const mere_coarse_options options = {.by_threshold = true,
                                         .threshold = threshold,
                                         .warmup = r->washout,
                                         .force = true,
                                         .summed =
                                             summed || r->taught_rows < r->washout + FEWEST_ROWS,
                                         .inputs = &(mere_series){r->taught_rows, r->taught, NULL},
                                         .input_count = 1};
    mere_coarse_result result;
    TRY(spires_status_of(mere_coarse_grain(r->model, r->state, &options, &result)));
    spires_status status = spires_wrap(result.model, r->washout, &made);
    result.model = NULL;
    status = status == SPIRES_OK ? take_over(r, &result, made) : status;
    mere_coarse_release(&result);
    if (status == SPIRES_OK) {
        *smaller = made;
    } else {
        spires_reservoir_destroy(made);
    }
    return status;
}

spires_status spires_coarse_grain(const spires_reservoir *reservoir, double weight_threshold,
                                  spires_reservoir **smaller) {
    return merge(reservoir, weight_threshold, false, smaller);
}

spires_status spires_coarse_grain_summed(const spires_reservoir *reservoir, double weight_threshold,
                                         spires_reservoir **smaller) {
    return merge(reservoir, weight_threshold, true, smaller);
}
