// A sign test for each day of the month. A row votes if, with the week taken out, it jumps more or
// less than both its neighbours: a smooth cycle of about a month gives no steady votes.
#include "data/month_effect.h"

#include <math.h>

enum { RECENT_DAYS = 4096, LAST_DAY = 0, CLASSES = 32, LEAST_VOTES = 13, LEAST_Z_SQUARED = 16 };

static double value_at(const mere_time_axis *axis, const double *values, size_t row) {
    return axis->sources[row] == MERE_ABSENT ? NAN : values[axis->sources[row]];
}

static double jump_at(const mere_time_axis *axis, const double *values, size_t row, size_t week) {
    double changes[3];
    for (size_t k = 0; k < 3; k++) {
        const size_t at = row + k * week - week;
        changes[k] = value_at(axis, values, at) - value_at(axis, values, at - 1);
    }
    return changes[1] - (changes[0] + changes[2]) / 2;
}

// Series share their shocks, so all together have one vote on each date.
static void vote(const mere_time_axis *axis, const double *values, size_t week, double latest,
                 int *votes) {
    for (const mere_stretch *each = axis->stretches; each < axis->stretches + axis->count; each++) {
        double before = NAN;
        double here = NAN;
        for (size_t row = each->start + week + 1; row + week < each->start + each->rows; row++) {
            const double after = jump_at(axis, values, row, week);
            const double age = round((latest - axis->times[row - 1]) / MERE_DAY);
            if (age >= 0 && age < RECENT_DAYS) {
                votes[(size_t)age] +=
                    (here > before && here > after) - (here < before && here < after);
            }
            before = here;
            here = after;
        }
    }
}

bool mere_has_month_effect(const mere_time_axis *axis, const double *values, size_t week) {
    double latest = -INFINITY;
    for (const mere_stretch *each = axis->stretches; each < axis->stretches + axis->count; each++) {
        latest = fmax(latest, axis->times[each->start + each->rows - 1]);
    }
    int votes[RECENT_DAYS] = {0};
    vote(axis, values, week, latest, votes);
    int sums[CLASSES] = {0};
    int counts[CLASSES] = {0};
    for (int age = 0; age < RECENT_DAYS; age++) {
        const mere_date date = mere_date_of(latest - (double)age * MERE_DAY);
        const int sign = (votes[age] > 0) - (votes[age] < 0);
        const int last = date.day == mere_days_in_month(date.year, date.month);
        sums[date.day] += sign;
        counts[date.day] += sign != 0;
        sums[LAST_DAY] += last * sign;
        counts[LAST_DAY] += last && sign != 0;
    }
    // few votes must all agree; by chance that is rarer than one table in a hundred
    bool found = false;
    for (size_t k = 0; k < CLASSES; k++) {
        const int needed = counts[k] < LEAST_Z_SQUARED ? counts[k] : LEAST_Z_SQUARED;
        found |= counts[k] >= LEAST_VOTES && sums[k] * sums[k] >= needed * counts[k];
    }
    return found;
}
