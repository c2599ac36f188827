#include "commands/commands.h"
#include "output/csv.h"
#include "output/file.h"
#include "output/plot.h"
#include "shared/common_options.h"
#include "shared/fitting.h"
#include "shared/job.h"
#include "shared/ranges.h"
#include "shared/sequence_report.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"

#include <math.h>
#include <string.h>

static const option tune_options[] = {
    {.name = "trials",
     .type = OPTION_COUNT,
     .value = "N",
     .min = 1,
     .max = 100000,
     .excludes = "seconds",
     .help = "how many settings to try (default: 100); the result is the same on any threads"},
    {.name = "seconds",
     .type = OPTION_REAL,
     .value = "S",
     .min = 0.001,
     .max = 1e9,
     .help = "search for about this long instead"},
    {.name = "ranges",
     .type = OPTION_TEXT,
     .value = "RANGES",
     .help = "what to search, such as radius=0.5:1.5,penalty=1e-9:1:log,neurons=100/300/1000"},
    {.name = "score",
     .type = OPTION_CHOICE,
     .value = "nrmse|accuracy|valid-time",
     .help = "what to improve; valid time is how long closed-loop forecasts stay right (default: "
             "accuracy for classes, otherwise nrmse)"},
    {.name = "generation",
     .type = OPTION_COUNT,
     .value = "N",
     .min = 1,
     .max = 1024,
     .help = "the most trials side by side (default: 4 to 32, or with --seconds all threads)"},
    {.name = "description",
     .type = OPTION_OUTPUT,
     .value = "FILE.json",
     .help = "write the description, for mere fit --model"},
    {.name = "csv", .type = OPTION_OUTPUT, .value = "FILE.csv", .help = "write every trial"},
    {0},
};

typedef struct {
    mere_tuning about;
    const char *score;  // its name
    bool interrupted;
    mere_tuner *tuner;
    mere_model *model;
    mere_task_report report;
    char *description;
} outcome;

static bool write_trials(const char *path, const outcome *done) {
    const mere_tuning *about = &done->about;
    enum { FIXED = 7 };
    const char *names[FIXED + MERE_MOST_RANGES] = {
        "trial", "stage", "trial_neurons", "trial_rows", "start", "divergent", done->score};
    const size_t width = FIXED + about->range_count;
    double *rows = allocate(about->trial_count * width, sizeof *rows);
    for (size_t k = 0; k < about->range_count; k++) {
        names[FIXED + k] = about->ranges[k].name;
    }
    for (size_t i = 0; i < about->trial_count; i++) {
        const mere_tune_trial *t = &about->trials[i];
        const double fixed[FIXED] = {(double)i + 1,   (double)t->stage, (double)t->neurons,
                                     (double)t->rows, t->is_start,      t->divergent,
                                     t->score};
        memcpy(rows + i * width, fixed, sizeof fixed);
        memcpy(rows + i * width + FIXED, t->values, about->range_count * sizeof *rows);
    }
    const bool ok = write_csv(path, names, width, rows, about->trial_count);
    free(rows);
    return ok;
}

// The importance of each setting, and then the trials against each.
static bool plot_trials(const char *path, const outcome *done) {
    static const char *const stages[] = {"a quarter of the size", "half", "full size"};
    const mere_tuning *about = &done->about;
    const size_t count = about->trial_count;
    double *values = allocate((about->range_count + MERE_TRIAL_STAGES) * count, sizeof *values);
    double *scores = values + about->range_count * count;
    for (size_t i = 0; i < MERE_TRIAL_STAGES * count; i++) {
        const mere_tune_trial *trial = &about->trials[i % count];
        scores[i] = trial->stage == i / count ? trial->score : NAN;
    }
    const char *names[MERE_MOST_RANGES];
    plot_panel panels[1 + MERE_MOST_RANGES] = {
        {.title = "Which settings mattered",
         .y_label = "share of the variation",
         .categories = names,
         .series = {{.style = PLOT_BARS, .count = about->range_count, .y = about->importance}}}};
    for (size_t k = 0; k < about->range_count; k++) {
        names[k] = about->ranges[k].name;
        for (size_t i = 0; i < count; i++) {
            values[k * count + i] = about->trials[i].values[k];
        }
        panels[1 + k] = (plot_panel){.x_label = names[k],
                                     .y_label = done->score,
                                     .log_x = about->ranges[k].spacing == MERE_SPACING_LOG,
                                     .log_y = strcmp(done->score, "nrmse") == 0};
        for (size_t stage = 0; stage < MERE_TRIAL_STAGES; stage++) {
            panels[1 + k].series[stage] = (plot_series){
                stages[stage], PLOT_POINTS, count, values + k * count, .y = scores + stage * count};
        }
    }
    const bool ok = write_plot(path, panels, 1 + about->range_count);
    free(values);
    return ok;
}

