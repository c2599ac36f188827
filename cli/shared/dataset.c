#include "shared/dataset.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"
#include "table/source.h"
#include "table/strays.h"

bool read_table(const arguments *given, const char *path, const char *missing, table *read) {
    const char *decimal = option_text(given, "decimal");
    const table_options options = {
        .missing = option_given(given, "missing") ? option_text(given, "missing") : missing,
        .decimal = (char)(!decimal                        ? '\0'
                          : strcmp(decimal, "comma") == 0 ? ','
                                                          : '.'),
        .time = option_text(given, "time"),
    };
    if (!table_read(path, &options, read)) {
        return false;
    }
    if (read->order != ORDER_KEPT) {
        note("%s %s; its rows are taken in time order", source_name(path),
             read->order == ORDER_REVERSED ? "has the newest row first" : "is not sorted");
    }
    if (read->shared_time) {
        note("%s: many rows share a time in column %s, and are taken as steps of one series; if "
             "they are several, give each its own column",
             source_name(path), read->shared_time->name);
    }
    if (read->unread_time) {
        note("%s: the times in column %s are in no known spelling; the first row is taken as the "
             "oldest",
             source_name(path), read->unread_time->name);
    }
    return true;
}

static void gather_series(dataset *read) {
    const bool own_targets =
        read->targets.count > 0 && !same_selection(&read->inputs, &read->targets);
    read->series = (mere_series){
        .rows = read->table.rows,
        .inputs = gather(&read->table, &read->inputs),
        .targets = own_targets ? gather(&read->table, &read->targets) : NULL,
    };
    read->data = (mere_data){
        .series = &read->series,
        .count = 1,
        .inputs = read->inputs.count,
        .targets = own_targets ? read->targets.count : read->inputs.count,
    };
    table_drop_values(&read->table);
}

// At horizon 0 a model would only have to copy a target that is also an input.
static bool keep_targets_apart(dataset *read, bool listed) {
    selection *targets = &read->targets;
    for (size_t i = targets->count; i-- > 0;) {
        if (!is_selected(&read->inputs, targets->indices[i])) {
            continue;
        }
        if (listed || targets->count == 1) {
            return misuse("at horizon 0, column %s cannot be both an input and a target",
                          targets->names[i]);
        }
        deselect(targets, i, 1);
    }
    return true;
}

static bool choose_columns(const arguments *given, size_t horizon, dataset *read) {
    const char *targets = option_text(given, "target");
    const char *inputs = option_given(given, "inputs") ? option_text(given, "inputs") : targets;
    return select_columns(&read->table, targets, &read->targets) &&
           select_columns(&read->table, inputs, &read->inputs) &&
           (horizon > 0 || keep_targets_apart(read, targets != NULL));
}

static void note_stray_value(const dataset *read) {
    for (size_t i = 0; i < read->table.width; i++) {
        const column *each = &read->table.columns[i];
        const bool used = is_selected(&read->inputs, i) || is_selected(&read->targets, i);
        double stray = 0;
        if (used && find_stray(each->values, read->table.rows, &stray)) {
            note("%s: in column %s, %.15g lies far from all other values; if it marks missing "
                 "ones, give --missing %.15g",
                 read->name, each->name, stray, stray);
            return;
        }
    }
}

bool dataset_choose(const arguments *given, const char *path, size_t horizon, dataset *read) {
    *read = (dataset){.name = source_name(path)};
    if (horizon == 0 && !option_given(given, "inputs")) {
        return misuse("--horizon 0 estimates a row's targets from its other columns; name those "
                      "with --inputs");
    }
    if (!read_table(given, path, NULL, &read->table)) {
        return false;
    }
    if (!choose_columns(given, horizon, read)) {
        return fail_in(read->name);
    }
    note_stray_value(read);
    gather_series(read);
    return true;
}

// With no names to go by, the numeric columns must be the inputs alone, or the inputs and then the
// targets.
static bool select_in_order(const table *from, const column_needs *needs, bool targets,
                            selection *chosen) {
    if (!select_numeric(from, chosen)) {
        return false;
    }
    if (!needs->input_names && chosen->count == needs->inputs + needs->targets) {
        deselect(chosen, targets ? 0 : needs->inputs, targets ? needs->inputs : needs->targets);
        return true;
    }
    return (chosen->count == needs->inputs && (!targets || needs->autoregressive)) ||
           fail("its %zu numeric column%s cannot be matched to the model's by name; give --%s COLS",
                chosen->count, plural(chosen->count), targets ? "target" : "inputs");
}

static bool match_columns(const char *list, const column_needs *needs, bool targets,
                          dataset *read) {
    const table *from = &read->table;
    selection *chosen = targets ? &read->targets : &read->inputs;
    const char *const *names = targets ? needs->target_names : needs->input_names;
    const size_t count = targets ? needs->targets : needs->inputs;
    if (list) {
        return select_columns(from, list, chosen) &&
               (chosen->count == count || fail("%zu column%s listed, but the model has %zu %s%s",
                                               chosen->count, chosen->count == 1 ? " is" : "s are",
                                               count, targets ? "target" : "input", plural(count)));
    }
    if (targets && needs->autoregressive) {
        selection_copy(&read->inputs, chosen);
        return true;
    }
    // columns that had no names were given their numbers
    const bool by_name = names && (has_header(from) || is_digits(names[0]));
    if (!by_name) {
        return select_in_order(from, needs, targets, chosen);
    }
    return select_named(from, names, count, chosen) ||
           (!needs->names_only && fail("%s (--%s names other columns for the model)",
                                       failure_message(), targets ? "target" : "inputs"));
}

bool dataset_match(const arguments *given, const char *path, const column_needs *needs,
                   target_need need, dataset *read) {
    *read = (dataset){.name = source_name(path)};
    if (!read_table(given, path, needs->missing, &read->table)) {
        return false;
    }
    const char *inputs = needs->names_only ? NULL : option_text(given, "inputs");
    const char *targets = needs->names_only ? NULL : option_text(given, "target");
    if (!match_columns(inputs || !needs->autoregressive ? inputs : targets, needs, false, read)) {
        return fail_in(read->name);
    }
    if (need != WITHOUT_TARGETS && !match_columns(targets, needs, true, read)) {
        if (need == WITH_TARGETS || targets) {
            return fail_in(read->name);
        }
        selection_free(&read->targets);
    }
    gather_series(read);
    return true;
}

void dataset_free(dataset *read) {
    free((void *)read->series.inputs);
    free((void *)read->series.targets);
    selection_free(&read->inputs);
    selection_free(&read->targets);
    table_free(&read->table);
}

void note_missing_inputs(const dataset *read) {
    const size_t count = count_missing(&read->table, &read->inputs);
    if (count > 0) {
        note("%s: %zu missing input%s took the last known value", read->name, count, plural(count));
    }
}
