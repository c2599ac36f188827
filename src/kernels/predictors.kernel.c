#include "kernels/predictors.h"
#include "kernels/simd.h"

#include <assert.h>
#include <math.h>

// In the order in which export writes them, since they include nothing themselves.
// clang-format off
#include "kernels/predictors/call.h"
#include "kernels/predictors/window.h"
#include "kernels/predictors/decomposition.h"
#include "kernels/predictors/smoothing.h"
#include "kernels/predictors/autoregression.h"
#include "kernels/predictors/direct.h"
#include "kernels/predictors/combination.h"
#include "kernels/predictors/robust.h"
#include "kernels/predictors/known_inputs.h"
#include "kernels/predictors/closed_loop.h"
// clang-format on

static predictor_call typed(const mere_predictor_call *call) {
    return (predictor_call){call->shape, call->constants, call->memory,  call->scratch,
                            call->in,    call->inner,     call->results, 0};
}

#define PREPARE(name)                                                                              \
    static void prepare_##name(mere_predictor_call *call) {                                        \
        predictor_call own = typed(call);                                                          \
        name##_prepare(&own);                                                                      \
        call->restart = own.restart;                                                               \
    }
#define FINISH(name)                                                                               \
    static void finish_##name(mere_predictor_call *call, void *out) {                              \
        predictor_call own = typed(call);                                                          \
        *(real *)out = name##_finish(&own);                                                        \
    }
#define BOTH(name) PREPARE(name) FINISH(name)

FINISH(smoothing)
FINISH(autoregression)
BOTH(direct)
BOTH(combination)
BOTH(robust)
BOTH(known_inputs)
BOTH(closed_loop)

static void inspect_smoothing(const mere_predictor_call *call, mere_predictor_view *view) {
    view->persistence = ((const smoothing_memory *)call->memory)->persistence;
}

static void inspect_direct(const mere_predictor_call *call, mere_predictor_view *view) {
    const direct_memory *d = call->memory;
    view->features = d->arrays;
    view->base = d->base;
    view->unit = d->scale > 0 ? d->unit : 0;
}

static void inspect_combination(const mere_predictor_call *call, mere_predictor_view *view) {
    const combination_memory *b = call->memory;
    view->silent = b->silent > 0;
    view->heard = b->heard;
    view->combined = b->forecast;
    view->members = call->shape[COMBINATION_MEMBERS];
    // unlike the combination's own error, the least of its members' does not change with the shares
    view->error = INFINITY;
    for (size_t m = 0; m < view->members; m++) {
        view->forecasts[m] = b->arrays[m];
        view->errors[m] = b->arrays[view->members + m];
        // not fmin, on which gcc 12 for AArch64 crashes here
        view->error = view->errors[m] < view->error ? view->errors[m] : view->error;
    }
    // a series of a few rows has not shown its errors yet
    view->error += 0.2 * fabs((double)b->forecast) / pow(1 + fabs((double)b->scored), 4);
}

static void inspect_robust(const mere_predictor_call *call, mere_predictor_view *view) {
    static_assert((int)ROBUST_LISTED == (int)MERE_NOTED_GLITCHES, "the lists are as long");
    const robust_memory *r = call->memory;
    view->gain = 1 + (r->moved > 0 ? r->trial : r->map).growth;
    view->glitches = INDEX(r->glitches, UINT32_MAX);
    for (size_t k = 0; k < ROBUST_LISTED; k++) {
        view->glitch_rows[k] = INDEX(r->first_rows[k], UINT32_MAX);
    }
}

static void inspect_known_inputs(const mere_predictor_call *call, mere_predictor_view *view) {
    const known_memory *k = call->memory;
    const size_t n = call->shape[KNOWN_COUNT] + 1;
    view->effects = k->arrays + KNOWN_LEARNED * n;
    view->covariance = k->arrays + KNOWN_ROWS * n;
}

static void inspect_closed_loop(const mere_predictor_call *call, mere_predictor_view *view) {
    view->floored = loop_is_floored(call->memory);
}

#define HEAD(type) (sizeof(type) / sizeof(real))
#define AROUND(name, type)                                                                         \
    { HEAD(type), prepare_##name, finish_##name, inspect_##name }

MERE_DEFINE_KERNELS(predictors) = {{
    [MERE_SMOOTHING] = {HEAD(smoothing_memory), NULL, finish_smoothing, inspect_smoothing},
    [MERE_AUTOREGRESSION] = {HEAD(own_memory), NULL, finish_autoregression, NULL},
    [MERE_DIRECT] = AROUND(direct, direct_memory),
    [MERE_COMBINATION] = AROUND(combination, combination_memory),
    [MERE_ROBUST] = AROUND(robust, robust_memory),
    [MERE_KNOWN_INPUTS] = AROUND(known_inputs, known_memory),
    [MERE_CLOSED_LOOP] = AROUND(closed_loop, loop_memory),
}};
