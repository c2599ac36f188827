#include "commands/commands.h"
#include "shared/common_options.h"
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
     .value = "f64|f32",
     .help = "compute in double or in float (default: as the model does)"},
    {.name = "check",
     .type = OPTION_INPUT,
     .value = "DATA",
     .help = "measure the code's error on this data, and refit its readout if single precision "
             "needs that"},
    {0},
};

static const char *precision_name(const mere_export_report *report) {
    return report->precision == MERE_F32 ? "f32" : "f64";
}

static bool print_as_json(const mere_model *model, const mere_export_report *report) {
    json_t *object = json_object();
    json_put(object, "name", json_string(report->name));
    json_put(object, "precision", json_string(precision_name(report)));
    put_model(object, model);
    json_put(object, "constant_bytes", json_count(report->constant_bytes));
    json_put(object, "state_bytes", json_count(report->state_bytes));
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
    print_field("Wrote", "%s and %.*sh, in %s", path, (int)strlen(path) - 1, path,
                precision_name(report));
    print_field("Calls", "%s_reset and %s_step", report->name, report->name);
    print_field("Size", "%zu bytes of constants, %zu of state", report->constant_bytes,
                report->state_bytes);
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
        .precision = precision && strcmp(precision, "f32") == 0 ? MERE_F32 : MERE_F64,
        .has_precision = precision != NULL,
        .progress = terminal_progress(),
        .missing = option_text(given, "missing"),
        .force = option_given(given, "force"),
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
        "NAME_state, NAME_reset and NAME_step, in the data's own units. Single precision that "
        "would be less accurate than the model is refused, unless --check gives data on which a "
        "refit mends it, or --force is given.",
    .operands = {"MODEL"},
    .options = {options, force_option, matching_options, reading_options, json_option,
                threads_option},
    .run = run,
};
