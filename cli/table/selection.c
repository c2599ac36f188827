#include "table/selection.h"

#include "support/failure.h"
#include "support/memory.h"

enum { GATHER_ROWS = 64 };

static bool refuse_name(const table *from, const char *name) {
    name_guess guess = {.typed = name};
    const char **names = allocate(from->width, sizeof *names);
    size_t count = 0;
    for (const column *each = from->columns; each < from->columns + from->width; each++) {
        if (each->named || each->kind != COLUMN_EMPTY) {
            names[count++] = each->name;
            offer_name(&guess, "", each->name);
        }
    }
    char *list = list_names(names, count);
    set_failure(STATUS_FAILURE, "there is no column \"%s\" among %s%s", name, list, guess.hint);
    free(list);
    free(names);
    return false;
}

// Counts the columns of this name, and gives the first two.
static size_t match_name(const table *from, const char *name, bool exactly, size_t found[2]) {
    size_t count = 0;
    for (size_t i = 0; i < from->width && count < 2; i++) {
        const column *each = &from->columns[i];
        if (each->named &&
            (exactly ? strcmp(each->name, name) == 0 : similar_names(each->name, name))) {
            found[count++] = i;
        }
    }
    return count;
}

bool find_column(const table *from, const char *name, size_t *index) {
    size_t found[2] = {0};
    size_t count = match_name(from, name, true, found);
    count = count > 0 ? count : match_name(from, name, false, found);
    if (count > 0) {
        *index = found[0];
        return count == 1 || fail("columns %zu and %zu are both called \"%s\"; rename one",
                                  found[0] + 1, found[1] + 1, name);
    }
    char *end = NULL;
    const unsigned long number = strtoul(name, &end, 10);
    *index = number - 1;
    return (is_digit(name[0]) && !*end && *index < from->width) || refuse_name(from, name);
}

bool has_header(const table *read) {
    bool named = false;
    for (size_t i = 0; i < read->width; i++) {
        named |= read->columns[i].named;
    }
    return named;
}

static void start_selection(selection *chosen, size_t capacity) {
    *chosen = (selection){.indices = allocate(capacity, sizeof *chosen->indices),
                          .names = allocate(capacity + 1, sizeof *chosen->names)};
}

static bool add_column(const table *from, size_t index, selection *chosen) {
    const column *added = &from->columns[index];
    if (added->problem) {
        return fail("%s", added->problem);
    }
    if (added->kind != COLUMN_NUMBERS) {
        return fail("column %zu (%s) holds %s", index + 1, added->name,
                    added->kind == COLUMN_EMPTY ? "no values" : "dates or times, not numbers");
    }
    chosen->names[chosen->count] = added->name;
    chosen->indices[chosen->count++] = index;
    return true;
}

static bool add_named(const table *from, const char *name, selection *chosen) {
    size_t index = 0;
    if (!find_column(from, name, &index)) {
        return false;
    }
    return is_selected(chosen, index) ? fail("column \"%s\" is listed twice", name)
                                      : add_column(from, index, chosen);
}

// Takes the next name off a list. A name may hold commas itself, so the longest that fits is taken.
static char *take_name(const table *from, span *rest) {
    size_t longest = 0;
    for (const column *each = from->columns; each < from->columns + from->width; each++) {
        span after = *rest;
        if (strchr(each->name, ',') && skip_prefix(&after, each->name) &&
            (after.start == after.end || *after.start == ',')) {
            longest = larger(longest, strlen(each->name));
        }
    }
    const char *start = rest->start;
    rest->start += longest;
    return printable_copy((span){start, next_piece(rest, ',').end});
}

bool select_columns(const table *from, const char *list, selection *chosen) {
    if (!list) {
        return select_numeric(from, chosen);
    }
    start_selection(chosen, from->width);
    bool ok = true;
    for (span rest = span_of(list); ok && rest.start;) {
        char *name = take_name(from, &rest);
        ok = add_named(from, name, chosen);
        free(name);
    }
    return ok;
}

// A model knows a column that had no name by its number, which is no column's name here either.
static bool add_numbered(const table *from, const char *name, selection *chosen) {
    const size_t index = strtoul(name, NULL, 10) - 1;
    if (index >= from->width) {
        return refuse_name(from, name);
    }
    return from->columns[index].is_time && has_header(from)
               ? fail("column %s is the time axis", name)
               : add_column(from, index, chosen);
}

bool select_named(const table *from, const char *const *names, size_t count, selection *chosen) {
    start_selection(chosen, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = (is_digits(names[i]) ? add_numbered : add_named)(from, names[i], chosen);
    }
    return ok;
}

bool select_numeric(const table *from, selection *chosen) {
    start_selection(chosen, from->width);
    const char *problem = NULL;
    for (size_t i = 0; i < from->width; i++) {
        const column *each = &from->columns[i];
        if (each->kind == COLUMN_NUMBERS && !each->is_time && !add_column(from, i, chosen)) {
            return false;
        }
        problem = each->problem ? each->problem : problem;
    }
    return chosen->count > 0 ||
           fail("no column holds numbers%s%s", problem ? ": " : "", problem ? problem : "");
}

void selection_copy(const selection *from, selection *copy) {
    start_selection(copy, from->count);
    copy->count = from->count;
    memcpy(copy->indices, from->indices, from->count * sizeof *from->indices);
    memcpy(copy->names, from->names, from->count * sizeof *from->names);
}

void deselect(selection *chosen, size_t first, size_t count) {
    chosen->count -= count;
    for (size_t i = first; i < chosen->count; i++) {
        chosen->indices[i] = chosen->indices[i + count];
        chosen->names[i] = chosen->names[i + count];
    }
    chosen->names[chosen->count] = NULL;
}

void selection_free(selection *chosen) {
    free(chosen->indices);
    free(chosen->names);
    *chosen = (selection){0};
}

bool is_selected(const selection *chosen, size_t index) {
    for (size_t i = 0; i < chosen->count; i++) {
        if (chosen->indices[i] == index) {
            return true;
        }
    }
    return false;
}

bool same_selection(const selection *a, const selection *b) {
    return a->count == b->count &&
           memcmp(a->indices, b->indices, a->count * sizeof *a->indices) == 0;
}

size_t count_missing(const table *from, const selection *chosen) {
    size_t count = 0;
    for (size_t i = 0; i < chosen->count; i++) {
        count += from->columns[chosen->indices[i]].missing;
    }
    return count;
}

double *gather(const table *from, const selection *chosen) {
    double *matrix = resize(NULL, from->rows, chosen->count * sizeof *matrix);
    for (size_t first = 0; first < from->rows; first += GATHER_ROWS) {
        const size_t last = smaller(first + GATHER_ROWS, from->rows);
        for (size_t i = 0; i < chosen->count; i++) {
            const double *values = from->columns[chosen->indices[i]].values;
            for (size_t row = first; row < last; row++) {
                matrix[row * chosen->count + i] = values[row];
            }
        }
    }
    return matrix;
}
