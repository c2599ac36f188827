#include "shared/summary.h"

#include "support/failure.h"
#include "support/memory.h"

#include <math.h>

// A closed loop that gets this many ranges from the middle of the data has lost its way.
static const double FAR_EXCURSION = 3;

void print_text_list(const char *label, const char *const *names, size_t count) {
    char *list = list_names(names, count);
    print_text_field(label, "", list);
    free(list);
}

void print_columns(const char *label, const char *const *names, size_t count) {
    char *list = list_names(names, count);
    const bool numbered = is_digits(names[0]);
    print_text_field(label, !numbered ? "" : count > 1 ? "columns " : "column ", list);
    free(list);
}

static void print_unused(const dataset *data) {
    const table *read = &data->table;
    const char **names = allocate(read->cells.width, sizeof *names);
    bool *used = allocate(read->cells.width, sizeof *used);
    for (size_t i = 0; i < data->inputs.count; i++) {
        used[data->inputs.indices[i]] = true;
    }
    for (size_t i = 0; i < data->targets.count; i++) {
        used[data->targets.indices[i]] = true;
    }
    static const struct {
        const char *label;
        mere_column_role least, most;
    } lines[] = {{"Series by", MERE_ROLE_ID, MERE_ROLE_ID},
                 {"Time axis", MERE_ROLE_TIME, MERE_ROLE_POSITION},
                 {"Not used", MERE_ROLE_DATA, MERE_ROLE_DATA}};
    for (size_t line = 0; line < LENGTH(lines); line++) {
        size_t count = 0;
        for (size_t i = 0; i < read->cells.width; i++) {
            const mere_column_role role = read->cells.columns[i].role;
            if (!used[i] && role >= lines[line].least && role <= lines[line].most &&
                is_present(read, i)) {
                names[count++] = read->about[i].name;
            }
        }
        if (count > 0) {
            print_columns(lines[line].label, names, count);
        }
    }
    free(used);
    free(names);
}

void print_data(const dataset *data, size_t horizon) {
    const size_t series = data->arranged->latest.count;
    print_field("Data", series > 1 ? "%s, %zu rows in %zu series" : "%s, %zu rows", data->name,
                total_rows(&data->data), series);
    print_columns(data->targets.count > 1 ? "Targets" : "Target", data->targets.names,
                  data->targets.count);
    print_columns(data->inputs.count > 1 ? "Inputs" : "Input", data->inputs.names,
                  data->inputs.count);
    const char **known = known_names(data);
    if (known[0]) {
        print_columns("Known ahead", known, count_names(known));
    }
    free(known);
    print_unused(data);
    print_field("Horizon", "%zu row%s ahead", horizon, plural(horizon));
    const size_t inputs = count_missing(data, false);
    const size_t targets = count_missing(data, true);
    if (inputs + targets > 0) {
        print_field("Missing",
                    "%zu input%s (the last known value is used), %zu target%s (left out)", inputs,
                    plural(inputs), targets, plural(targets));
    }
}

json_t *data_json(const dataset *data, size_t horizon) {
    json_t *object = json_object();
    json_put(object, "rows", json_count(total_rows(&data->data)));
    json_put(object, "series", json_count(data->arranged->latest.count));
    json_put(object, "targets", json_names(data->targets.names, data->targets.count));
    json_put(object, "inputs", json_names(data->inputs.names, data->inputs.count));
    const char **known = known_names(data);
    json_put(object, "known", json_names(known, count_names(known)));
    free(known);
    json_put(object, "horizon", json_count(horizon));
    json_put(object, "missing_inputs", json_count(count_missing(data, false)));
    json_put(object, "missing_targets", json_count(count_missing(data, true)));
    return object;
}

void print_model(const mere_model *model) {
    const mere_model_info about = mere_model_about(model);
    const mere_task_options *task = mere_model_task(model);
    if (task && task->chosen) {
        print_text_field("Chosen", "", task->chosen);
    }
    print_field("Size", "%zu neuron%s, %zu multiply-adds a step, %.1f kB of weights", about.neurons,
                plural(about.neurons), about.multiply_adds, (double)about.bytes / 1000);
}

void put_size(json_t *object, size_t neurons, size_t multiply_adds, size_t bytes) {
    json_put(object, "neurons", json_count(neurons));
    json_put(object, "multiply_adds", json_count(multiply_adds));
    json_put(object, "bytes", json_count(bytes));
}

void put_model(json_t *object, const mere_model *model) {
    const mere_model_info about = mere_model_about(model);
    const mere_task_options *task = mere_model_task(model);
    put_size(object, about.neurons, about.multiply_adds, about.bytes);
    if (task && task->chosen) {
        json_put(object, "chosen", json_string(task->chosen));
    }
}

