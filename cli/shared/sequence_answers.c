#include "shared/sequence_answers.h"

#include "internal/answers.h"
#include "output/csv.h"
#include "output/file.h"
#include "output/plot.h"
#include "shared/job.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"
#include "support/terminal.h"

typedef struct {
    const char *const *classes;  // NULL for regression
    const char **targets;
    const sequence_set *set;
    size_t count, width;
    double *outputs;
    size_t *chosen;
} answers;

static void write_header(FILE *stream, const answers *made, size_t width) {
    if (made->set->ids) {
        write_text_cell(stream, made->set->id_name);
        fputc(',', stream);
    }
    fputs(made->classes ? "label" : "", stream);
    for (size_t c = 0; c < width; c++) {
        char *name = made->classes ? format_text("p(%s)", made->classes[c]) : NULL;
        fputs(name || c > 0 ? "," : "", stream);
        write_text_cell(stream, name ? name : made->targets[c]);
        free(name);
    }
    fputc('\n', stream);
}

static bool write_answers(const char *path, const answers *made, bool probabilities) {
    mere_output file;
    if (!output_open(path, &file)) {
        return false;
    }
    const size_t width = probabilities || !made->classes ? made->width : 0;
    write_header(file.stream, made, width);
    for (size_t s = 0; s < made->count; s++) {
        if (made->set->ids) {
            write_text_cell(file.stream, made->set->ids[s]);
            fputc(',', file.stream);
        }
        if (made->classes) {
            write_text_cell(file.stream, made->classes[made->chosen[s]]);
        }
        for (size_t c = 0; c < width; c++) {
            char number[NUMBER_SIZE];
            fputs(made->classes || c > 0 ? "," : "", file.stream);
            fwrite(number, 1, format_number(made->outputs[s * width + c], number), file.stream);
        }
        fputc('\n', file.stream);
    }
    return output_close(&file);
}

static bool plot_answers(const char *path, const answers *made) {
    plot_panel panel = {"Estimates", "sequence", "estimate",
                        .series = {{.style = PLOT_POINTS,
                                    .count = made->count,
                                    .first_x = 1,
                                    .y = made->outputs,
                                    .y_stride = made->width}}};
    double *counts = allocate(made->width, sizeof *counts);
    if (made->classes) {
        for (size_t s = 0; s < made->count; s++) {
            counts[made->chosen[s]]++;
        }
        panel = (plot_panel){"Predictions", "class", "sequences", .categories = made->classes,
                             .series = {{.style = PLOT_BARS, .count = made->width, .y = counts}}};
    }
    const bool ok = write_plot(path, &panel, 1);
    free(counts);
    return ok;
}

// A row for each window that ends on a class.
static bool write_events(FILE *stream, const mere_model *model, const sequence_data *read,
                         size_t s) {
    const mere_series *series = &read->data.series[s];
    const double rate = mere_sample_rate(model);
    mere_answer *found = allocate(series->rows + 1, sizeof *found);
    mere_listener *listener = NULL;
    const bool ok = check(mere_listener_new(model, &listener)) &&
                    check(mere_listen(listener, series->rows, series->inputs, found));
    for (size_t t = 0; ok && t <= series->rows; t++) {
        const mere_answer answer = t < series->rows ? found[t] : mere_listen_end(listener);
        if (answer.label < 0) {
            continue;
        }
        if (read->set.ids) {
            write_text_cell(stream, read->set.ids[s]);
        } else {
            fprintf(stream, "%zu", s + 1);
        }
        const double steps = (double)smaller(t + 1, series->rows);
        fprintf(stream, ",%.10g,", rate > 0 ? steps * (double)read->data.inputs / rate : steps);
        write_text_cell(stream, mere_model_task(model)->classes[answer.label]);
        fprintf(stream, ",%g\n", answer.percent / 100.0);
    }
    mere_listener_free(listener);
    free(found);
    return ok;
}

static bool predict_streams(const char *path, const mere_model *model, const sequence_data *read) {
    mere_output file;
    if (!output_open(path, &file)) {
        return false;
    }
    write_text_cell(file.stream, read->set.ids ? read->set.id_name : "sequence");
    fprintf(file.stream, ",%s,label,probability\n",
            mere_sample_rate(model) > 0 ? "seconds" : "steps");
    bool ok = true;
    for (size_t s = 0; ok && s < read->data.count; s++) {
        ok = write_events(file.stream, model, read, s);
    }
    return ok && output_close(&file);
}

bool predict_sequences(const arguments *given, const mere_model *model, const sequence_data *read) {
    if (mere_model_task(model)->classes && mere_model_task(model)->window > 0) {
        return option_given(given, "plot") || option_given(given, "probabilities")
                   ? misuse("--plot and --probabilities are not for a classifier of streams")
                   : predict_streams(option_text(given, "output"), model, read);
    }
    answers made = {.classes = mere_model_task(model)->classes,
                    .targets = output_names(model),
                    .set = &read->set,
                    .count = read->data.count,
                    .width = mere_model_about(model).outputs};
    made.outputs = allocate(made.count, made.width * sizeof *made.outputs);
    made.chosen = allocate(made.count, sizeof *made.chosen);
    const char *plot = option_text(given, "plot");
    const bool ok =
        (check(mere_predict_answers(model, &read->data, terminal_progress(), made.outputs,
                                    made.chosen)) ||
         fail_in(read->name)) &&
        (!plot || plot_answers(plot, &made)) &&
        write_answers(option_text(given, "output"), &made, option_given(given, "probabilities"));
    free_names(made.targets);
    free(made.outputs);
    free(made.chosen);
    return ok;
}
