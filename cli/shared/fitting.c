#include "shared/fitting.h"

#include "shared/job.h"
#include "shared/pictures.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"
#include "support/terminal.h"
#include "table/source.h"

#include <math.h>

const option fitting_options[] = {
    {.name = "target",
     .type = OPTION_TEXT,
     .value = "COLS",
     .help = "the columns to predict: names, numbers from 1 or ranges such as 2-9, with commas "
             "between them "
             "(default: the numeric columns that are not the time axis)"},
    {.name = "inputs",
     .type = OPTION_TEXT,
     .value = "COLS",
     .help = "the columns to predict from (default: the targets)"},
    {.name = "horizon",
     .type = OPTION_COUNT,
     .value = "H",
     .max = 1e9,
     .help = "how many rows ahead to predict (default: 1); 0 with --inputs is regression"},
    {.name = "test",
     .type = OPTION_INPUT,
     .value = "FRACTION|FILE",
     .help = "the share of the last rows, or of the sequences, to hold out (default: 0.2); or a "
             "file to test on"},
    {.name = "neurons",
     .type = OPTION_COUNT,
     .value = "N",
     .min = 1,
     .excludes = "model",
     .help = "the size of the reservoir (default: chosen from the data)"},
    {.name = "model",
     .type = OPTION_INPUT,
     .value = "FILE.json",
     .help = "fit the model that this describes; see mere help layers"},
    {.name = "seed",
     .type = OPTION_COUNT,
     .value = "S",
     .help = "seeds the random weights (default: the description's, or 0)"},
    {0},
};

const option forecasting_options[] = {
    {.name = "known",
     .type = OPTION_TEXT,
     .value = "COLS|none",
     .help = "inputs that are known ahead: numbers, categories, or the word calendar (default: "
             "plans that go on past the targets)"},
    {.name = "season",
     .type = OPTION_TEXT,
     .value = "M",
     .help = "the rows in a season, or in several such as 24,168; 1 for none (default: from the "
             "calendar or the data)"},
    {0},
};

static bool read_seasons(const char *list, fitting *opened) {
    mere_task_settings *settings = &opened->settings;
    settings->seasons = opened->seasons;
    for (span rest = span_of(list); rest.start;) {
        double rows = 0;
        if (settings->season_count == LENGTH(opened->seasons) ||
            !parse_number(trimmed(next_piece(&rest, ',')), &rows) || rows < 1 || rows > 1e9 ||
            rows != floor(rows)) {
            return misuse("--season takes a few whole numbers of rows, such as 12 or 24,168, not "
                          "\"%s\"",
                          list);
        }
        opened->seasons[settings->season_count++] = (size_t)rows;
    }
    return true;
}

// Passes on what the table says of the task.
static void describe_data(const arguments *given, fitting *opened) {
    mere_task_settings *settings = &opened->settings;
    const dataset *data = &opened->data;
    const mere_arranged *arranged = data->arranged;
    opened->known_names = known_names(data);
    settings->input_names = arranged->input_names;
    settings->target_names = data->targets.names;
    settings->id_names = data->ids.count > 0 ? data->ids.names : NULL;
    settings->known_names = opened->known_names[0] ? opened->known_names : NULL;
    if (option_given(given, "time")) {
        settings->time_name =
            arranged->time.count > 0 ? data->table.about[arranged->time.columns[0]].name : "none";
    }
    settings->steps = option_count(given, "steps", arranged->planned);
    if (settings->season_count == 0 && arranged->season_count > 0) {
        settings->seasons = arranged->seasons;
        settings->season_count = arranged->season_count;
        settings->seasons_suggested = true;
    }
}

static bool read_description(const char *path, mere_spec **description) {
    source file;
    const bool ok = source_open(path, &file) && require_text(&file.bytes) &&
                    check(mere_spec_parse(file.bytes.start, span_length(file.bytes), description));
    source_close(&file);
    return ok || fail_in(source_name(path));
}

// Sets the fraction, or *path if --test names a file.
static bool parse_test(const char *text, double *fraction, const char **path) {
    const char *mark = NULL;
    span number = span_of(text);
    const bool percent = number.end[-1] == '%';
    number.end -= percent;
    if (!parse_decimal(number, fraction, &mark)) {
        *fraction = 0;
        *path = text;
        return true;
    }
    *fraction /= percent ? 100 : 1;
    return (*fraction >= 0 && *fraction < 1) ||
           misuse("--test takes a file, or a fraction from 0 to below 1, not \"%s\"", text);
}

static bool read_test(const arguments *given, const char *path, fitting *opened) {
    const dataset *data = &opened->data;
    const column_needs needs = {
        .input_names = opened->settings.input_names,
        .target_names = data->targets.names,
        .inputs = data->data.inputs,
        .known = data->data.known,
        .known_names = opened->settings.known_names,
        .habits = {.id_names = opened->settings.id_names},
        .targets = data->targets.count,
        .autoregressive = !data->series.targets,
        .names_only = true,
    };
    opened->settings.test = &opened->test.data;
    return dataset_match(given, path, &needs, WITH_TARGETS, &opened->test);
}

bool fitting_settings(const arguments *given, fitting *opened, const char **test_path) {
    *opened = (fitting){.settings = {MERE_TASK_DEFAULTS, .progress = terminal_progress()}};
    mere_task_settings *settings = &opened->settings;
    settings->horizon = option_count(given, "horizon", settings->horizon);
    settings->neurons = option_count(given, "neurons", 0);
    settings->seed = option_count(given, "seed", 0);
    settings->has_seed = option_given(given, "seed");
    settings->missing = option_text(given, "missing");

    const char *test = option_text(given, "test");
    const char *description = option_text(given, "model");
    *test_path = NULL;
    const bool ok = (!test || parse_test(test, &settings->test_fraction, test_path)) &&
                    (!description || read_description(description, &opened->description));
    settings->description = opened->description;
    return ok;
}

bool fitting_open(const arguments *given, fitting *opened) {
    mere_task_settings *settings = &opened->settings;
    const char *path = given->operands[0];
    const char *test_path = NULL;
    if (!fitting_settings(given, opened, &test_path)) {
        return false;
    }
    const char *seasons = option_text(given, "season");
    if ((seasons && !read_seasons(seasons, opened)) ||
        !dataset_choose(given, path, settings->horizon, &opened->data)) {
        return false;
    }
    describe_data(given, opened);
    return !test_path || read_test(given, test_path, opened);
}

void fitting_close(fitting *opened) {
    mere_spec_free(opened->description);
    free(opened->known_names);
    dataset_free(&opened->data);
    dataset_free(&opened->test);
}

const dataset *scored_data(const fitting *done) {
    return done->settings.test ? &done->test : &done->data;
}

bool save_fitted(const arguments *given, const fitting *done, const mere_model *model,
                 const mere_task_report *report) {
    return save_model(given, model) && plot_predictions(option_text(given, "plot"), model,
                                                        scored_data(done), NULL, report->first_row);
}

void print_fitted(const fitting *done, const mere_model *model, const mere_task_report *report) {
    print_data(&done->data, done->settings.horizon);
    print_model(model);
    print_field("Fitted", "%zu rows, after a warm-up of %zu", report->fitted_rows,
                mere_model_task(model)->warmup);
    print_scores(model, report, scored_data(done));
}

json_t *fitted_json(const fitting *done, const mere_model *model, const mere_task_report *report) {
    json_t *object = json_object();
    json_put(object, "data", data_json(&done->data, done->settings.horizon));
    put_model(object, model);
    json_put(object, "fitted_rows", json_count(report->fitted_rows));
    put_scores(object, report, scored_data(done));
    return object;
}
