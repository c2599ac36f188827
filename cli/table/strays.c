#include "table/strays.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool looks_like_mark(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", value);
    const bool nines = fabs(value) >= 99 && digits[strspn(digits, "-9.")] == '\0';
    return nines || (value <= -9 && value == floor(value));
}

// `gap` parts the value from the others, which cover `span`.
static bool is_stray(double value, size_t repeats, double gap, double span) {
    const double glitch = 30;  // spans
    return span > 0 && gap > (repeats > 1 && looks_like_mark(value) ? 1 : glitch) * span;
}

// Looks at the greatest value, or with a sign of -1 at the least.
static bool strays_towards(double sign, const double *values, size_t count, double *stray) {
    double first = -INFINITY;
    double second = -INFINITY;
    double last = INFINITY;
    size_t repeats = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = sign * values[i];
        if (value > first) {
            second = first;
            first = value;
            repeats = 0;
        }
        repeats += value == first;
        second = value < first && value > second ? value : second;
        last = value < last ? value : last;
    }
    *stray = sign * first;
    return is_stray(*stray, repeats, first - second, second - last);
}

bool find_stray(const double *values, size_t count, double *stray) {
    return strays_towards(-1, values, count, stray) || strays_towards(1, values, count, stray);
}
