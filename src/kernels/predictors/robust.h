// Outliers and level shifts (Tsay 1988), told apart as they arrive. A value far from its forecast
// is withheld from the forecaster inside. If the next ones agree with it, the series has moved:
// from then on that forecaster hears it through the offset, or the factor, that undoes the move.
//
// Spikes that are frequent, or that return with a season, are data, and so are frequent shifts.
enum { ROBUST_INPUTS, ROBUST_SEASON, ROBUST_LONG_SEASON };
enum { ROBUST_THRESHOLD };
enum { ROBUST_RUN = 7, ROBUST_LISTED = 8, ROBUST_OPENING = 9 };
enum { ROBUST_UNJUDGED = 5 };  // first values, before which a range may be tiny by chance

// A value is (1 + growth) x what is heard inside + offset.
typedef struct {
    real growth, offset;
} robust_map;

typedef struct {
    real rows, accepted, lead, restarted;
    real forecast, deviation, low, high;  // as heard inside
    real trough;                          // likewise: the low of the last few seasons
    robust_map map, earlier, trial;
    real since_shift;           // counts down while the earlier map may yet prove right
    real spikes, shifts;        // how runs of outliers have ended
    real moves;                 // level shifts so far, with those that were taken back
    real run, withheld, moved;  // outliers in a row: those kept below, all, and whether they agree
    real run_values[ROBUST_RUN], run_forecasts[ROBUST_RUN];
    real glitches, first_rows[ROBUST_LISTED];
    real next_recent, recent_rows[ROBUST_LISTED], recent_errors[ROBUST_LISTED];
    real opening[ROBUST_OPENING], opening_rows[ROBUST_OPENING];
} robust_memory;

static real robust_inward(robust_map map, real x) {
    return (x - map.offset) / (1 + map.growth);
}

static void robust_count(robust_memory *r, real row) {
    if (r->glitches < ROBUST_LISTED) {
        r->first_rows[INDEX(r->glitches, ROBUST_LISTED)] = row;
    }
    r->glitches += 1;
}

static real robust_median(const real *values, real about, int distances) {
    real sorted[ROBUST_OPENING];
    for (size_t i = 0; i < ROBUST_OPENING; i++) {
        const real value = distances ? MATH(fabs, values[i] - about) : values[i];
        size_t j = i;
        for (; j > 0 && sorted[j - 1] > value; j--) {
            sorted[j] = sorted[j - 1];
        }
        sorted[j] = value;
    }
    return sorted[ROBUST_OPENING / 2];
}

// Nothing could expose a glitch among the first values as they came. If one shows in hindsight, the
// forecaster starts again.
static void robust_review_opening(predictor_call *call, robust_memory *r) {
    const real median = robust_median(r->opening, 0, 0);
    const real spread = robust_median(r->opening, median, 1);
    for (size_t i = 0; spread > 0 && i < ROBUST_UNJUDGED; i++) {
        const real apart = MATH(fabs, r->opening[i] - median);
        if (apart > 50 * spread && apart > 3 * MATH(fabs, median)) {
            robust_count(r, r->opening_rows[i]);
            call->restart = 1;
        }
    }
    if (call->restart) {
        r->restarted = 1;
        r->accepted = r->deviation = 0;
        r->forecast = median;
        r->low = median - 2 * spread;
        r->high = median + 2 * spread;
    }
}

// Ends any run of outliers, and returns the value as it is heard inside. A clipped error widens the
// deviation, so outliers in more than one row in threshold^2 come to be accepted.
static real robust_accept(predictor_call *call, robust_memory *r, real x) {
    const real value = robust_inward(r->map, x);
    const int first = r->accepted < 1 && r->restarted < 1;
    r->spikes += r->withheld > 0 ? 1 : 0;
    r->run = r->withheld = r->moved = 0;
    r->low = first ? value : LESSER(r->low, value);
    r->high = first ? value : GREATER(r->high, value);
    const real rise = (value - r->trough) / (8 * (real)call->shape[ROBUST_SEASON]);
    r->trough = first ? value : LESSER(r->trough + rise, value);
    if (r->accepted < ROBUST_OPENING) {
        r->opening[INDEX(r->accepted, ROBUST_OPENING)] = value;
        r->opening_rows[INDEX(r->accepted, ROBUST_OPENING)] = r->rows;
    }
    r->accepted += 1;
    if (r->accepted == ROBUST_OPENING && r->restarted < 1) {
        robust_review_opening(call, r);
    }
    return value;
}

