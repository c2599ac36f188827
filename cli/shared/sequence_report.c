#include "shared/sequence_report.h"

#include "internal/answers.h"
#include "output/confusion.h"
#include "output/plot.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"

#include <math.h>

enum { MOST_SHOWN_CLASSES = 24, WIDEST_LABEL = 12 };

typedef struct {
    size_t shortest, longest, missing;
} survey;

static survey survey_of(const mere_data *data) {
    survey found = {.shortest = SIZE_MAX};
    for (const mere_series *s = data->series; s < data->series + data->count; s++) {
        found.shortest = smaller(found.shortest, s->rows);
        found.longest = larger(found.longest, s->rows);
        for (size_t k = 0; k < s->rows * data->inputs; k++) {
            found.missing += isnan(s->inputs[k]) != 0;
        }
    }
    return found;
}

void print_sequences(const sequence_data *read) {
    const mere_data *data = &read->data;
    const survey found = survey_of(data);
    if (data->sample_rate > 0) {
        const double step = (double)data->inputs / data->sample_rate;
        print_field("Data", "%s, %zu recording%s of %.2f to %.2f s, at %g Hz", read->name,
                    data->count, plural(data->count), step * (double)found.shortest,
                    step * (double)found.longest, data->sample_rate);
        return;
    }
    char from[32] = "";
    if (found.shortest < found.longest) {
        snprintf(from, sizeof from, "%zu to ", found.shortest);
    }
    print_field("Data", "%s, %zu sequence%s of %s%zu step%s, %zu channel%s", read->name,
                data->count, plural(data->count), from, found.longest, plural(found.longest),
                data->inputs, plural(data->inputs));
    if (found.missing > 0) {
        print_field("Missing", "%zu input%s (the last known value is used)", found.missing,
                    plural(found.missing));
    }
}

json_t *sequences_json(const sequence_data *read) {
    const survey found = survey_of(&read->data);
    json_t *object = json_object();
    json_put(object, "sequences", json_count(read->data.count));
    json_put(object, "channels", json_count(read->data.inputs));
    if (read->data.sample_rate > 0) {
        json_put(object, "sample_rate", json_number(read->data.sample_rate));
    }
    json_put(object, "shortest", json_count(found.shortest));
    json_put(object, "longest", json_count(found.longest));
    json_put(object, "missing_inputs", json_count(found.missing));
    return object;
}

void print_scored_sequences(mere_scored which, size_t count, const sequence_data *scored) {
    static const char *const remarks[] = {
        [MERE_SCORED_HELD_OUT] = ", held out from the fit",
        [MERE_SCORED_FITTED] = ", the fitted ones: expect worse on new data",
        [MERE_SCORED_OTHER] = "",
    };
    print_field("Scored", "%zu sequence%s of %s%s", count, plural(count), scored->name,
                remarks[which]);
}

json_t *sequence_test_json(const mere_score *score, mere_scored which) {
    json_t *test = score_json(score);
    json_put(test, "split", json_string(scored_name(which)));
    return test;
}

void print_validation(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    if (task->validation > 0) {
        print_field("Validation", "%s %#.4g, cross-validated on the training sequences",
                    task->classes ? "accuracy" : "NRMSE", task->validation);
    }
}

void put_validation(json_t *object, const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    if (task->validation > 0) {
        json_t *validation = json_object();
        json_put(validation, task->classes ? "accuracy" : "nrmse", json_number(task->validation));
        json_put(object, "validation", validation);
    }
}

// ---- Scores

// In characters, of which a label shows at most WIDEST_LABEL; *bytes is how long those are.
static int label_width(const char *label, int *bytes) {
    int width = 0;
    for (*bytes = 0; label[*bytes]; ++*bytes) {
        const bool starts = (label[*bytes] & 0xc0) != 0x80;
        if (starts && width == WIDEST_LABEL) {
            break;
        }
        width += starts;
    }
    return width;
}

static void print_label(const char *label, int width) {
    char *shown = printable_copy(span_of(label));
    int bytes = 0;
    const int padding = width - label_width(shown, &bytes);
    printf(" %*s%.*s", padding > 0 ? padding : 0, "", bytes, shown);
    free(shown);
}

static void print_confusion(const char *const *classes, size_t count,
                            const mere_sequences_report *report) {
    if (count > MOST_SHOWN_CLASSES) {
        print_field("Confusion", "too wide to show for %zu classes; --json has it", count);
        return;
    }
    int width = snprintf(NULL, 0, "%zu", report->count);
    for (size_t c = 0; c < count; c++) {
        int bytes = 0;
        width = (int)larger((size_t)width, (size_t)label_width(classes[c], &bytes));
    }
    putchar('\n');
    print_field("Confusion", "a row for each true class, a column for each predicted one");
    print_label("", WIDEST_LABEL - 1 + (width == WIDEST_LABEL));
    for (size_t c = 0; c < count; c++) {
        print_label(classes[c], width + 1);
    }
    for (size_t truth = 0; truth < count; truth++) {
        putchar('\n');
        print_label(classes[truth], WIDEST_LABEL - 1 + (width == WIDEST_LABEL));
        for (size_t c = 0; c < count; c++) {
            printf(" %*zu", width + 1, report->confusion[truth * count + c]);
        }
    }
    putchar('\n');
}

