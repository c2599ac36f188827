#include "commands/commands.h"
#include "output/report.h"
#include "shared/common_options.h"
#include "shared/job.h"
#include "support/failure.h"
#include "support/terminal.h"

static const option options[] = {
    {.name = "window",
     .type = OPTION_COUNT,
     .value = "STEPS",
     .min = 1,
     .help = "the length of a window, or for sound its limit (default: from DATA's lengths)"},
    {.name = "hop",
     .type = OPTION_COUNT,
     .value = "STEPS",
     .min = 1,
     .help = "from one window to the next (default: half a window; in sound, windows follow the "
             "level)"},
    {.name = "threshold",
     .type = OPTION_REAL,
     .value = "P",
     .max = 1,
     .help = "the least probability of an answer (default: chosen on the sequences that were not "
             "fitted)"},
    {0},
};

static bool print_report(const arguments *given, const mere_task_options *task) {
    clear_progress();
    if (option_given(given, "json")) {
        json_t *object = json_object();
        json_put(object, "window", json_count(task->window));
        json_put(object, "hop", json_count(task->hop));
        json_put(object, "threshold", json_number(task->threshold));
        return print_json(object);
    }
    if (task->hop) {
        print_field("Windows", "of %zu steps, one every %zu", task->window, task->hop);
    } else {
        print_field("Windows", "of up to %zu steps, wherever the sound is above the noise",
                    task->window);
    }
    print_field("Threshold", "the answer is none below a probability of %g", task->threshold);
    return true;
}

static bool run(const arguments *given) {
    const mere_window_options wanted = {option_count(given, "window", 0),
                                        option_count(given, "hop", 0),
                                        option_real(given, "threshold", -1), terminal_progress()};
    job work;
    const bool ok = job_open(given, WITH_TARGETS, &work) &&
                    check(mere_set_windows(work.model, job_data(&work), &wanted)) &&
                    save_model(given, work.model) &&
                    print_report(given, mere_model_task(work.model));
    job_close(&work);
    return ok;
}

const command stream_command = {
    .name = "stream",
    .summary = "make a classifier answer in an endless stream",
    .details = "Gives a classifier sliding windows, and a threshold below which it answers none. "
               "predict then lists the classes that it finds in each long sequence or recording, "
               "and exported code offers NAME_listen.",
    .operands = {"MODEL", "DATA"},
    .options = {options, model_option, matching_options, reading_options, json_option,
                threads_option},
    .run = run,
};