void print_score(const char *label, const mere_score *score, const char *remark) {
    if (isnan(score->rmse)) {
        return;
    }
    print_field(label, "%-10s %-*.5g%s", figure_of(score->nrmse).text, *remark ? 12 : 0,
                score->rmse, remark);
}

static void print_closed_loop(const mere_model *model, const mere_task_report *report) {
    char *remark = format_text("%zu steps on its own outputs", report->closed_loop_steps);
    print_score("closed loop", &report->closed_loop, remark);
    free(remark);
    // the forecaster's ensemble, which has no readout, leaves it only to follow a trend
    if (report->excursion > FAR_EXCURSION && mere_model_about(model).has_readout) {
        print_field("Warning", "long forecasts leave the range of the data");
    }
}

void print_scored(mere_scored which, size_t first_row, const dataset *scored) {
    static const char *const remarks[] = {
        [MERE_SCORED_HELD_OUT] = "held out from the fit",
        [MERE_SCORED_FITTED] = "the fitted rows: expect worse on new data",
        [MERE_SCORED_OTHER] = "not the same data as in the fit",
    };
    if (scored->data.count > 1) {
        print_field("Scored", "the later rows of each series of %s, %s", scored->name,
                    remarks[which]);
        return;
    }
    print_field("Scored", "rows %zu to %zu of %s, %s", first_row + 1, scored->series.rows,
                scored->name, remarks[which]);
}

void print_firing(double rate) {
    if (isnan(rate)) {
        return;
    }
    print_field("Firing rate", "%.4g of the neurons in a micro step", rate);
    if (rate == 0 || rate == 1) {
        print_field("Warning", "the neurons %s fire: %s input_strength or bias",
                    rate == 0 ? "never" : "always", rate == 0 ? "raise" : "lower");
    }
}

void put_firing(json_t *object, double rate) {
    if (!isnan(rate)) {
        json_put(object, "firing_rate", json_number(rate));
    }
}

void print_scores(const mere_model *model, const mere_task_report *report, const dataset *scored) {
    print_firing(report->firing_rate);
    print_scored(report->scored, report->first_row, scored);
    if (report->test.rows == 0) {
        print_field("Warning", "none of those rows has a target, so there is no score");
        return;
    }
    putchar('\n');
    print_field("", "%-10s %s", "NRMSE", "RMSE");
    print_score("model", &report->test, "");
    print_score("persistence", &report->persistence, "the last known value");
    print_score("linear", &report->linear, "ridge regression on the last inputs");
    if (report->closed_loop_steps > 0) {
        print_closed_loop(model, report);
    }
}

json_t *score_json(const mere_score *score) {
    json_t *object = json_object();
    json_put(object, "rows", json_count(score->rows));
    if (!isnan(score->accuracy)) {
        json_put(object, "accuracy", json_number(score->accuracy));
        return object;
    }
    json_put(object, "nrmse", json_number(score->nrmse));
    json_put(object, "rmse", json_number(score->rmse));
    return object;
}

const char *scored_name(mere_scored which) {
    static const char *const names[] = {[MERE_SCORED_HELD_OUT] = "held_out",
                                        [MERE_SCORED_FITTED] = "fitted",
                                        [MERE_SCORED_OTHER] = "other"};
    return names[which];
}

json_t *test_json(const mere_score *score, mere_scored which, size_t first_row,
                  const dataset *scored) {
    json_t *test = score_json(score);
    json_put(test, "split", json_string(scored_name(which)));
    json_put(test, "first_row", json_count(first_row + 1));
    json_put(test, "last_row", json_count(scored->series.rows));
    return test;
}

void put_scores(json_t *object, const mere_task_report *report, const dataset *scored) {
    json_put(object, "test", test_json(&report->test, report->scored, report->first_row, scored));

    json_t *baselines = json_object();
    json_put(baselines, "persistence", score_json(&report->persistence));
    if (report->fitted_rows > 0) {
        json_put(baselines, "linear", score_json(&report->linear));
    }
    json_put(object, "baselines", baselines);
    if (report->closed_loop_steps > 0) {
        json_t *loop = score_json(&report->closed_loop);
        json_put(loop, "steps", json_count(report->closed_loop_steps));
        json_put(loop, "excursion", json_number(report->excursion));
        json_put(object, "closed_loop", loop);
    }
    put_firing(object, report->firing_rate);
}

json_t *description_json(const mere_model *model) {
    char *text = NULL;
    if (!check(mere_spec_print(mere_model_spec(model), &text))) {
        return NULL;
    }
    json_error_t error;
    json_t *description = json_loads(text, 0, &error);
    free(text);
    if (!description) {
        set_failure(STATUS_FAILURE, "the description cannot be shown: %s", error.text);
    }
    return description;
}
