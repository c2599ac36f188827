#include "commands/commands.h"
#include "output/csv.h"
#include "shared/common_options.h"
#include "shared/pictures.h"
#include "support/failure.h"
#include "support/number.h"
#include "support/terminal.h"

static const option options[] = {
    {.name = "steps",
     .type = OPTION_COUNT,
     .value = "N",
     .min = 1,
     .max = MOST_STEPS,
     .required = true,
     .help = "how many rows to generate"},
    {.name = "set",
     .type = OPTION_TEXT,
     .value = "NAME=VALUE,...",
     .help = "the system's own options, such as tau=30; mere help SYSTEM lists them"},
    {.name = "seed",
     .type = OPTION_COUNT,
     .value = "S",
     .help = "seeds whatever is random in the system (default: 0)"},
    {0},
};

static bool set_value(mere_spec *generator, const char *name, span text) {
    double value = 0;
    if (is_one_of(text, "true false")) {
        return check(mere_spec_set_flag(generator, name, is_one_of(text, "true")));
    }
    return parse_number(text, &value)
               ? check(mere_spec_set_real(generator, name, value))
               : fail("\"%s\" is not a number, true or false", excerpt_of(text).text);
}

static bool set_options(mere_spec *generator, const char *list) {
    for (span rest = span_of(list); rest.start;) {
        span value = next_piece(&rest, ',');
        const excerpt name = excerpt_of(trimmed(next_piece(&value, '=')));
        if (!value.start) {
            return misuse("--set: \"%s\" needs = and a value", name.text);
        }
        if (!set_value(generator, name.text, trimmed(value))) {
            return misuse("--set: %s", failure_message());
        }
    }
    return true;
}

static bool generate(const arguments *given, mere_dataset **made) {
    mere_spec *generator = mere_generator(given->operands[0]);
    const char *list = option_text(given, "set");
    const mere_status status = mere_spec_check(generator);
    if (status != MERE_OK && !mere_spec_kind(generator)) {
        set_failure(status == MERE_ENOMEM ? STATUS_FAILURE : STATUS_MISUSE, "%s",
                    mere_last_error());
    } else if (!list || set_options(generator, list)) {
        return check(mere_generate_watched(generator, option_count(given, "steps", 0),
                                           option_count(given, "seed", 0), terminal_progress(),
                                           made));
    }
    mere_spec_free(generator);
    return false;
}

static bool run(const arguments *given) {
    mere_dataset *made = NULL;
    const bool ok =
        generate(given, &made) &&
        plot_matrix(option_text(given, "plot"), made->names, made->cols, made->values,
                    made->rows) &&
        write_csv(option_text(given, "output"), made->names, made->cols, made->values, made->rows);
    mere_dataset_free(made);
    return ok;
}

const command data_command = {
    .name = "data",
    .summary = "generate a standard time series",
    .details = "Prints N rows of a standard system as CSV: lorenz, mackey-glass, narma10 and the "
               "others that mere help systems lists.",
    .operands = {"SYSTEM"},
    .options = {options, csv_option, plot_option, threads_option},
    .run = run,
};
