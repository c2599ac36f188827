#include "model/missing.h"

#include "kernels/transfer.h"

#include <stdio.h>
#include <string.h>

// strtod would want the locale's decimal mark, so -99.9 is read as -999e-1.
double mere_mark_of(const char *missing) {
    char plain[96];
    const size_t length = missing ? strlen(missing) : 0;
    if (length == 0 || length > sizeof plain / 2 || missing[strspn(missing, "+-.,0123456789eE")]) {
        return NAN;
    }
    const size_t whole = strcspn(missing, ".,");
    const size_t digits = strcspn(missing, "eE");
    char *end = NULL;
    if (whole < digits) {
        const long power = digits < length ? strtol(missing + digits + 1, &end, 10) : 0;
        if ((end && *end) || power < -999 || power > 999) {
            return NAN;
        }
        const int decimals = (int)(digits - whole - 1);
        snprintf(plain, sizeof plain, "%.*s%.*se%ld", (int)whole, missing, decimals,
                 missing + whole + 1, power - decimals);
        missing = plain;
    }
    const double mark = strtod(missing, &end);
    return *end == '\0' && isfinite(mark) ? mark : NAN;
}

static bool holds(const double *values, size_t count, double mark) {
    bool found = false;
    for (size_t k = 0; values && k < count; k++) {
        found |= mere_is_mark(values[k], mark);
    }
    return found;
}

static void replace(const double **values, size_t count, double mark, double **room) {
    if (!*values) {
        return;
    }
    for (size_t k = 0; k < count; k++) {
        (*room)[k] = mere_is_mark((*values)[k], mark) ? NAN : (*values)[k];
    }
    *values = *room;
    *room += count;
}

mere_status mere_unmark(double mark, bool last_only, mere_data *data, void **copy) {
    *copy = NULL;
    const size_t targets = last_only || data->labels || data->values ? 0 : data->targets;
    bool found = false;
    size_t total = 0;
    for (size_t s = 0; !isnan(mark) && data->series && s < data->count; s++) {
        const mere_series *one = &data->series[s];
        found |= holds(one->inputs, one->rows * data->inputs, mark) ||
                 holds(one->targets, one->rows * targets, mark);
        total += one->rows * (data->inputs + (one->targets ? targets : 0));
    }
    if (!found) {
        return MERE_OK;
    }
    mere_series *series = *copy =
        mere_alloc(1, data->count * sizeof *series + total * sizeof(double));
    if (!series) {
        return MERE_ENOMEM;
    }
    double *room = (double *)(series + data->count);
    for (size_t s = 0; s < data->count; s++) {
        series[s] = data->series[s];
        replace(&series[s].inputs, series[s].rows * data->inputs, mark, &room);
        if (targets > 0) {
            replace(&series[s].targets, series[s].rows * targets, mark, &room);
        }
    }
    data->series = series;
    return MERE_OK;
}
