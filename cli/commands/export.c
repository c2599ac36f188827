#include "commands/commands.h"
#include "shared/common_options.h"
#include "shared/footprint.h"
#include "shared/job.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/terminal.h"

static const option options[] = {
    {.name = "output",
     .letter = 'o',
     .type = OPTION_OUTPUT,
     .value = "NAME.c",
     .required = true,
     .help = "the source to write; NAME.h goes beside it"},
    {.name = "precision",
     .type = OPTION_CHOICE,
     .value = "f64|f32|i16|i8",
     .help = "compute in double, in float, or in integers with weights of 16 or 8 bits (default: "
             "as the model does)"},
    {.name = "arduino",
     .type = OPTION_FLAG,
     .help = "write an Arduino library, with an example sketch, in the folder NAME"},
    {.name = "check",
     .type = OPTION_INPUT,
     .value = "DATA",
     .help = "measure the code's error on this data, and refit its readout to the rounding; "
             "integers also take their ranges from it"},
    {0},
};

static bool print_as_json(const mere_model *model, const mere_export_report *report) {
    json_t *object = json_object();
    json_put(object, "name", json_string(report->name));
    json_put(object, "precision", json_string(precision_name(report->precision)));
    put_model(object, model);
    put_footprint(object, &report->footprint);
    json_put(object, "rounding", json_number(report->rounding));
    put_firing(object, report->firing_rate);
    json_put(object, "refitted", json_boolean(report->refitted));
    json_put(object, "worse", json_boolean(report->worse));
    if (report->original.rows > 0) {
        json_put(object, "original", score_json(&report->original));
        json_put(object, "test", score_json(&report->exported));
    }
    return print_json(object);
}

static bool print_report(const arguments *given, const mere_model *model,
                         const mere_export_report *report) {
    clear_progress();
    if (report->worse) {
        note("%s", report->summary);
    }
    if (option_given(given, "json")) {
        return print_as_json(model, report);
    }
    const char *path = option_text(given, "output");
    const int stem = (int)strlen(path) - 2;
    if (option_given(given, "arduino")) {
        print_field("Wrote", "the library %.*s, in %s: put that folder in Arduino/libraries", stem,
                    path, precision_name(report->precision));
    } else {
        print_field("Wrote", "%s and %.*s.h, in %s", path, stem, path,
                    precision_name(report->precision));
    }
    print_field("Calls", "%s_reset and %s_step", report->name, report->name);
    print_footprint(&report->footprint, option_given(given, "arduino"));
    print_firing(report->firing_rate);
    if (report->summary[0] && !report->worse) {
        print_field("Accuracy", "%s", report->summary);
    }
    return true;
}

static bool run(const arguments *given) {
    const char *precision = option_text(given, "precision");
    const char *path = option_text(given, "check");
    job work;
    mere_export_options wanted = {
        .precision = precision_named(precision),
        .has_precision = precision != NULL,
        .progress = terminal_progress(),
        .missing = option_text(given, "missing"),
        .force = option_given(given, "force"),
        .arduino = option_given(given, "arduino"),
    };
    bool ok = job_open_on(given, path, WITH_TARGETS, &work);
    if (ok) {
        wanted.check = path ? job_data(&work) : NULL;
        mere_export_report report;
        const mere_status status =
            mere_export(work.model, option_text(given, "output"), &wanted, &report);
        ok = status == MERE_ENUMERIC && !path
                 ? fail("%s Give --check DATA, or use --precision f64.", mere_last_error())
                 : check(status);
        ok = ok && print_report(given, work.model, &report);
    }
    job_close(&work);
    return ok;
}

const command export_command = {
    .name = "export",
    .summary = "write a model as plain C",
    .details =
        "Writes NAME.c and NAME.h in C99, with constant weights, no heap and only libm. They offer "
        "NAME_state, NAME_reset and NAME_step, in the data's own units; integer code has no "
        "floating point, and NAME_encode and NAME_decode convert its values. Code that "
        "would be less accurate than the model is refused, unless --check gives data on which a "
        "refit mends it, or --force is given.",
    .operands = {"MODEL"},
    .options = {options, force_option, matching_options, reading_options, json_option,
                threads_option},
    .run = run,
};
