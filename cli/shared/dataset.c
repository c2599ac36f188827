// Columns that are asked for by name are marked before the rows are arranged, so that they are not
// taken for times or ids. The others are chosen afterwards, from what is left.
#include "shared/dataset.h"

#include "output/csv.h"
#include "support/failure.h"
#include "support/memory.h"
#include "support/terminal.h"
#include "table/read.h"
#include "table/strays.h"

#include <math.h>

enum { USUAL_MOST_STEPS = 48 };  // the calendar's future must cover whatever steps a fit chooses

static bool arrange(dataset *read, bool look_for_known) {
    mere_column *columns = read->table.cells.columns;
    for (size_t i = 0; i < read->inputs.count; i++) {
        columns[read->inputs.indices[i]].input = true;
    }
    for (size_t i = 0; i < read->targets.count; i++) {
        columns[read->targets.indices[i]].target = true;
    }
    read->table.cells.no_known = !look_for_known;
    return table_arrange(&read->table, &read->arranged);
}

static void copy_ids(dataset *read) {
    select_role(&read->table, MERE_ROLE_ID, &read->ids);
    read->id_cells = allocate(read->data.count + 1, sizeof *read->id_cells);
    for (size_t s = 0; read->ids.count > 0 && s < read->data.count; s++) {
        const size_t row = read->arranged->origins[s].first_row;
        for (size_t i = 0; i < read->ids.count; i++) {
            char text[MERE_DATE_SIZE];
            const mere_column *column = &read->table.cells.columns[read->ids.indices[i]];
            char *before = read->id_cells[s];
            char *cell = text_cell(mere_cell_text(column, row, text));
            read->id_cells[s] = format_text("%s%s,", before ? before : "", cell);
            free(cell);
            free(before);
        }
    }
}

// Text is a category, so only numbers and dates can be faulty.
static bool check_known(const dataset *read) {
    for (size_t i = 0; i < read->known.count; i++) {
        const size_t index = read->known.indices[i];
        if (read->table.cells.columns[index].values && read->table.about[index].problem) {
            return fail("%s", read->table.about[index].problem);
        }
    }
    return true;
}

static bool fill(dataset *read, const char *const *model_inputs) {
    const size_t plain = read->inputs.count;
    const char **names = allocate(plain + read->known.count + 1, sizeof *names);
    for (size_t i = 0; i < plain + read->known.count; i++) {
        names[i] = i < plain ? read->inputs.names[i] : read->known.names[i - plain];
    }
    const mere_selection chosen = {.inputs = read->inputs.indices,
                                   .input_count = plain,
                                   .targets = read->targets.indices,
                                   .target_count = read->targets.count,
                                   .known = read->known.indices,
                                   .known_count = read->known.count,
                                   .input_names = names,
                                   .model_inputs = model_inputs};
    const bool ok = require_numbers(&read->table, &read->targets) &&
                    require_numbers(&read->table, &read->inputs) && check_known(read) &&
                    check(mere_arranged_fill(read->arranged, &read->table.cells, &chosen));
    free(names);
    if (!ok) {
        return false;
    }
    note_lines(read->name, read->arranged->notes);
    read->data = read->arranged->data;
    read->series = read->data.series[0];
    copy_ids(read);
    return true;
}

static bool finish(dataset *read, source *file, const char *const *model_inputs, bool ok) {
    source_close(file);
    ok = ok && fill(read, model_inputs);
    table_drop_values(&read->table);
    return ok || fail_in(read->name);
}

// Nothing is selected for a list of NULL.
static bool select_listed(const table *from, const char *list, selection *chosen) {
    return !list || select_columns(from, list, chosen);
}

// With no targets named, they are the numeric columns; at horizon 0, those that are no inputs.
static bool choose_the_rest(dataset *read, size_t horizon) {
    selection *targets = &read->targets;
    const bool listed = targets->count > 0;
    if (!listed && !select_numeric(&read->table, targets)) {
        return false;
    }
    for (size_t i = targets->count; horizon == 0 && i-- > 0;) {
        const bool both = is_selected(&read->inputs, targets->indices[i]);
        if (both && (listed || targets->count == 1)) {
            return misuse("at horizon 0, column %s cannot be both an input and a target",
                          targets->names[i]);
        }
        deselect(targets, i, both);
    }
    if (read->inputs.count == 0) {
        selection_copy(targets, &read->inputs);
    }
    return true;
}

