// The names of a model's columns. A model with a task has them there, and any other in a record
// of their own.
#include "internal/names.h"
#include "model/model.h"

#include <string.h>

typedef struct {
    const char *const *input_names, *const *target_names;
} mere_names_options;

static const mere_option options[] = {
    {MERE_OPTION(names, input_names, MERE_TEXTS), .optional = true,
     .help = "the names of the input columns"},
    {MERE_OPTION(names, target_names, MERE_TEXTS), .optional = true,
     .help = "the names of the target columns"},
    {0},
};

const mere_kind mere_names_kind = {
    MERE_KIND(names, MERE_FAMILY_OTHER, options),
    .help = "the columns that a model was fitted to by hand",
};

static mere_spec *record_of(const mere_model *model) {
    const mere_network_options *network = model->spec->options;
    return mere_model_task(model) ? network->task : network->names;
}

// A model that was made from another keeps the record, but perhaps not the widths.
static const char *const *if_whole(const char *const *names, size_t columns) {
    size_t count = 0;
    while (names && names[count]) {
        count++;
    }
    return count == columns ? names : NULL;
}

mere_names mere_model_names(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    const mere_spec *record = record_of(model);
    if (task || !record || record->kind != &mere_names_kind) {
        return task ? (mere_names){task->input_names, task->target_names} : (mere_names){0};
    }
    const mere_names_options *own = record->options;
    return (mere_names){if_whole(own->input_names, model->inputs),
                        if_whole(own->target_names, model->outputs)};
}

static mere_status set_list(mere_spec *record, const char *option, const char *const *names,
                            size_t columns) {
    if (names && !if_whole(names, columns)) {
        return mere_fail(MERE_EINVAL, "\"%s\" needs a name for each of %zu columns", option,
                         columns);
    }
    return names ? mere_spec_set_texts(record, option, names) : mere_spec_unset(record, option);
}

mere_status mere_model_set_names(mere_model *model, mere_names names) {
    const bool has_task = mere_model_task(model);
    if (!has_task && !names.inputs && !names.targets) {
        return mere_spec_unset(model->spec, "names");
    }
    mere_spec *record =
        has_task ? mere_spec_copy(record_of(model)) : mere_spec_of_kind(&mere_names_kind);
    mere_status status = set_list(record, "input_names", names.inputs, model->inputs);
    if (status == MERE_OK) {
        status = set_list(record, "target_names", names.targets, model->outputs);
    }
    if (status != MERE_OK) {
        mere_spec_free(record);
        return status;
    }
    return mere_spec_set_spec(model->spec, has_task ? "task" : "names", record);
}

mere_status mere_model_set_label_type(mere_model *model, mere_label_type type) {
    const mere_task_options *task = mere_model_task(model);
    if (!task || !task->classes || type > MERE_LABELS_FLAG) {
        return mere_fail(MERE_EINVAL, "only a classifier's labels have a type");
    }
    mere_spec *record = record_of(model);
    return mere_option_assign(record, mere_find_option(record->kind, "label_type"), &type);
}

mere_status mere_check_loop_names(const mere_model *model) {
    const mere_names names = mere_model_names(model);
    for (size_t t = 0; names.inputs && names.targets && names.inputs[t] && names.targets[t]; t++) {
        const bool in_place = strcmp(names.targets[t], names.inputs[t]) == 0;
        for (size_t i = 0; !in_place && names.inputs[i]; i++) {
            if (strcmp(names.targets[t], names.inputs[i]) == 0) {
                return mere_fail(MERE_EINVAL,
                                 "a closed loop would feed the target \"%s\" back as the input "
                                 "\"%s\": fit with the columns of both in one order",
                                 names.targets[t], names.inputs[t]);
            }
        }
    }
    return MERE_OK;
}