static bool write_description(const char *path, const char *json) {
    mere_output file;
    if (!output_open(path, &file)) {
        return false;
    }
    fprintf(file.stream, "%s\n", json);
    return output_close(&file);
}

static json_t *tuning_json(const outcome *done) {
    const mere_tuning *about = &done->about;
    json_t *object = json_object();
    json_t *best = json_object();
    json_t *importance = json_object();
    for (size_t k = 0; k < about->range_count; k++) {
        const char *name = about->ranges[k].name;
        json_put(best, name, json_number(about->best ? about->best->values[k] : NAN));
        json_put(importance, name, json_number(about->importance[k]));
    }
    json_put(object, "trials", json_count(about->trial_count));
    json_put(object, "interrupted", json_boolean(done->interrupted));
    json_put(object, "score", json_string(done->score));
    json_put(object, "start_score", json_number(about->start ? about->start->score : NAN));
    json_put(object, "best_score", json_number(about->best ? about->best->score : NAN));
    json_put(object, "kept_start", json_boolean(about->kept_start));
    json_put(object, "best", best);
    json_put(object, "importance", importance);
    json_put(object, "test_valid_steps", json_number(about->test_valid_steps));
    return object;
}

static void print_tuning(const outcome *done) {
    const mere_tuning *about = &done->about;
    putchar('\n');
    print_field("Trials", "%zu%s", about->trial_count, done->interrupted ? ", then Ctrl-C" : "");
    if (about->best) {
        print_field("Best", "validation %s %.4g", done->score, about->best->score);
    }
    if (about->start) {
        print_field("Start", "validation %s %.4g", done->score, about->start->score);
    }
    if (about->kept_start) {
        print_field("Kept", "the start, since %s",
                    about->trial_count > 0 ? "no trial was safely better"
                                           : "the time ran out before the first trial");
    }
    if (!isnan(about->test_valid_steps)) {
        print_field("Valid time", "%.1f steps on the scored rows", about->test_valid_steps);
    }
    for (size_t k = 0; about->best && k < about->range_count; k++) {
        print_field(k ? "" : "Mattered", "%3.0f%%  %s", 100 * about->importance[k],
                    about->ranges[k].name);
    }
    char *brief = NULL;
    if (mere_spec_summarise(mere_model_spec(done->model), &brief) != MERE_OK) {
        out_of_memory(BUFSIZ);
    }
    printf("\n%s\n", brief);
    free(brief);
}

static mere_tune_settings settings_of(const arguments *given, const fitting *work,
                                      const range_list *ranges, bool classes, outcome *done) {
    static const char *const names[] = {[MERE_GOAL_NRMSE] = "nrmse",
                                        [MERE_GOAL_VALID_TIME] = "valid_steps",
                                        [MERE_GOAL_ACCURACY] = "accuracy"};
    const char *score = option_text(given, "score");
    score = score ? score : names[classes ? MERE_GOAL_ACCURACY : MERE_GOAL_NRMSE];
    const mere_goal goal = strcmp(score, "nrmse") == 0      ? MERE_GOAL_NRMSE
                           : strcmp(score, "accuracy") == 0 ? MERE_GOAL_ACCURACY
                                                            : MERE_GOAL_VALID_TIME;
    done->score = names[goal];
    return (mere_tune_settings){work->settings, ranges->ranges, ranges->count, goal,
                                .budget = {option_count(given, "trials", 0),
                                           option_real(given, "seconds", 0),
                                           option_count(given, "generation", 0)}};
}

