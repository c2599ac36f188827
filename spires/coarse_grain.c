// Merging a reservoir's most strongly joined neurons.
#include "reservoir.h"

spires_status spires_coarse_grain(const spires_reservoir *reservoir, double weight_threshold,
                                  spires_reservoir **smaller) {
    TRY(require(smaller));
    spires_reservoir *made = *smaller = NULL;
    TRY(require(reservoir));
    if (!(weight_threshold >= 0)) {
        return refuse("the threshold is %g, but must be 0 or more", weight_threshold);
    }
    const mere_coarse_options options = {
        .by_threshold = true, .threshold = weight_threshold, .force = true};
    mere_coarse_result result;
    TRY(spires_status_of(mere_coarse_grain(reservoir->model, reservoir->state, &options, &result)));
    const spires_status status = spires_wrap(result.model, reservoir->washout, &made);
    result.model = NULL;
    if (status == SPIRES_OK) {
        mere_state *at_rest = made->state;
        made->state = result.state;
        result.state = at_rest;
        made->steps = reservoir->steps;
        made->plastic = false;
        *smaller = made;
    }
    mere_coarse_release(&result);
    return status;
}
