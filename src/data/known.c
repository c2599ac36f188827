#include "data/known.h"

#include <string.h>

void mere_copy_known(const mere_data *data, size_t series, size_t row, double *inputs) {
    const size_t first = data->inputs - data->known;
    const mere_series *past = &data->series[series];
    const mere_series *future = data->future ? &data->future[series] : NULL;
    const double *known = NULL;
    if (row < past->rows) {
        known = past->inputs + row * data->inputs + first;
    } else if (future && future->inputs && row - past->rows < future->rows) {
        known = future->inputs + (row - past->rows) * data->known;
    }
    for (size_t i = 0; i < data->known; i++) {
        inputs[first + i] = known ? known[i] : NAN;
    }
}

mere_status mere_align_known(const mere_model *model, const mere_data **data, void **copy) {
    const mere_task_options *task = mere_model_task(model);
    mere_data given = **data;
    *copy = NULL;
    if (!task || task->known == 0 || task->known > given.inputs) {
        return MERE_OK;
    }
    given.future = given.known == task->known ? given.future : NULL;
    given.known = task->known;
    size_t rows = 0;
    for (size_t s = 0; s < given.count; s++) {
        rows += given.series[s].inputs ? given.series[s].rows : 0;
    }
    mere_data *made = *copy = mere_alloc(1, sizeof *made + given.count * sizeof(mere_series) +
                                                rows * given.inputs * sizeof(double));
    MERE_TRY(made ? MERE_OK : MERE_ENOMEM);
    mere_series *series = memcpy(made + 1, given.series, given.count * sizeof *series);
    double *next = (double *)(series + given.count);
    for (size_t s = 0; s < given.count; s++) {
        if (series[s].inputs) {
            series[s].inputs =
                memcpy(next, series[s].inputs, series[s].rows * given.inputs * sizeof *next);
        }
        for (size_t row = 0; series[s].inputs && row < series[s].rows;
             row++, next += given.inputs) {
            mere_copy_known(&given, s, row + 1, next);
        }
    }
    *made = given;
    made->series = series;
    *data = made;
    return MERE_OK;
}