static bool search_and_save(const arguments *given, outcome *done) {
    const mere_status status = mere_tuner_search(done->tuner, interruptible_progress());
    done->interrupted = end_interruptible();
    if ((status != MERE_ECANCELLED && !check(status)) ||
        !check(mere_tuner_finish(done->tuner, terminal_progress(), &done->model, &done->report))) {
        return false;
    }
    done->about = mere_tuner_about(done->tuner);
    done->score = done->about.backtests ? "mase" : done->score;
    const char *csv = option_text(given, "csv");
    const char *plot = option_text(given, "plot");
    const char *path = option_text(given, "description");
    return check(mere_spec_print(mere_model_spec(done->model), &done->description)) &&
           save_model(given, done->model) &&
           (!path || write_description(path, done->description)) &&
           (!csv || write_trials(csv, done)) && (!plot || plot_trials(plot, done));
}

static json_t *with_tuning(json_t *object, const outcome *done) {
    json_put(object, "description", description_json(done->model));
    json_put(object, "tuning", tuning_json(done));
    return object;
}

static bool tune_rows(const arguments *given, const range_list *ranges, outcome *done) {
    fitting work;
    bool ok = fitting_open(given, &work);
    const mere_tune_settings settings = settings_of(given, &work, ranges, false, done);
    ok = ok && check(mere_tuner_new(&work.data.data, &settings, &done->tuner)) &&
         search_and_save(given, done);
    if (ok && option_given(given, "json")) {
        ok = print_json(with_tuning(fitted_json(&work, done->model, &done->report), done));
    } else if (ok) {
        print_fitted(&work, done->model, &done->report);
    }
    fitting_close(&work);
    return ok;
}

static bool tune_sequences(const arguments *given, const range_list *ranges, outcome *done) {
    fitting work;
    const char *test_path = NULL;
    sequence_data training = {0};
    sequence_data test = {0};
    bool ok = fitting_settings(given, &work, &test_path) &&
              read_sequences_to_fit(given, test_path, &training, &test);
    work.settings.input_names = (const char *const *)training.set.names;
    const mere_tune_settings settings =
        settings_of(given, &work, ranges, !training.set.regression, done);
    ok = ok && check(mere_tuner_new(&training.data, &settings, &done->tuner)) &&
         search_and_save(given, done);
    if (ok) {
        json_t *more = with_tuning(json_object(), done);
        ok =
            report_on_sequences(given, done->model, &training, test_path ? &test : &training, more);
        json_decref(more);
    }
    sequence_data_free(&training);
    sequence_data_free(&test);
    fitting_close(&work);
    return ok;
}

static bool run(const arguments *given) {
    range_list ranges;
    outcome done = {0};
    const bool ok = parse_ranges(option_text(given, "ranges"), &ranges) &&
                    (holds_sequences(given, given->operands[0]) ? tune_sequences
                                                                : tune_rows)(given, &ranges, &done);
    if (ok && !option_given(given, "json")) {
        print_tuning(&done);
    }
    free(done.description);
    mere_model_free(done.model);
    mere_tuner_free(done.tuner);
    free_ranges(&ranges);
    return ok;
}

const command tune_command = {
    .name = "tune",
    .summary = "search for better settings than fit's, and train with them",
    .details = "Starts from the settings that fit would use, validates others forward in time on "
               "the training rows, and keeps the best if it wins by more than noise. Ctrl-C ends "
               "the search and keeps the best so far. The plot shows which settings mattered.",
    .operands = {"DATA"},
    .options = {fitting_options, steps_option, forecasting_options, model_option, tune_options,
                sequences_option, reading_options, plot_option, json_option, threads_option},
    .run = run,
};
