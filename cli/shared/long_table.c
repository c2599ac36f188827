#include "shared/long_table.h"

#include "shared/reading.h"
#include "support/failure.h"
#include "support/memory.h"
#include "table/read.h"

typedef struct {
    table read;
    mere_arranged *arranged;
    selection channels, ids;
    mere_column *labels;  // NULL if there are none
} long_table;

static bool find_labels(long_table *from, const sequence_options *options) {
    const char *named = options->label_column;
    size_t index = 0;
    while (!named && index < from->read.cells.width &&
           (is_selected(&from->channels, index) ||
            !is_one_of(span_of(from->read.about[index].name), "label class target activity y"))) {
        index++;
    }
    if (named && strcmp(named, "none") != 0 && !find_column(&from->read, named, &index)) {
        return false;
    }
    if (index < from->read.cells.width && !(named && strcmp(named, "none") == 0) &&
        !is_selected(&from->channels, index)) {
        from->labels = &from->read.cells.columns[index];
        from->labels->target = true;
    }
    return from->labels || !options->labelled || fail("name the column of its labels with --label");
}

static bool arrange(const arguments *given, const sequence_options *options, long_table *from) {
    table *read = &from->read;
    const char *listed = option_text(given, "inputs");
    if (listed ? !select_columns(read, listed, &from->channels)
               : options->names &&
                     !select_named(read, options->names, options->channels, &from->channels)) {
        return false;
    }
    for (size_t i = 0; i < from->channels.count; i++) {
        read->cells.columns[from->channels.indices[i]].input = true;
    }
    read->cells.no_calendar = read->cells.no_known = true;
    if (!find_labels(from, options) || !table_arrange(read, &from->arranged)) {
        return false;
    }
    if (from->channels.count == 0) {
        if (!select_numeric(read, &from->channels)) {
            return false;
        }
        for (size_t i = from->channels.count; i-- > 0;) {
            deselect(&from->channels, i,
                     &read->cells.columns[from->channels.indices[i]] == from->labels);
        }
    }
    select_role(read, MERE_ROLE_ID, &from->ids);
    return (from->channels.count > 0 || fail("it has no numeric column besides the labels")) &&
           (from->ids.count > 0 || options->fitted ||
            fail("name the column that tells its sequences apart with --id")) &&
           require_numbers(read, &from->channels);
}

static void add_name(const long_table *from, size_t row, sequence_set *set) {
    char *name = NULL;
    for (size_t i = 0; i < from->ids.count; i++) {
        char room[MERE_DATE_SIZE];
        const char *cell =
            mere_cell_text(&from->read.cells.columns[from->ids.indices[i]], row, room);
        char *longer = format_text("%s%s%s", name ? name : "", name ? " " : "", cell);
        free(name);
        name = longer;
    }
    if (name) {
        add_id(set, span_of(name));
    }
    free(name);
}

// A label may stand in every row of its sequence, or only in some.
static bool add_only_label(const long_table *from, const mere_origin *origin, size_t rows,
                           sequence_set *set) {
    char *label = NULL;
    bool ok = true;
    const char *id = set->ids ? set->ids[set->id_count - 1] : "1";
    for (size_t t = 0; ok && t < rows; t++) {
        char room[MERE_DATE_SIZE];
        const char *cell = mere_cell_text(from->labels, origin->rows[t], room);
        if (*cell && !label) {
            label = format_text("%s", cell);
        }
        ok =
            !*cell || strcmp(cell, label) == 0 ||
            fail("sequence %s has both the labels %s and %s; --id must tell single sequences apart",
                 id, label, cell);
    }
    ok = ok && (label ? add_label(set, span_of(label)) : fail("sequence %s has no label", id));
    free(label);
    return ok;
}

static bool gather(const long_table *from, sequence_set *set) {
    const mere_data *laid_out = &from->arranged->data;
    const size_t width = set->channels = from->channels.count;
    const mere_selection chosen = {.inputs = from->channels.indices,
                                   .input_count = width,
                                   .input_names = from->channels.names};
    if (!check(mere_arranged_fill(from->arranged, &from->read.cells, &chosen))) {
        return false;
    }
    set->id_name = format_text("%s", from->ids.count == 1 ? from->ids.names[0] : "id");
    set->names = allocate(width + 1, sizeof *set->names);
    for (size_t c = 0; c < width; c++) {
        set->names[c] = format_text("%s", from->channels.names[c]);
    }
    for (size_t s = 0; s < laid_out->count; s++) {
        const mere_origin *origin = &from->arranged->origins[s];
        const size_t rows = laid_out->series[s].rows;
        memcpy(add_sequence(set, rows), laid_out->series[s].inputs, rows * width * sizeof(double));
        add_name(from, origin->first_row, set);
        if (set->options.labelled && !add_only_label(from, origin, rows, set)) {
            return false;
        }
    }
    return sequences_finish(set);
}

bool read_long_table(const arguments *given, const char *path, const sequence_options *options,
                     sequence_set *set) {
    *set = sequences_start(options);
    set->regression = options->labels == LABELS_VALUES;
    long_table from = {0};
    source file;
    const bool ok = open_table(given, path, &(reading_habits){.missing = options->missing}, &file,
                               &from.read) &&
                    arrange(given, options, &from) && gather(&from, set);
    source_close(&file);
    mere_arranged_free(from.arranged);
    selection_free(&from.channels);
    selection_free(&from.ids);
    table_free(&from.read);
    return ok;
}
