#include "shared/forecasts.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"
#include "support/terminal.h"

#include <math.h>

enum { MOST_SHOWN_LEADS = 12 };

const option level_option[] = {
    {.name = "level",
     .type = OPTION_TEXT,
     .value = "80,95",
     .help = "the levels of prediction intervals, in percent"},
    {0},
};

bool read_levels(const arguments *given, const char *usual, levels *read) {
    const char *list = option_given(given, "level") ? option_text(given, "level") : usual;
    read->count = 0;
    for (span rest = list ? span_of(list) : (span){0}; rest.start; read->count++) {
        span piece = trimmed(next_piece(&rest, ','));
        piece.end -= span_length(piece) > 0 && piece.end[-1] == '%';
        double level = 0;
        if (read->count == MOST_LEVELS || !parse_number(piece, &level) || level < 1 ||
            level >= 100) {
            return misuse("--level takes up to %d percentages from 1 to below 100, such as 80,95, "
                          "not \"%s\"",
                          MOST_LEVELS, list);
        }
        read->values[read->count] = level;
    }
    return true;
}

bool note_glitches(const dataset *data, const size_t *series, const mere_glitches *glitches) {
    char *text = NULL;
    if (glitches->count > 0 &&
        !check(mere_glitch_note(data->arranged, series, glitches, data->targets.names, &text))) {
        return false;
    }
    if (text) {
        note("%s: %s", data->name, text);
    }
    free(text);
    return true;
}

bool run_backtest(const arguments *given, const mere_model *model, const dataset *data,
                  backtest *done) {
    const mere_task_options *task = mere_model_task(model);
    *done = (backtest){0};
    if (!read_levels(given, "80,95", &done->levels)) {
        return false;
    }
    const mere_forecast_options options = {option_count(given, "steps", task ? task->leads : 0),
                                           done->levels.values, done->levels.count,
                                           terminal_progress()};
    return options.steps == 0 ||
           (check(mere_backtest_series(model, &data->data, &options, &done->result)) &&
            note_glitches(data, NULL, &done->result.glitches));
}

static void print_lead(const char *label, const mere_lead_score *score) {
    if (score->model.count > 0) {
        print_field(label, "%-10s %-10s %-10s %s", figure_of(score->model.mae).text,
                    figure_of(score->naive.mae).text, figure_of(score->model.mase).text,
                    figure_of(score->naive.mase).text);
    }
}

void print_backtest(const backtest *done) {
    const mere_backtest *result = &done->result;
    if (result->origins == 0) {
        return;
    }
    putchar('\n');
    print_field("Backtest",
                "%zu forecast%s of %zu step%s, beside naive ones that repeat the last %s",
                result->origins, plural(result->origins), result->steps, plural(result->steps),
                result->season > 1 ? "season" : "value");
    print_field("", "%-10s %-10s %-10s %s", "MAE", "naive", "MASE", "naive");
    const size_t stride = (result->steps + MOST_SHOWN_LEADS - 1) / MOST_SHOWN_LEADS;
    for (size_t lead = 1; result->steps > 1 && lead <= result->steps; lead++) {
        if (lead == 1 || lead % stride == 0 || lead == result->steps) {
            char *label = format_text("lead %zu", lead);
            print_lead(label, &result->leads[lead - 1]);
            free(label);
        }
    }
    print_lead("all leads", &result->all);
    for (size_t k = 0; k < done->levels.count && !isnan(result->coverage[k]); k++) {
        print_field(k ? "" : "Intervals", "those of %g%% held %.1f%% of the values",
                    done->levels.values[k], result->coverage[k]);
    }
}

static json_t *errors_json(const mere_forecast_score *score) {
    json_t *object = json_object();
    json_put(object, "count", json_count(score->count));
    json_put(object, "mae", json_number(score->mae));
    json_put(object, "rmse", json_number(score->rmse));
    json_put(object, "mase", json_number(score->mase));
    return object;
}

static json_t *lead_json(const mere_lead_score *score) {
    json_t *object = json_object();
    json_put(object, "model", errors_json(&score->model));
    json_put(object, "naive", errors_json(&score->naive));
    return object;
}

void put_backtest(json_t *object, const backtest *done) {
    const mere_backtest *result = &done->result;
    if (result->steps == 0) {
        return;
    }
    json_t *all = lead_json(&result->all);
    json_put(all, "steps", json_count(result->steps));
    json_put(all, "season", json_count(result->season));
    json_put(all, "origins", json_count(result->origins));
    json_t *leads = json_array();
    for (size_t lead = 0; lead < result->steps; lead++) {
        json_add(leads, lead_json(&result->leads[lead]));
    }
    json_put(all, "leads", leads);
    json_t *coverage = json_object();
    for (size_t k = 0; k < done->levels.count; k++) {
        char *level = format_text("%g", done->levels.values[k]);
        json_put(coverage, level, json_number(result->coverage[k]));
        free(level);
    }
    json_put(all, "coverage", coverage);
    json_put(object, "backtest", all);
}
