#include "shared/job.h"

#include "internal/names.h"
#include "output/csv.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"
#include "support/terminal.h"

const option matching_options[] = {
    {.name = "inputs",
     .type = OPTION_TEXT,
     .value = "COLS",
     .help = "the columns to feed, in the model's order (default: those with the names that it "
             "was fitted on)"},
    {.name = "target",
     .type = OPTION_TEXT,
     .value = "COLS",
     .help = "the columns that hold the truth, likewise"},
    {.name = "label",
     .type = OPTION_TEXT,
     .value = "COLUMN|none",
     .help = "for sequences, the column of their labels (default: found from the file)"},
    {0},
};

bool load_model(const char *path, mere_model **model) {
    return check(mere_load(path, model, NULL));
}

bool save_model(const arguments *given, const mere_model *model) {
    const char *path = option_text(given, "output");
    if (!path) {
        return true;
    }
    if (strcmp(path, "-") == 0) {
        return misuse("a model cannot go to standard output; give -o the name of a file");
    }
    hold_signals();
    const bool ok = check(mere_save(model, NULL, path));
    release_signals();
    return ok;
}

static column_needs needs_of(const mere_model *model) {
    const mere_model_info about = mere_model_about(model);
    const mere_task_options *task = mere_model_task(model);
    const mere_names names = mere_model_names(model);
    return (column_needs){
        .inputs = about.inputs,
        .targets = about.outputs,
        .input_names = names.inputs,
        .target_names = names.targets,
        .habits = task ? (reading_habits){task->missing, task->time_name, task->id_names}
                       : (reading_habits){0},
        .known = task && task->known_names && task->known < about.inputs ? task->known : 0,
        .known_names = task ? task->known_names : NULL,
        .steps = task ? task->leads : 0,
        .autoregressive = task && task->autoregressive};
}

bool job_open(const arguments *given, target_need need, job *opened) {
    return job_open_on(given, given->operands[1], need, opened);
}

bool job_open_on(const arguments *given, const char *path, target_need need, job *opened) {
    *opened = (job){0};
    if (!load_model(given->operands[0], &opened->model)) {
        const bool swapped = given->operands[1] && mere_load(path, &opened->model, NULL) == MERE_OK;
        return swapped ? misuse("%s is the model, which comes before the data", path) : false;
    }
    if (path && takes_sequences(opened->model)) {
        const sequence_options options = sequence_options_of(opened->model);
        return read_sequences(given, path, &options, need == WITH_TARGETS, &opened->sequences);
    }
    const column_needs needs = needs_of(opened->model);
    if (path && !dataset_match(given, path, &needs, need, &opened->data)) {
        return false;
    }
    const mere_task_options *task = mere_model_task(opened->model);
    size_t rows = 0;
    for (size_t s = 0; s < opened->data.data.count; s++) {
        rows = larger(rows, opened->data.data.series[s].rows);
    }
    if (path && task && !task->season && rows <= task->warmup) {
        note("%s has %zu row%s, and the model takes %zu to warm up: its outputs may be far off",
             opened->data.name, rows, plural(rows), task->warmup);
    }
    return true;
}

void job_close(job *opened) {
    mere_model_free(opened->model);
    dataset_free(&opened->data);
    sequence_data_free(&opened->sequences);
}

size_t horizon_of(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    return task ? task->horizon : 0;
}

const char **output_names(const mere_model *model) {
    const column_needs needs = needs_of(model);
    const char **names = allocate(needs.targets + 1, sizeof *names);
    for (size_t i = 0; i < needs.targets; i++) {
        const char *own = needs.target_names ? needs.target_names[i] : NULL;
        double number = 0;
        // a header of bare numbers would be read back as a row
        names[i] = !own                                  ? format_text("output %zu", i + 1)
                   : parse_number(span_of(own), &number) ? format_text("column %s", own)
                                                         : printable_copy(span_of(own));
    }
    return names;
}

void free_names(const char **names) {
    for (size_t i = 0; names[i]; i++) {
        free((void *)names[i]);
    }
    free(names);
}

double *predict_rows(const mere_model *model, const dataset *data) {
    double *outputs =
        resize(NULL, total_rows(&data->data), mere_model_about(model).outputs * sizeof *outputs);
    if (!check(mere_task_predict(model, &data->data, terminal_progress(), outputs))) {
        free(outputs);
        return NULL;
    }
    return outputs;
}

bool write_outputs(const arguments *given, const mere_model *model, const double *outputs,
                   size_t rows) {
    const char **names = output_names(model);
    const bool ok = write_csv(option_text(given, "output"), names, mere_model_about(model).outputs,
                              outputs, rows);
    free_names(names);
    return ok;
}
