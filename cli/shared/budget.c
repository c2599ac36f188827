#include "shared/budget.h"

#include "shared/footprint.h"
#include "shared/job.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/number.h"
#include "support/terminal.h"

const option budget_options[] = {
    {.name = "flash",
     .type = OPTION_TEXT,
     .value = "BYTES",
     .help = "give the best model whose exported constants and code fit, such as 16k (k is 1024)"},
    {.name = "ram",
     .type = OPTION_TEXT,
     .value = "BYTES",
     .help = "likewise for its state and stack"},
    {.name = "weights",
     .type = OPTION_TEXT,
     .value = "BYTES",
     .help = "likewise for its weights alone"},
    {.name = "precision",
     .type = OPTION_CHOICE,
     .value = "f64|f32|i16|i8",
     .help = "that of the export which must fit (default: f32)"},
    {.name = "arduino",
     .type = OPTION_FLAG,
     .help = "count the code as for an AVR, not a Cortex-M"},
    {0},
};

bool has_budget(const arguments *given) {
    const option *each = budget_options;
    while (each->name && !option_given(given, each->name)) {
        each++;
    }
    return each->name != NULL;
}

static bool read_bytes(const arguments *given, const char *name, size_t *bytes) {
    const char *text = option_text(given, name);
    if (!text) {
        return true;
    }
    const span number = {text, text + strspn(text, "0123456789.")};
    const span unit = span_of(number.end + (*number.end == ' '));
    const double factor = !*unit.start || is_one_of(unit, "b") ? 1
                          : is_one_of(unit, "k kb kib")        ? 1024
                          : is_one_of(unit, "m mb mib")        ? 1024 * 1024
                                                               : 0;
    double value = 0;
    if (!parse_number(number, &value) || !(value * factor >= 1 && value * factor < 1e15)) {
        return misuse("--%s needs a number of bytes, such as 2048 or 16k, not %s", name, text);
    }
    *bytes = (size_t)(value * factor);
    return true;
}

static bool print_report(const arguments *given, const mere_model *small,
                         const mere_export_report *report) {
    clear_progress();
    if (option_given(given, "json")) {
        json_t *object = json_object();
        put_model(object, small);
        json_put(object, "precision", json_string(precision_name(report->precision)));
        put_footprint(object, &report->footprint);
        json_put(object, "original", score_json(&report->original));
        json_put(object, "test", score_json(&report->exported));
        json_put(object, "summary", json_string(report->summary));
        return print_json(object);
    }
    print_field("Precision", "%s", precision_name(report->precision));
    print_footprint(&report->footprint, option_given(given, "arduino"));
    putchar('\n');
    print_wrapped(report->summary, 0);
    return true;
}

bool shrink_to_budget(const arguments *given) {
    const char *precision = option_text(given, "precision");
    mere_memory_budget budget = {.precision = precision ? precision_named(precision) : MERE_F32,
                                 .arduino = option_given(given, "arduino"),
                                 .seed = option_count(given, "seed", 0),
                                 .progress = terminal_progress()};
    if (!read_bytes(given, "flash", &budget.flash_bytes) ||
        !read_bytes(given, "ram", &budget.ram_bytes) ||
        !read_bytes(given, "weights", &budget.weight_bytes)) {
        return false;
    }
    if (!budget.flash_bytes && !budget.ram_bytes && !budget.weight_bytes) {
        return misuse("--precision and --arduino need a budget: --flash, --ram or --weights");
    }
    if (option_given(given, "neurons") || option_given(given, "tolerance") ||
        option_given(given, "plot")) {
        return misuse(
            "a budget decides the size, so --neurons, --tolerance and --plot do not apply");
    }
    job work;
    mere_model *small = NULL;
    mere_export_report report;
    const bool ok =
        job_open(given, WITH_TARGETS, &work) &&
        check(mere_shrink_to_fit(work.model, job_data(&work), &budget, &small, &report)) &&
        save_model(given, small) && print_report(given, small, &report);
    mere_model_free(small);
    job_close(&work);
    return ok;
}