static void robust_score(robust_memory *r, real error) {
    const real larger = GREATER(MATH(fabs, error), r->deviation) + TINY;
    const real old = r->deviation / larger;
    const real rate = GREATER(2 / (r->accepted + 1), REAL(0.01));
    r->deviation =
        larger * MATH(sqrt, (1 - rate) * old * old + rate * (error / larger) * (error / larger));
}

// The run was no glitch after all.
static void robust_acquit(robust_memory *r) {
    r->glitches -= r->withheld;
    r->withheld = 0;
}

static void robust_commit(robust_memory *r) {
    r->earlier = r->map;
    r->map = r->trial;
    r->since_shift = 24;
    r->shifts += 1;
    r->moves += 1;
    r->run = r->moved = 0;
}

// Fits an offset to the run, and a factor, and makes the better one the trial map if it leaves
// errors within the limit.
static int robust_explain(robust_memory *r, size_t count, real limit) {
    const real scale = 1 + r->map.growth;
    real offset = 0;
    real factor = 0;
    for (size_t i = 0; i < count; i++) {
        const real expected = scale * r->run_forecasts[i] + r->map.offset;
        offset += (r->run_values[i] - expected) / (real)count;
        factor += expected > 0 ? r->run_values[i] / expected / (real)count : -100;
    }
    // a fall that would take a positive series' troughs below 0 can only be by a factor
    const real trough = scale * r->trough + r->map.offset;
    const int sinks = trough >= 0 && trough + offset < 0 && r->run_values[count - 1] >= 0;
    real by_offset = sinks ? 1 / TINY : 0;
    real by_factor = factor > REAL(0.05) && factor < 20 ? 0 : 1 / TINY;
    for (size_t i = 0; i < count; i++) {
        const real expected = scale * r->run_forecasts[i] + r->map.offset;
        by_offset = GREATER(by_offset, MATH(fabs, r->run_values[i] - expected - offset));
        by_factor = GREATER(by_factor, MATH(fabs, r->run_values[i] - expected * factor));
    }
    const int multiplies = by_factor < REAL(0.7) * by_offset && count > 2 &&
                           scale * factor > REAL(1e-3) && scale * factor < 1000;
    if ((multiplies ? by_factor / GREATER(factor, 1) : by_offset) > limit * scale) {
        return 0;
    }
    r->trial.growth = multiplies ? scale * factor - 1 : r->map.growth;
    r->trial.offset = multiplies ? r->map.offset * factor : r->map.offset + offset;
    return 1;
}

static size_t robust_extend_run(robust_memory *r, real x) {
    const size_t at = INDEX(r->run, ROBUST_RUN);
    r->run_values[at] = x;
    r->run_forecasts[at] = r->forecast;
    r->run = (real)(at + 1);
    return at + 1;
}

static int robust_recurs(const predictor_call *call, const robust_memory *r, real error) {
    int found = 0;
    for (size_t i = 0; i < (size_t)2 * ROBUST_LISTED; i++) {
        const real season = (real)call->shape[ROBUST_SEASON + i % 2];
        const real before = r->recent_errors[i / 2];
        // a year is no whole number of weeks or days
        const real slack = season > 50 ? 1 : 0;
        found |= season > 1 && MATH(fabs, r->rows - r->recent_rows[i / 2] - season) <= slack &&
                 MATH(fabs, error - before) < MATH(fabs, error + before) / 2;
    }
    return found;
}

