// Reads the rows on a first guess at each column's style, and again if the whole column disagrees.
#include "table/delimited.h"

#include "support/failure.h"
#include "support/memory.h"
#include "table/rows.h"

enum { DECIMAL_CLUES = POINT_IS_DECIMAL | COMMA_IS_DECIMAL };

static cell_kind usual_kind(const tally *counted) {
    cell_kind usual = CELL_MISSING;
    size_t most = 0;
    for (cell_kind kind = CELL_NUMBER; kind < CELL_KINDS; kind++) {
        if (counted->counts[kind] > most) {
            most = counted->counts[kind];
            usual = kind;
        }
    }
    return usual;
}

// What the file as a whole says of its decimal marks.
typedef struct {
    char given;      // by the user
    unsigned clues;  // of all the numeric columns
    bool semicolons;
} decimal_evidence;

static decimal_evidence gather_evidence(const layout *found, const tally *tallies, char given) {
    decimal_evidence file = {.given = given, .semicolons = found->separator == ';'};
    for (size_t i = 0; i < found->width; i++) {
        file.clues |= usual_kind(&tallies[i]) == CELL_NUMBER ? tallies[i].clues & DECIMAL_CLUES : 0;
    }
    return file;
}

// The column's own numbers decide, then the user, then the other columns. 0 if nothing does.
static char decimal_mark(unsigned own, const decimal_evidence *file) {
    if (own & DECIMAL_CLUES) {
        return own & POINT_IS_DECIMAL ? '.' : ',';
    }
    if (file->given) {
        return file->given;
    }
    if (own & COMMA_IS_UNSURE && file->clues != POINT_IS_DECIMAL) {
        return file->clues == COMMA_IS_DECIMAL && !(own & HAS_HUNDREDS) ? ',' : 0;
    }
    if (own & POINT_IS_UNSURE && own & HAS_HUNDREDS && file->semicolons && file->clues == 0) {
        return 0;
    }
    return file->clues == COMMA_IS_DECIMAL ? ',' : '.';
}

// Returns whether any style has changed.
static bool settle_styles(layout *found, const table *parsed, const tally *tallies, char decimal) {
    const decimal_evidence file = gather_evidence(found, tallies, decimal);
    bool changed = false;
    for (size_t i = 0; i < found->width; i++) {
        const unsigned clues = tallies[i].clues;
        const char mark = decimal_mark(clues, &file);
        cell_style *style = &found->styles[i];
        if (mark && clues & (mark == '.' ? COMMA_IS_UNSURE : POINT_IS_UNSURE)) {
            style->thousands = mark == '.' ? ',' : '.';
        }
        style->month_first =
            mere_is_month_first(parsed->cells.columns[i].values, parsed->cells.rows, clues);
        // codes such as 007, or 12 beside A3, may turn out to be ids or categories
        const cell_kind kind = usual_kind(&tallies[i]);
        const bool labels =
            tallies[i].counts[CELL_TEXT] > 0 || (kind == CELL_NUMBER && clues & IS_CODE);
        changed |= style->thousands || style->month_first || (labels && !style->labels);
        style->labels = labels;
    }
    return changed;
}

static char *describe(const witness *seen, size_t index, const mere_column *about,
                      const char *fault) {
    return format_text("line %zu, column %zu%s%s%s: \"%s\" %s", seen->line, index + 1,
                       about->name ? " (" : "", about->name ? about->name : "",
                       about->name ? ")" : "", seen->cell.text, fault);
}

// The first cell that is not missing and not of the expected kind.
static const witness *first_stranger(const tally *counted, cell_kind expected) {
    const witness *first = NULL;
    for (cell_kind kind = CELL_NUMBER; kind < CELL_KINDS; kind++) {
        const witness *seen = &counted->first[kind];
        if (kind != expected && seen->line > 0 && (!first || seen->line < first->line)) {
            first = seen;
        }
    }
    return first;
}

static char *find_problem(const tally *counted, size_t index, const mere_column *about, char mark) {
    const bool timely = about->kind == MERE_COLUMN_DATES || about->kind == MERE_COLUMN_CLOCK;
    const witness *stranger = first_stranger(counted, timely ? usual_kind(counted) : CELL_NUMBER);
    if (stranger) {
        return describe(stranger, index, about,
                        about->kind == MERE_COLUMN_NUMBERS
                            ? "is not a number; if it marks a missing value, name it with --missing"
                        : about->kind == MERE_COLUMN_DATES ? "is not a date"
                        : about->kind == MERE_COLUMN_CLOCK ? "is not a time of day"
                                                           : "is not a number");
    }
    if (counted->point.line > 0 && counted->comma.line > 0) {
        return counted->point.line > counted->comma.line
                   ? describe(&counted->point, index, about,
                              "has a decimal point, but numbers above it have a decimal comma")
                   : describe(&counted->comma, index, about,
                              "has a decimal comma, but numbers above it have a decimal point");
    }
    if (!mark) {
        return describe(&counted->unsure, index, about,
                        "can be read in two ways; give --decimal comma or --decimal point");
    }
    return NULL;
}

static void describe_columns(layout *found, table *parsed, const tally *tallies, char decimal) {
    static const mere_column_kind kinds[CELL_KINDS] = {
        [CELL_MISSING] = MERE_COLUMN_EMPTY, [CELL_NUMBER] = MERE_COLUMN_NUMBERS,
        [CELL_DATE] = MERE_COLUMN_DATES,    [CELL_CLOCK] = MERE_COLUMN_CLOCK,
        [CELL_TEXT] = MERE_COLUMN_TEXT,
    };
    const decimal_evidence file = gather_evidence(found, tallies, decimal);
    for (size_t i = 0; i < found->width; i++) {
        mere_column *each = &parsed->cells.columns[i];
        column_notes *about = &parsed->about[i];
        if (found->names[i]) {
            free(about->name);
            about->name = each->name = found->names[i];
            found->names[i] = NULL;
        }
        each->kind = kinds[usual_kind(&tallies[i])];
        each->clues = tallies[i].clues & MERE_DATE_CLUES;
        each->values = each->kind == MERE_COLUMN_TEXT ? NULL : each->values;
        about->problem = find_problem(&tallies[i], i, each, decimal_mark(tallies[i].clues, &file));
    }
}

bool parse_delimited(span text, const table_options *options, table *parsed) {
    layout found;
    bool ok = find_layout(text, options, &found);
    tally *tallies = allocate(found.width, sizeof *tallies);
    ok = ok && read_rows(&found, parsed, tallies);
    if (ok && settle_styles(&found, parsed, tallies, options->decimal)) {
        ok = read_rows(&found, parsed, tallies);
    }
    if (ok) {
        describe_columns(&found, parsed, tallies, options->decimal);
        parsed->data = found.data;
        parsed->separator = found.separator;
    }
    free(tallies);
    layout_free(&found);
    return ok;
}