// A forecaster hears its targets first, and no column twice.
static bool order_for_forecasts(dataset *read) {
    for (size_t i = 0; i < read->known.count; i++) {
        if (is_selected(&read->targets, read->known.indices[i])) {
            return misuse("column %s cannot be both a target and known ahead",
                          read->known.names[i]);
        }
    }
    selection listed = read->inputs;
    selection_copy(&read->targets, &read->inputs);
    for (size_t i = 0; i < listed.count; i++) {
        const size_t index = listed.indices[i];
        if (!is_selected(&read->targets, index) && !is_selected(&read->known, index)) {
            select_also(&read->table, index, &read->inputs);
        }
    }
    selection_free(&listed);
    return true;
}

static void note_stray_value(const dataset *read) {
    for (size_t i = 0; i < read->table.cells.width; i++) {
        const mere_column *each = &read->table.cells.columns[i];
        const bool used = is_selected(&read->inputs, i) || is_selected(&read->targets, i);
        double stray = 0;
        if (used && each->values && find_stray(each->values, read->table.cells.rows, &stray)) {
            note("%s: in column %s, %.15g lies far from all other values; if it marks missing "
                 "ones, give --missing %.15g",
                 read->name, read->table.about[i].name, stray, stray);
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
    const char *known = option_text(given, "known");
    const bool automatic = horizon == 1 && !option_given(given, "model");
    if (horizon != 1 && (known || option_given(given, "season"))) {
        return misuse("--%s is for forecasts of several --steps, and not for a --horizon",
                      known ? "known" : "season");
    }
    source file;
    bool ok = open_table(given, path, NULL, &file, &read->table);
    mere_table *cells = &read->table.cells;
    cells->seek_calendar = automatic && !option_given(given, "neurons") &&
                           !(known && strcmp(known, "none") == 0) &&
                           (cells->steps > 0 || !option_given(given, "inputs"));
    ok = ok && (!known || assign_known(&read->table, known)) &&
         select_listed(&read->table, option_text(given, "target"), &read->targets) &&
         select_listed(&read->table, option_text(given, "inputs"), &read->inputs) &&
         arrange(read, automatic && !known) && choose_the_rest(read, horizon);
    select_role(&read->table, MERE_ROLE_KNOWN, &read->known);
    const bool forecasts =
        read->known.count > 0 || cells->calendar || (automatic && cells->steps > 0);
    ok = ok && (!forecasts || order_for_forecasts(read));
    cells->steps = cells->steps ? cells->steps : USUAL_MOST_STEPS;
    // a forecast names the values that it sets aside
    if (ok && strcmp(given->command->name, "forecast") != 0) {
        note_stray_value(read);
    }
    return finish(read, &file, NULL, ok);
}

bool dataset_list(const arguments *given, const char *path, const char *list, dataset *read) {
    *read = (dataset){.name = source_name(path)};
    source file;
    return finish(read, &file, NULL,
                  open_table(given, path, NULL, &file, &read->table) &&
                      select_listed(&read->table, list, &read->inputs) && arrange(read, false) &&
                      (list || select_numeric(&read->table, &read->inputs)));
}

static bool suggest_listing(const column_needs *needs, bool targets) {
    return !needs->names_only && fail("%s (--%s names other columns for the model)",
                                      failure_message(), targets ? "target" : "inputs");
}

// Selects the columns of a list, or those with the model's names if the table has names.
static bool match_by_name(const char *list, const column_needs *needs, bool targets,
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
    return !names || is_digits(names[0]) || !has_header(from) ||
           select_named(from, names, count, chosen) || suggest_listing(needs, targets);
}

// Columns that had no names were given their numbers.
static bool select_numbered(const table *from, const char *const *names, size_t count,
                            selection *chosen) {
    bool ok = select_named(from, names, count, chosen);
    for (size_t i = 0; ok && i < count && has_header(from); i++) {
        ok = from->cells.columns[chosen->indices[i]].role == MERE_ROLE_DATA ||
             fail("column %s is the time axis or an id", names[i]);
    }
    return ok;
}

// With no names to go by, the numeric columns must be the inputs alone, or the inputs and then the
// targets.
static bool match_by_place(const column_needs *needs, bool targets, dataset *read) {
    selection *chosen = targets ? &read->targets : &read->inputs;
    const char *const *names = targets ? needs->target_names : needs->input_names;
    if (chosen->count > 0) {
        return true;
    }
    selection_free(chosen);
    if (targets && needs->autoregressive) {
        selection_copy(&read->inputs, chosen);
        return true;
    }
    if (names && is_digits(names[0])) {
        return select_numbered(&read->table, names, targets ? needs->targets : needs->inputs,
                               chosen) ||
               suggest_listing(needs, targets);
    }
    if (!select_numeric(&read->table, chosen)) {
        return false;
    }
    if (!needs->input_names && chosen->count == needs->inputs + needs->targets) {
        deselect(chosen, targets ? 0 : needs->inputs, targets ? needs->inputs : needs->targets);
        return true;
    }
    return (chosen->count == needs->inputs && !targets) ||
           fail("its %zu numeric column%s cannot be matched to the model's by name; give --%s COLS",
                chosen->count, plural(chosen->count), targets ? "target" : "inputs");
}

static bool match(const arguments *given, const column_needs *needs, target_need need,
                  dataset *read) {
    const char *inputs = needs->names_only ? NULL : option_text(given, "inputs");
    const char *targets = needs->names_only ? NULL : option_text(given, "target");
    const bool required = need == WITH_TARGETS || (need == WITH_ANY_TARGETS && targets);
    if (!match_by_name(inputs || !needs->autoregressive ? inputs : targets, needs, false, read)) {
        return false;
    }
    bool found = need != WITHOUT_TARGETS && match_by_name(targets, needs, true, read);
    if (!found) {
        selection_free(&read->targets);
    }
    if ((required && !found) || !arrange(read, false) || !match_by_place(needs, false, read)) {
        return false;
    }
    found =
        found && match_by_place(needs, true, read) && require_numbers(&read->table, &read->targets);
    if (!found) {
        selection_free(&read->targets);
    }
    return found || !required;
}

bool dataset_match(const arguments *given, const char *path, const column_needs *needs,
                   target_need need, dataset *read) {
    *read = (dataset){.name = source_name(path)};
    column_needs plain = *needs;
    plain.inputs -= needs->known;
    source file;
    bool ok = open_table(given, path, &needs->habits, &file, &read->table) &&
              assign_known_names(&read->table, needs->known_names, &read->known);
    read->table.cells.steps = option_count(given, "steps", needs->steps);
    // the last target tells where the future of known inputs starts
    ok = ok && match(given, &plain, needs->known > 0 ? WITH_TARGETS : need, read);
    return finish(read, &file, needs->input_names, ok);
}

void dataset_free(dataset *read) {
    for (size_t s = 0; read->id_cells && read->id_cells[s]; s++) {
        free(read->id_cells[s]);
    }
    free(read->id_cells);
    mere_arranged_free(read->arranged);
    selection_free(&read->inputs);
    selection_free(&read->targets);
    selection_free(&read->ids);
    selection_free(&read->known);
    table_free(&read->table);
}

const char **known_names(const dataset *read) {
    const char **names = allocate(read->known.count + 2, sizeof *names);
    for (size_t i = 0; i < read->known.count; i++) {
        names[i] = read->known.names[i];
    }
    names[read->known.count] = read->table.cells.calendar ? MERE_CALENDAR : NULL;
    return names;
}

size_t total_rows(const mere_data *data) {
    size_t rows = 0;
    for (size_t s = 0; s < data->count; s++) {
        rows += data->series[s].rows;
    }
    return rows;
}

size_t count_missing(const dataset *read, bool targets) {
    const size_t width = targets ? read->targets.count : read->data.inputs;
    size_t count = 0;
    for (size_t s = 0; s < read->data.count; s++) {
        const mere_series *each = &read->data.series[s];
        const double *values = targets ? target_values(each) : each->inputs;
        for (size_t k = 0; k < each->rows * width; k++) {
            count += isnan(values[k]) != 0;
        }
    }
    return count;
}

void note_missing_inputs(const dataset *read) {
    const size_t count = count_missing(read, false);
    if (count > 0) {
        note("%s: %zu missing input%s took the last known value", read->name, count, plural(count));
    }
}
