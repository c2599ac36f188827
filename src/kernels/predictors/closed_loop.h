// The outside of one target's forecaster. Its own last forecast, fed back in a closed loop, is no
// news. A series that has never been negative is not forecast to be.
enum { LOOP_INPUTS };

typedef struct {
    real started, forecast;
    real largest, balance;  // of its values, and how many more were not negative than were
    real crossed;           // it has been negative, and by no more than could be real
} loop_memory;

static int loop_is_floored(const loop_memory *t) {
    return t->crossed <= 0 && t->balance > 0;
}

static void closed_loop_prepare(predictor_call *call) {
    loop_memory *t = (loop_memory *)call->memory;
    const real x = call->in[0];
    memcpy(call->inner, call->in, call->shape[LOOP_INPUTS] * sizeof(real));
    if (isnan(x) || (t->started > 0 && x == t->forecast)) {
        call->inner[0] = REAL(NAN);
        return;
    }
    t->started = 1;
    t->largest = GREATER(t->largest, x);
    t->balance += x < 0 ? -1 : 1;
    t->crossed = x < 0 && -x < 3 * t->largest ? 1 : t->crossed;
}

static real closed_loop_finish(predictor_call *call) {
    loop_memory *t = (loop_memory *)call->memory;
    t->forecast = loop_is_floored(t) && call->results[0] < 0 ? 0 : call->results[0];
    return t->forecast;
}
