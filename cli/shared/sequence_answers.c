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

bool predict_sequences(const arguments *given, const mere_model *model, const sequence_data *read) {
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