// Takes a value beyond the limit. A gross one is also far outside all that the series has done.
static real robust_suspect(predictor_call *call, robust_memory *r, real x, real limit, int gross) {
    const real error = robust_inward(r->map, x) - r->forecast;
    const int impossible = gross && x < 0 && r->low >= 0;
    const int repeated = r->run > 0 && x == r->run_values[INDEX(r->run - 1, ROBUST_RUN)];
    if (!impossible && r->run < 1 && robust_recurs(call, r, error)) {
        return robust_accept(call, r, x);
    }
    const size_t count = robust_extend_run(r, x);
    const size_t needed = r->shifts > r->spikes && !gross ? 1 : 3;
    if (count >= needed) {
        // one shift on the heels of another means that the forecast is lost, not that the series
        // moved
        const int agrees =
            r->since_shift < 20 && robust_explain(r, count, GREATER(limit, MATH(fabs, error) / 8));
        // a reading that is stuck, or a mark for missing values, is no new level
        const real patience = 7 + (real)call->shape[ROBUST_SEASON];
        if (repeated && (impossible || ((gross || !agrees) && r->withheld < patience))) {
            r->run -= 1;
        } else {
            robust_acquit(r);
            if (!agrees) {
                r->deviation = GREATER(r->deviation, MATH(fabs, error) / 2);
                return robust_accept(call, r, x);
            }
            r->moved = 1;
            if (needed == 1 || call->shape[ROBUST_SEASON] == 1) {
                robust_commit(r);
            }
            return REAL(NAN);
        }
    }
    const size_t slot = INDEX(r->next_recent, ROBUST_LISTED);
    r->recent_rows[slot] = r->rows;
    r->recent_errors[slot] = error;
    r->next_recent = (real)((slot + 1) % ROBUST_LISTED);
    r->withheld += 1;
    robust_count(r, r->rows);
    if (!gross && r->withheld < 2) {
        robust_score(r, limit);
    }
    return REAL(NAN);
}

static real robust_hear(predictor_call *call, robust_memory *r, real x) {
    const real season = (real)call->shape[ROBUST_SEASON];
    const real young = 10 / GREATER(r->accepted - season, REAL(0.1));
    // on clean data, the errors that follow a withheld value must not count as outliers in turn
    const real slight = REAL(0.002) * (r->high - r->low) + 1000 * EPSILON * MATH(fabs, r->forecast);
    const real limit = call->constants[ROBUST_THRESHOLD] *
                       (1 + LESSER(GREATER(r->moves - 2, 0), 6) / 2) * (1 + young) *
                       MATH(sqrt, 1 + r->lead) * GREATER(r->deviation, slight);
    // a few more rows of a season tell an offset from a factor
    if (r->moved > 0) {
        const size_t count = robust_extend_run(r, x);
        const int agrees = robust_explain(r, count, limit);
        if (!agrees || count == ROBUST_RUN) {
            robust_commit(r);
        }
        if (agrees) {
            return REAL(NAN);
        }
    }
    real error = robust_inward(r->map, x) - r->forecast;
    const real earlier = robust_inward(r->earlier, x) - r->forecast;
    if (r->since_shift > 0 && MATH(fabs, error) > limit / 2 &&
        MATH(fabs, earlier) < MATH(fabs, error) / 3) {
        r->map = r->earlier;
        r->since_shift = 0;
        r->shifts -= 1;
        r->spikes += 1;
        error = earlier;
    }
    r->since_shift = GREATER(r->since_shift - 1, 0);
    const real range = r->high - r->low;
    const int gross = MATH(fabs, error) > range * (3 + 4 * LESSER(young, 10));
    // once a run has begun, it takes less to go on with it on the same side
    const real begun =
        r->run > 0 ? robust_inward(r->map, r->run_values[0]) - r->run_forecasts[0] : 0;
    const real share = begun * error > 0 ? LESSER(REAL(0.5) + young, 1) : 1;
    const int judged = range > 0 && (r->accepted >= ROBUST_UNJUDGED || r->restarted > 0);
    if (judged && (gross || MATH(fabs, error) > share * limit)) {
        return robust_suspect(call, r, x, limit, gross);
    }
    if (r->accepted > 0) {
        robust_score(r, error / MATH(sqrt, 1 + r->lead));
    }
    return robust_accept(call, r, x);
}

static void robust_prepare(predictor_call *call) {
    robust_memory *r = (robust_memory *)call->memory;
    memcpy(call->inner, call->in, call->shape[ROBUST_INPUTS] * sizeof(real));
    if (!isnan(call->in[0])) {
        call->inner[0] = robust_hear(call, r, call->in[0]);
    }
    // a run of outliers must not raise its own limit
    r->lead = isnan(call->in[0]) ? LESSER(r->lead + 1, 24) : 0;
    r->rows += 1;
}

static real robust_finish(predictor_call *call) {
    robust_memory *r = (robust_memory *)call->memory;
    if (r->accepted > 0) {
        r->forecast = call->results[0];
    }
    const robust_map map = r->moved > 0 ? r->trial : r->map;
    return (1 + map.growth) * r->forecast + map.offset;
}
