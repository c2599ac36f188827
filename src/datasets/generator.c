#include "datasets/generator.h"

#include <stdio.h>
#include <string.h>

static const mere_generator_ops *const generators[] = {
    &mere_lorenz_ops,        &mere_mackey_glass_ops,
    &mere_narma10_ops,       &mere_narma_ops,
    &mere_henon_ops,         &mere_logistic_ops,
    &mere_rossler_ops,       &mere_multiscroll_ops,
    &mere_double_scroll_ops, &mere_rabinovich_fabrikant_ops,
    &mere_lorenz96_ops,      &mere_kuramoto_sivashinsky_ops,
    &mere_mso_ops,           &mere_multiscale_lorenz96_ops,
};

enum { NAME_SIZE = 24 };  // "x" and any count

const mere_kind *mere_generator_at(size_t index) {
    return index < MERE_LENGTH(generators) ? &generators[index]->kind : NULL;
}

static bool spells(const char *given, const char *name) {
    for (; *name && (*given == *name || (*given == '-' && *name == '_')); given++, name++) {
    }
    return !*given && !*name;
}

mere_spec *mere_generator(const char *name) {
    name = name ? name : "";
    const char *nearest = NULL;
    const mere_kind *kind = NULL;
    for (size_t i = 0; (kind = mere_generator_at(i)); i++) {
        if (spells(name, kind->name)) {
            return mere_spec_of_kind(kind);
        }
        nearest = mere_nearer_name(name, nearest, kind->name);
    }
    return mere_spec_failed(NULL, mere_fail(MERE_EINVAL,
                                            "there is no generator \"%s\"; the nearest is \"%s\"",
                                            name, nearest));
}

mere_status mere_generation_draw(mere_generation *job, const char *option, size_t count,
                                 double *values) {
    const mere_spec *weights = mere_weights_option(job->spec, option);
    const mere_status status =
        mere_weights_fill(weights, count, 1, mere_random_bits(&job->random), values);
    return status == MERE_OK ? MERE_OK : mere_fail(status, "\"%s\": %s", option, mere_last_error());
}

static size_t count_columns(const mere_spec *spec) {
    const mere_generator_ops *ops = (const mere_generator_ops *)spec->kind;
    size_t cols = ops->counted_by ? mere_count_option(spec, ops->counted_by) : 0;
    while (!ops->counted_by && ops->columns[cols]) {
        cols++;
    }
    return cols;
}

// The names and their text share the dataset's own block.
static mere_dataset *dataset_new(const mere_generator_ops *ops, size_t rows, size_t cols) {
    mere_dataset *dataset = mere_alloc(1, sizeof *dataset + cols * (sizeof(char *) + NAME_SIZE));
    double *values = mere_alloc(mere_times(rows, cols), sizeof *values);
    if (!dataset || !values) {
        free(dataset);
        free(values);
        return NULL;
    }
    *dataset = (mere_dataset){rows, cols, ops->inputs, values, (const char **)(dataset + 1)};
    char *text = (char *)(dataset->names + cols);
    for (size_t j = 0; j < cols; j++, text += NAME_SIZE) {
        if (ops->counted_by) {
            snprintf(text, NAME_SIZE, "x%zu", j + 1);
        }
        dataset->names[j] = ops->counted_by ? text : ops->columns[j];
    }
    return dataset;
}

void mere_dataset_free(mere_dataset *dataset) {
    if (dataset) {
        free(dataset->values);
        free(dataset);
    }
}

static mere_status compute(const mere_spec *spec, size_t steps, uint64_t seed,
                           const mere_progress *progress, mere_dataset **dataset) {
    const mere_generator_ops *ops = (const mere_generator_ops *)spec->kind;
    const size_t dropped = mere_count_option(spec, "discard");
    const size_t cols = count_columns(spec);
    if (steps == 0) {
        return mere_fail(MERE_EINVAL, "the number of steps must be at least 1");
    }
    const double bytes = ((double)steps + (double)dropped) * (double)cols * sizeof(double);
    MERE_TRY(mere_require_memory(bytes, "the series"));
    *dataset = dataset_new(ops, steps + dropped, cols);
    if (!*dataset) {
        return MERE_ENOMEM;
    }
    double *values = (*dataset)->values;
    mere_generation job = {spec, steps + dropped, cols, values, mere_random_from(seed), progress};
    if (mere_weights_option(spec, "start")) {
        MERE_TRY(mere_generation_draw(&job, "start", cols, values));
    }
    MERE_TRY(ops->generate(&job));
    for (size_t k = 0; k < job.rows * cols; k++) {
        if (!isfinite(values[k])) {
            return mere_fail(MERE_ENUMERIC, "the series diverges at step %zu", k / cols);
        }
    }
    memmove(values, values + dropped * cols, steps * cols * sizeof *values);
    (*dataset)->rows = steps;
    return MERE_OK;
}

static mere_status check_generator(const mere_spec *spec) {
    MERE_TRY(mere_spec_check(spec));
    for (size_t i = 0; i < MERE_LENGTH(generators); i++) {
        if (spec->kind == &generators[i]->kind) {
            return MERE_OK;
        }
    }
    return mere_fail(MERE_EINVAL, "%s is not a generator", spec->kind->name);
}

mere_status mere_generate(mere_spec *generator, size_t steps, uint64_t seed,
                          mere_dataset **dataset) {
    return mere_generate_watched(generator, steps, seed, NULL, dataset);
}

mere_status mere_generate_watched(mere_spec *generator, size_t steps, uint64_t seed,
                                  const mere_progress *progress, mere_dataset **dataset) {
    mere_dataset *made = NULL;
    mere_status status = dataset ? check_generator(generator)
                                 : mere_fail(MERE_EINVAL, "the place for the dataset is NULL");
    if (status == MERE_OK) {
        status = compute(generator, steps, seed, progress, &made);
        if (status != MERE_OK) {
            mere_set_error("%s: %s", generator->kind->name, mere_last_error());
            mere_dataset_free(made);
            made = NULL;
        }
    }
    if (dataset) {
        *dataset = made;
    }
    mere_spec_free(generator);
    return status;
}
