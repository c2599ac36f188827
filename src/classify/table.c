#include "classify/table.h"

#include "base/threads.h"
#include "layers/readouts/ridge.h"
#include "readout/gather.h"

static mere_status run(const mere_feature_table *table, const mere_model *model,
                       const mere_examples *examples, size_t first, const mere_progress *progress) {
    const size_t rows = table->design.features.rows;
    const size_t outputs = model->outputs;
    const double *scaling = examples->classes ? NULL : model->output_scaling;
    for (size_t k = 0; k < rows * outputs; k++) {
        const size_t m = k % outputs;
        const double target = examples->series[first + k / outputs].targets[m];
        table->targets[k] = scaling ? (target - scaling[m]) / scaling[outputs + m] : target;
    }
    const mere_batch_options options = {.features = true, .last_only = true, .progress = progress};
    return mere_run_batch(model, examples->series + first, rows, &options, table->values);
}

// The mean of a few rows is near enough. A constant feature gets exactly its value.
static void find_shift(const mere_feature_table *table) {
    const size_t width = table->design.features.stride;
    const size_t rows = mere_min(table->design.features.rows, 32);
    for (size_t r = 0; r < rows; r++) {
        const double gain = 1 / (double)(r + 1);
        for (size_t j = 0; j < width; j++) {
            table->shift[j] += gain * (table->values[r * width + j] - table->shift[j]);
        }
    }
}

static void take_shift(const mere_feature_table *table) {
    const size_t rows = table->design.features.rows;
    const size_t width = table->design.features.stride;
#pragma omp parallel for num_threads(mere_workers_for(4.0 * (double)(rows * width)))
    for (size_t r = 0; r < rows; r++) {
        for (size_t j = 0; j < width; j++) {
            table->values[r * width + j] -= table->shift[j];
        }
    }
}

mere_status mere_feature_table_init(mere_feature_table *table, const mere_model *model,
                                    const mere_examples *examples, size_t count,
                                    const mere_progress *progress) {
    const size_t rows = mere_min(count, examples->count);
    const size_t width = model->features;
    *table = (mere_feature_table){.values = mere_alloc_aligned(rows, width * sizeof(double)),
                                  .shift = mere_alloc(width, sizeof(double)),
                                  .factors = mere_alloc(width, sizeof(double)),
                                  .targets = mere_alloc(rows, model->outputs * sizeof(double)),
                                  .columns = mere_alloc(width, sizeof(size_t))};
    if (!table->values || !table->shift || !table->factors || !table->targets || !table->columns) {
        return MERE_ENOMEM;
    }
    table->design =
        (mere_design){{rows, width, width, table->values, table->columns, table->factors},
                      model->outputs,
                      table->targets,
                      examples->weights,
                      .classifies = examples->classes != NULL,
                      .precision = model->target.precision};
    for (size_t j = 0; j < width; j++) {
        table->columns[j] = j;
        table->factors[j] =
            model->readout->ops == &mere_ridge_ops ? mere_feature_factor(model, j) : 1;
    }
    MERE_TRY(run(table, model, examples, 0, progress));
    find_shift(table);
    take_shift(table);
    return MERE_OK;
}

void mere_feature_table_release(mere_feature_table *table) {
    free(table->values);
    free(table->shift);
    free(table->factors);
    free(table->targets);
    free(table->columns);
    *table = (mere_feature_table){0};
}

void mere_feature_table_keep(mere_feature_table *table, const bool *kept) {
    size_t count = 0;
    for (size_t j = 0; j < table->design.features.stride; j++) {
        if (kept[j]) {
            table->columns[count++] = j;
        }
    }
    table->design.features.width = count;
}

mere_status mere_feature_table_sum_others(const mere_feature_table *table, const mere_model *model,
                                          const mere_examples *examples,
                                          const mere_progress *progress, mere_gram_sums *sums) {
    const size_t most = MERE_GRAM_BATCH;
    mere_feature_table batch = *table;
    batch.design.features.values = batch.values =
        mere_alloc_aligned(most, model->features * sizeof(double));
    batch.design.targets = batch.targets = mere_alloc(most, model->outputs * sizeof(double));
    const size_t width = table->design.features.width;
    mere_status status = batch.values && batch.targets
                             ? mere_gram_sums_require(2, width, model->outputs)
                             : MERE_ENOMEM;
    status = status == MERE_OK ? mere_gram_sums_init(sums, width, model->outputs) : status;
    for (size_t first = table->design.features.rows; status == MERE_OK && first < examples->count;
         first += most) {
        batch.design.features.rows = mere_min(examples->count - first, most);
        batch.design.weights = examples->weights + first;
        status = mere_report(progress, "fitting", (double)first / (double)examples->count);
        status = status == MERE_OK ? run(&batch, model, examples, first, NULL) : status;
        if (status == MERE_OK) {
            take_shift(&batch);
            status = mere_design_sum(&batch.design, sums);
        }
    }
    free(batch.values);
    free(batch.targets);
    return status;
}
