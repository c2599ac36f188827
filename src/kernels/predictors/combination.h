// A combination of forecasts (Bates and Granger 1969). A member's weight is its share for this
// lead, times its recent one-step error on this series to the power -sharpness.
enum { COMBINATION_INPUTS, COMBINATION_MEMBERS, COMBINATION_BANDS };
enum { COMBINATION_SHARPNESS, COMBINATION_SHARES };

typedef struct {
    real started, scored, lead;
    real heard, silent;  // the last value, and whether there was none
    real forecast;
    real arrays[];  // each member's forecast, then each one's mean absolute error
} combination_memory;

static void combination_prepare(predictor_call *call) {
    combination_memory *b = (combination_memory *)call->memory;
    const size_t members = call->shape[COMBINATION_MEMBERS];
    const real x = call->in[0];
    memcpy(call->inner, call->in, call->shape[COMBINATION_INPUTS] * sizeof(real));
    b->silent = isnan(x) ? 1 : 0;
    b->heard = isnan(x) ? b->forecast : x;
    if (isnan(x)) {
        b->lead += 1;
        return;
    }
    // where every other row is missing, errors of later leads are all that there is
    if (b->started > 0) {
        b->scored += 1;
        const real rate = GREATER(3 / (b->scored + 2), REAL(0.005)) / (1 + b->lead);
        for (real *m = b->arrays; m < b->arrays + members; m++) {
            m[members] += rate * (MATH(fabs, x - m[0]) - m[members]);
        }
    }
    b->started = 1;
    b->lead = 0;
}

static real combination_finish(predictor_call *call) {
    combination_memory *b = (combination_memory *)call->memory;
    const size_t members = call->shape[COMBINATION_MEMBERS];
    const real *errors = b->arrays + members;
    // the shares are for leads 1, 4, 16 and so on, and those between are interpolated
    const real place = MATH(log, 1 + GREATER(b->lead, 0)) / REAL(1.3862943611198906);
    const size_t last = call->shape[COMBINATION_BANDS] - 1;
    const size_t band = place < (real)last ? INDEX(place, last) : last;
    const real *shares = call->constants + COMBINATION_SHARES + band * members;
    const real *next = band < last ? shares + members : shares;
    real sum = 0;
    real total = 0;
    for (size_t m = 0; m < members; m++) {
        const real ratio = (errors[m] + TINY) / (errors[0] + TINY);
        const real behind = MATH(log, GREATER(ratio, TINY));
        const real weight = (shares[m] + (place - (real)band) * (next[m] - shares[m])) *
                            MATH(exp, -call->constants[COMBINATION_SHARPNESS] * WITHIN(behind, 2));
        b->arrays[m] = call->results[m];
        sum += weight * (call->results[m] - call->results[0]);
        total += weight;
    }
    b->forecast = call->results[0] + (total > 0 ? sum / total : 0);
    return b->forecast;
}
