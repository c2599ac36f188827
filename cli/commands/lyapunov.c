#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/job.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/terminal.h"

#include <math.h>

static const option options[] = {
    {.name = "dt",
     .type = OPTION_REAL,
     .value = "TIME",
     .help = "the time between rows (default: 1, which gives exponents for each row)"},
    {.name = "count",
     .type = OPTION_COUNT,
     .value = "N",
     .min = 1,
     .max = MERE_MOST_EXPONENTS,
     .help = "how many exponents (default: one for each output, but from 3 to 32)"},
    {.name = "steps",
     .type = OPTION_COUNT,
     .value = "K",
     .min = 1,
     .help = "for which the closed loop runs (default: 50000, or fewer for a large model)"},
    {.name = "driven",
     .type = OPTION_FLAG,
     .help = "measure the reservoir while the data drives it, not the closed loop"},
    {0},
};

static bool print_as_json(const mere_lyapunov_report *report) {
    json_t *object = json_object();
    json_put(object, "driven", json_boolean(report->driven));
    json_put(object, "steps", json_count(report->steps));
    json_put(object, "exponents", json_numbers(report->exponents, report->count));
    json_put(object, "errors", json_numbers(report->errors, report->count));
    json_put(object, "dimension", json_number(report->dimension));
    return print_json(object);
}

static void print_as_text(const mere_lyapunov_report *report, const char *unit) {
    print_field("Orbit", "%zu steps %s", report->steps,
                report->driven ? "driven by the data" : "of the closed loop");
    for (size_t k = 0; k < report->count; k++) {
        print_field(k ? "" : "Exponents", "%10.4g +- %.2g%s%s", report->exponents[k],
                    report->errors[k], k ? "" : " for each ", k ? "" : unit);
    }
    if (report->driven) {
        print_field("Memory", report->exponents[0] < 0
                                  ? "fades: the state comes to depend on the inputs alone"
                                  : "does not fade: the state depends on where it started");
    } else if (isnan(report->dimension)) {
        print_field("Dimension", "%zu or more (Kaplan-Yorke); raise --count to find it",
                    report->count);
    } else {
        print_field("Dimension", "%.3g (Kaplan-Yorke)", report->dimension);
    }
}

static bool measure(const arguments *given, const job *work, mere_lyapunov_report *report) {
    const mere_lyapunov_options wanted = {
        option_given(given, "driven") ? MERE_LYAPUNOV_DRIVEN : MERE_LYAPUNOV_AUTO,
        option_count(given, "count", 0), option_count(given, "steps", 0),
        option_real(given, "dt", 1), terminal_progress()};
    if (!(wanted.dt > 0)) {
        return misuse("--dt must be above 0");
    }
    if (takes_sequences(work->model)) {
        return fail("the model answers for whole sequences, not row by row");
    }
    const mere_series *series = &work->data.series;
    return check(mere_lyapunov(work->model, series->rows, series->inputs, &wanted, report));
}

static bool run(const arguments *given) {
    job work;
    mere_lyapunov_report report = {0};
    bool ok = job_open(given, WITHOUT_TARGETS, &work) && measure(given, &work, &report);
    clear_progress();
    if (ok && option_given(given, "json")) {
        ok = print_as_json(&report);
    } else if (ok) {
        print_as_text(&report, option_given(given, "dt") ? "unit of time" : "row");
    }
    job_close(&work);
    return ok;
}

const command lyapunov_command = {
    .name = "lyapunov",
    .summary = "measure a model's Lyapunov exponents",
    .details =
        "A forecaster runs on from the end of DATA on its own outputs, and the exponents and "
        "dimension are those of the system that it has learned. Any other model is driven by "
        "DATA, and exponents below 0 show that its reservoir forgets.",
    .operands = {"MODEL", "DATA"},
    .options = {options, matching_options, reading_options, json_option, threads_option},
    .run = run,
};
