#include "commands/commands.h"
#include "internal/names.h"
#include "shared/common_options.h"
#include "shared/job.h"
#include "shared/sequence_report.h"
#include "shared/summary.h"
#include "support/failure.h"
#include "support/memory.h"

static const option options[] = {
    {.name = "description",
     .type = OPTION_FLAG,
     .excludes = "json",
     .help = "print only the description, which fit takes as --model"},
    {0},
};

static void print_known(const char *label, const char *const *names, size_t count) {
    if (names) {
        print_columns(label, names, count);
    } else {
        print_field(label, "%zu, without names", count);
    }
}

static void print_task(const mere_model *model) {
    const mere_model_info about = mere_model_about(model);
    const mere_task_options *task = mere_model_task(model);
    print_known("Inputs", mere_model_names(model).inputs, about.inputs);
    if (task && task->classes) {
        print_text_list("Classes", task->classes, count_names(task->classes));
    } else {
        print_known("Targets", mere_model_names(model).targets, about.outputs);
    }
    if (task && takes_sequences(model)) {
        print_field("Fitted", "to whole sequences, with %g%% held out", 100 * task->test_fraction);
        print_validation(model);
    } else if (task) {
        print_field("Horizon", "%zu row%s ahead", task->horizon, plural(task->horizon));
        print_field("Fitted", "after a warm-up of %zu rows, with the last %g%% held out",
                    task->warmup, 100 * task->test_fraction);
    }
    if (task && count_names(task->known_names) > 0) {
        print_columns("Known ahead", task->known_names, count_names(task->known_names));
    }
    if (task && count_names(task->id_names) > 0) {
        print_columns("Series by", task->id_names, count_names(task->id_names));
    }
    if (task && task->leads) {
        print_field("Steps", "%zu, unless others are asked for", task->leads);
    }
    if (task && task->missing) {
        print_text_field("Missing", "marked by ", task->missing);
    }
}

static void print_layers(const mere_model *model) {
    mere_layer_info layer;
    for (size_t i = 0; (layer = mere_model_layer(model, i)).spec; i++) {
        print_field(i == 0 ? "Layers" : "", "%*s%s, %zu -> %zu", 2 * (int)layer.depth, "",
                    mere_spec_kind(layer.spec)->name, layer.inputs, layer.outputs);
    }
}

static bool print_text(const mere_model *model, bool description_only) {
    char *description = NULL;
    if (!check((description_only ? mere_spec_print : mere_spec_summarise)(mere_model_spec(model),
                                                                          &description))) {
        return false;
    }
    if (!description_only) {
        print_task(model);
        print_model(model);
        print_layers(model);
        putchar('\n');
    }
    puts(description);
    free(description);
    return true;
}

static json_t *task_json(const mere_task_options *task, const mere_model_info *about) {
    json_t *object = json_object();
    if (task->input_names) {
        json_put(object, "inputs", json_names(task->input_names, about->inputs));
    }
    if (task->classes) {
        json_put(object, "classes", json_names(task->classes, count_names(task->classes)));
    } else if (task->target_names) {
        json_put(object, "targets", json_names(task->target_names, about->outputs));
    }
    if (task->missing) {
        json_put(object, "missing", json_string(task->missing));
    }
    json_put(object, "sequences", json_boolean(task->sequences));
    json_put(object, "horizon", json_count(task->horizon));
    json_put(object, "warmup", json_count(task->warmup));
    json_put(object, "test_fraction", json_number(task->test_fraction));
    return object;
}

static bool print_as_json(const mere_model *model) {
    json_t *description = description_json(model);
    if (!description) {
        return false;
    }
    const mere_model_info about = mere_model_about(model);
    json_t *object = json_object();
    json_put(object, "inputs", json_count(about.inputs));
    json_put(object, "features", json_count(about.features));
    json_put(object, "outputs", json_count(about.outputs));
    put_model(object, model);
    if (mere_model_task(model)) {
        json_put(object, "task", task_json(mere_model_task(model), &about));
        put_validation(object, model);
    }
    json_put(object, "description", description);
    return print_json(object);
}

static bool run(const arguments *given) {
    mere_model *model = NULL;
    const bool ok =
        load_model(given->operands[0], &model) &&
        (option_given(given, "json") ? print_as_json(model)
                                     : print_text(model, option_given(given, "description")));
    mere_model_free(model);
    return ok;
}

const command info_command = {
    .name = "info",
    .summary = "show what a saved model is",
    .details = "Shows the columns that MODEL works on, its size, its layers and its description.",
    .operands = {"MODEL"},
    .options = {options, json_option},
    .run = run,
};
