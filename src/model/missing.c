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
        if ((end && *end) || strpbrk(missing + whole + 1, ".,") || power < -999 || power > 999) {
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
    if (!*values || count == 0) {
        return;
    }
    for (size_t k = 0; k < count; k++) {
        (*room)[k] = mere_is_mark((*values)[k], mark) ? NAN : (*values)[k];
    }
    *values = *room;
    *room += count;
}

typedef struct {
    mere_data data;
    mere_series series[];  // followed by their values
} unmarked;

mere_status mere_unmark(double mark, const mere_data **data, void **copy) {
    *copy = NULL;
    const mere_data *given = *data;
    if (isnan(mark) || !given || !given->series) {
        return MERE_OK;
    }
    const size_t targets = given->labels || given->values ? 0 : given->targets;
    bool found = false;
    size_t total = 0;
    for (const mere_series *one = given->series; one < given->series + given->count; one++) {
        found |= holds(one->inputs, one->rows * given->inputs, mark) ||
                 holds(one->targets, one->rows * targets, mark);
        total += one->rows * (given->inputs + (one->targets ? targets : 0));
    }
    if (!found) {
        return MERE_OK;
    }
    unmarked *made = *copy =
        mere_alloc(1, sizeof *made + given->count * sizeof(mere_series) + total * sizeof(double));
    if (!made) {
        return MERE_ENOMEM;
    }
    double *room = (double *)(made->series + given->count);
    for (size_t s = 0; s < given->count; s++) {
        mere_series *one = &made->series[s];
        *one = given->series[s];
        replace(&one->inputs, one->rows * given->inputs, mark, &room);
        replace(&one->targets, one->rows * targets, mark, &room);
    }
    made->data = *given;
    made->data.series = made->series;
    *data = &made->data;
    return MERE_OK;
}

mere_status mere_unmark_series(const mere_model *model, bool last_only, const mere_series **series,
                               size_t count, void **copy) {
    const mere_data *data =
        &(mere_data){*series, count, model->inputs, .targets = last_only ? 0 : model->outputs};
    const mere_status status = mere_unmark(mere_model_mark(model), &data, copy);
    *series = data->series;
    return status;
}
