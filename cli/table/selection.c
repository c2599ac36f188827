#include "table/selection.h"

#include "support/failure.h"
#include "support/memory.h"

static bool refuse_name(const table *from, const char *name) {
    name_guess guess = {.typed = name};
    const char **names = allocate(from->cells.width, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; i < from->cells.width; i++) {
        if (is_present(from, i)) {
            names[count++] = from->about[i].name;
            offer_name(&guess, "", from->about[i].name);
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
    for (size_t i = 0; i < from->cells.width && count < 2; i++) {
        const char *own = from->cells.columns[i].name;
        if (own && (exactly ? strcmp(own, name) == 0 : similar_names(own, name))) {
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
    *index = strtoul(name, NULL, 10) - 1;
    return (is_digits(name) && *index < from->cells.width) || refuse_name(from, name);
}

bool has_header(const table *read) {
    bool named = false;
    for (size_t i = 0; i < read->cells.width; i++) {
        named |= read->cells.columns[i].name != NULL;
    }
    return named;
}

static void start_selection(selection *chosen, size_t capacity) {
    *chosen = (selection){.indices = allocate(capacity, sizeof *chosen->indices),
                          .names = allocate(capacity + 1, sizeof *chosen->names)};
}

static void add_column(const table *from, size_t index, selection *chosen) {
    chosen->names[chosen->count] = from->about[index].name;
    chosen->indices[chosen->count++] = index;
}

void select_also(const table *from, size_t index, selection *chosen) {
    chosen->indices = resize(chosen->indices, chosen->count + 1, sizeof *chosen->indices);
    chosen->names = resize(chosen->names, chosen->count + 2, sizeof *chosen->names);
    add_column(from, index, chosen);
    chosen->names[chosen->count] = NULL;
}

static bool add_once(const table *from, size_t index, selection *chosen) {
    if (is_selected(chosen, index)) {
        return fail("column \"%s\" is listed twice", from->about[index].name);
    }
    add_column(from, index, chosen);
    return true;
}

// Adds one column or, unless a column has that very name, a range of numbers such as 1-50.
static bool add_listed(const table *from, const char *name, selection *chosen) {
    size_t first = 0;
    if (find_column(from, name, &first)) {
        return add_once(from, first, chosen);
    }
    char *dash = NULL;
    first = strtoul(name, &dash, 10);
    if (!is_digit(*name) || *dash != '-' || !is_digits(dash + 1)) {
        return false;
    }
    const size_t last = strtoul(dash + 1, NULL, 10);
    bool ok = (first >= 1 && first <= last && last <= from->cells.width) ||
              fail("the range %s must rise, within the columns 1-%zu", name, from->cells.width);
    for (size_t number = first; ok && number <= last; number++) {
        ok = add_once(from, number - 1, chosen);
    }
    return ok;
}

// Takes the next name off a list. A name may hold commas itself, so the longest that fits is taken.
static char *take_name(const table *from, span *rest) {
    size_t longest = 0;
    for (size_t i = 0; i < from->cells.width; i++) {
        const char *name = from->about[i].name;
        span after = *rest;
        if (strchr(name, ',') && skip_prefix(&after, name) &&
            (after.start == after.end || *after.start == ',')) {
            longest = larger(longest, strlen(name));
        }
    }
    const char *start = rest->start;
    rest->start += longest;
    return printable_copy((span){start, next_piece(rest, ',').end});
}

bool select_columns(const table *from, const char *list, selection *chosen) {
    start_selection(chosen, from->cells.width);
    bool ok = true;
    for (span rest = span_of(list); ok && rest.start;) {
        char *name = take_name(from, &rest);
        ok = add_listed(from, name, chosen);
        free(name);
    }
    return ok;
}

bool select_named(const table *from, const char *const *names, size_t count, selection *chosen) {
    start_selection(chosen, count);
    for (size_t i = 0; i < count; i++) {
        // a model knows a column that had no name by its number, which is no name here either
        size_t index = strtoul(names[i], NULL, 10) - 1;
        if (!(is_digits(names[i]) ? index < from->cells.width || refuse_name(from, names[i])
                                  : find_column(from, names[i], &index))) {
            return false;
        }
        add_column(from, index, chosen);
    }
    return true;
}

void select_role(const table *from, mere_column_role role, selection *chosen) {
    start_selection(chosen, from->cells.width);
    for (size_t i = 0; i < from->cells.width; i++) {
        const mere_column *each = &from->cells.columns[i];
        if (each->role == role && (role != MERE_ROLE_DATA || each->kind == MERE_COLUMN_NUMBERS)) {
            add_column(from, i, chosen);
        }
    }
}

bool select_numeric(const table *from, selection *chosen) {
    select_role(from, MERE_ROLE_DATA, chosen);
    const char *problem = NULL;
    for (size_t i = 0; i < from->cells.width; i++) {
        problem = from->about[i].problem ? from->about[i].problem : problem;
    }
    return chosen->count > 0 ||
           fail("no column holds numbers%s%s", problem ? ": " : "", problem ? problem : "");
}

bool require_numbers(const table *from, const selection *chosen) {
    for (size_t i = 0; i < chosen->count; i++) {
        const size_t index = chosen->indices[i];
        const mere_column_kind kind = from->cells.columns[index].kind;
        if (from->about[index].problem) {
            return fail("%s", from->about[index].problem);
        }
        if (kind != MERE_COLUMN_NUMBERS) {
            return fail("column %zu (%s) holds %s", index + 1, chosen->names[i],
                        kind == MERE_COLUMN_EMPTY ? "no values" : "dates or times, not numbers");
        }
    }
    return true;
}

void selection_copy(const selection *from, selection *copy) {
    start_selection(copy, from->count);
    copy->count = from->count;
    for (size_t i = 0; i < from->count; i++) {
        copy->indices[i] = from->indices[i];
        copy->names[i] = from->names[i];
    }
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