static void print_outcome(const mere_model *model, const mere_sequences_report *report) {
    const char *const *classes = mere_model_task(model)->classes;
    const mere_score *test = &report->test;
    if (!classes) {
        putchar('\n');
        print_field("", "%-10s %s", "NRMSE", "RMSE");
        print_score("model", test, "");
        return;
    }
    print_field("Accuracy", "%.4f, or %.0f of %zu; always naming the commonest class gives %.4f",
                test->accuracy, test->accuracy * (double)test->rows, test->rows, report->commonest);
    print_field("Balanced", "%.4f, the mean of the classes' recalls", report->balanced_accuracy);
    if (report->unknown > 0) {
        print_field("Warning", "%zu sequence%s a label that was not fitted, and count%s as wrong",
                    report->unknown, report->unknown == 1 ? " has" : "s have",
                    report->unknown == 1 ? "s" : "");
    }
    print_confusion(classes, mere_model_about(model).outputs, report);
}

static void put_outcome(json_t *object, const mere_model *model,
                        const mere_sequences_report *report) {
    const char *const *classes = mere_model_task(model)->classes;
    json_t *test = sequence_test_json(&report->test, report->scored);
    if (classes) {
        const size_t count = mere_model_about(model).outputs;
        json_t *confusion = json_array();
        for (size_t truth = 0; truth < count; truth++) {
            json_t *row = json_array();
            for (size_t c = 0; c < count; c++) {
                json_add(row, json_count(report->confusion[truth * count + c]));
            }
            json_add(confusion, row);
        }
        json_put(test, "balanced_accuracy", json_number(report->balanced_accuracy));
        json_put(test, "confusion", confusion);
        json_put(test, "unknown_labels", json_count(report->unknown));
        json_put(object, "classes", json_names(classes, count));
        json_put(object, "baselines",
                 json_pack("{s{sf}}", "commonest", "accuracy", report->commonest));
    }
    json_put(object, "test", test);
}

static bool plot_classes(const char *path, const char *const *classes, size_t count,
                         const mere_sequences_report *report) {
    char title[64];
    snprintf(title, sizeof title, "Accuracy %.4f on %zu sequence%s", report->test.accuracy,
             report->count, plural(report->count));
    return write_confusion(path, title, classes, count, report->confusion);
}

static bool plot_estimates(const char *path, const mere_data *data,
                           const mere_sequences_report *report) {
    double *truth = allocate(report->count, sizeof *truth);
    double ends[] = {INFINITY, -INFINITY};
    for (size_t s = 0; s < report->count; s++) {
        truth[s] = data->values[report->indices[s]];
        ends[0] = fmin(ends[0], truth[s]);
        ends[1] = fmax(ends[1], truth[s]);
    }
    const plot_panel panel = {
        "Estimates against the truth", "true value", "estimate",
        .series = {{"sequences", PLOT_POINTS, report->count, truth, .y = report->outputs},
                   {"exact", PLOT_DASHED, 2, ends, .y = ends}}};
    const bool ok = write_plot(path, &panel, 1);
    free(truth);
    return ok;
}

bool report_on_sequences(const arguments *given, const mere_model *model,
                         const sequence_data *fitted, const sequence_data *scored, json_t *more) {
    const char *const *classes = mere_model_task(model)->classes;
    const size_t outputs = mere_model_about(model).outputs;
    const char *plot = more ? NULL : option_text(given, "plot");
    mere_sequences_report report;
    bool ok = check(mere_score_answers(model, &scored->data, terminal_progress(), &report)) ||
              fail_in(scored->name);
    if (ok && plot) {
        ok = classes ? plot_classes(plot, classes, outputs, &report)
                     : plot_estimates(plot, &scored->data, &report);
    }
    if (ok && option_given(given, "json")) {
        json_t *object = json_object();
        json_put(object, "data", sequences_json(fitted ? fitted : scored));
        put_model(object, model);
        put_validation(object, model);
        put_outcome(object, model, &report);
        if (more && json_object_update(object, more) != 0) {
            out_of_memory(BUFSIZ);
        }
        ok = print_json(object);
    } else if (ok) {
        print_sequences(fitted ? fitted : scored);
        if (classes) {
            print_text_list("Classes", classes, outputs);
        }
        print_model(model);
        print_validation(model);
        print_scored_sequences(report.scored, report.count, scored);
        print_outcome(model, &report);
    }
    mere_sequences_report_release(&report);
    return ok;
}
