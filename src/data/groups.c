#include "data/groups.h"

#include "base/memory.h"
#include "data/words.h"

#include <math.h>

void mere_groups_release(mere_groups *groups) {
    free(groups->rows);
    free(groups->starts);
    *groups = (mere_groups){0};
}

static bool same_value(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

// A hash table with linear probing.
typedef struct {
    double value;
    uint32_t number;  // from 1; 0 for an empty entry
} entry;

static entry *entry_for(entry *entries, size_t size, double value) {
    uint64_t bits = 0;
    if (value != 0 && !isnan(value)) {
        memcpy(&bits, &value, sizeof bits);
    }
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
    size_t at = (bits ^ bits >> 32) & (size - 1);
    while (entries[at].number && !same_value(entries[at].value, value)) {
        at = (at + 1) & (size - 1);
    }
    return &entries[at];
}

static mere_status grow(entry **entries, size_t *size) {
    const size_t larger = mere_max(2 * *size, 64);
    entry *moved = mere_alloc(larger, sizeof *moved);
    for (size_t i = 0; moved && i < *size; i++) {
        if ((*entries)[i].number) {
            *entry_for(moved, larger, (*entries)[i].value) = (*entries)[i];
        }
    }
    free(*entries);
    *entries = moved;
    *size = larger;
    return moved ? MERE_OK : MERE_ENOMEM;
}

mere_status mere_encode(const double *values, size_t rows, uint32_t *codes, size_t *count) {
    entry *entries = NULL;
    size_t size = 0;
    *count = 0;
    for (size_t row = 0; row < rows; row++) {
        if (2 * *count >= size) {
            MERE_TRY(grow(&entries, &size));
        }
        entry *found = entry_for(entries, size, values[row]);
        if (!found->number) {
            *found = (entry){values[row], (uint32_t)++ * count};
        }
        if (codes) {
            codes[row] = found->number - 1;
        }
    }
    free(entries);
    return MERE_OK;
}

bool mere_rows_agree(const mere_table *table, size_t a, size_t b) {
    bool named = false;
    bool agree = true;
    bool all_agree = true;
    for (const mere_column *each = table->columns; each < table->columns + table->width; each++) {
        const bool same = each->values  ? same_value(each->values[a], each->values[b])
                          : each->codes ? each->codes[a] == each->codes[b]
                                        : true;
        named |= each->target;
        agree &= same || !(each->target || each->input || each->role == MERE_ROLE_KNOWN);
        all_agree &= same || each->kind != MERE_COLUMN_NUMBERS || each->role != MERE_ROLE_DATA;
    }
    return agree && (named || all_agree);
}

// Numbers a column's labels in order of appearance.
static mere_status renumber(const mere_column *column, size_t rows, uint32_t *ids, size_t *count) {
    uint32_t *numbers = mere_alloc(column->label_count, sizeof *numbers);
    *count = 0;
    for (size_t row = 0; numbers && row < rows; row++) {
        uint32_t *number = &numbers[column->codes[row]];
        *number = *number ? *number : (uint32_t)++ * count;
        ids[row] = *number - 1;
    }
    free(numbers);
    return numbers ? MERE_OK : MERE_ENOMEM;
}

// Numbers the combinations of the ids so far with those of a column.
static mere_status refine(const mere_column *column, size_t rows, uint32_t *ids, size_t *count) {
    if (*count == 1) {
        return column->codes ? renumber(column, rows, ids, count)
                             : mere_encode(column->values, rows, ids, count);
    }
    double *keys = mere_alloc_aligned(rows, sizeof *keys);
    if (!keys) {
        return MERE_ENOMEM;
    }
    for (size_t row = 0; row < rows; row++) {
        keys[row] = ids[row];
    }
    size_t distinct = column->label_count;
    mere_status status = MERE_OK;
    if (column->codes) {
        memcpy(ids, column->codes, rows * sizeof *ids);
    } else {
        status = mere_encode(column->values, rows, ids, &distinct);
    }
    for (size_t row = 0; status == MERE_OK && row < rows; row++) {
        keys[row] = keys[row] * (double)distinct + ids[row];
    }
    status = status == MERE_OK ? mere_encode(keys, rows, ids, count) : status;
    free(keys);
    return status;
}

// A counting sort.
static mere_status group(const mere_table *table, mere_groups *groups) {
    mere_groups_release(groups);
    uint32_t *ids = mere_alloc(table->rows, sizeof *ids);
    mere_status status = ids ? MERE_OK : MERE_ENOMEM;
    groups->count = 1;
    for (size_t i = 0; status == MERE_OK && i < table->width; i++) {
        const mere_column *each = &table->columns[i];
        if (each->role == MERE_ROLE_ID && (each->codes || each->values)) {
            status = refine(each, table->rows, ids, &groups->count);
        }
    }
    groups->rows = status == MERE_OK ? mere_alloc(table->rows, sizeof *groups->rows) : NULL;
    size_t *starts = groups->rows ? mere_alloc(groups->count + 2, sizeof *starts) : NULL;
    if (starts) {
        for (size_t row = 0; row < table->rows; row++) {
            starts[ids[row] + 2]++;
        }
        for (size_t g = 2; g < groups->count + 2; g++) {
            starts[g] += starts[g - 1];
        }
        for (size_t row = 0; row < table->rows; row++) {
            groups->rows[starts[ids[row] + 1]++] = (uint32_t)row;
        }
    }
    free(ids);
    groups->starts = starts;
    return starts ? MERE_OK : MERE_ENOMEM;
}

// What the times say of a table's series.
typedef struct {
    uint32_t *moments;  // each row's time, numbered; NULL if none repeats
    uint32_t *seen;     // room for a number for each
    size_t distinct;
    size_t clashes;    // rows that differ from another of their time
    size_t crowd;      // the most rows at one time
    bool interleaved;  // no time repeats, but their steps are uneven
} evidence;

static bool same_text(const mere_table *table, size_t a, size_t b) {
    bool same = true;
    for (const mere_column *each = table->columns; each < table->columns + table->width; each++) {
        same &= each->kind != MERE_COLUMN_TEXT || each->codes[a] == each->codes[b];
    }
    return same;
}

static size_t count_clashes(const mere_table *table, const evidence *times,
                            const mere_groups *groups) {
    if (!times->moments) {
        return 0;
    }
    memset(times->seen, 0, times->distinct * sizeof *times->seen);
    size_t clashes = 0;
    for (size_t g = 0; g < groups->count; g++) {
        for (size_t k = groups->starts[g]; k < groups->starts[g + 1]; k++) {
            uint32_t *last = &times->seen[times->moments[groups->rows[k]]];
            if (*last > groups->starts[g]) {
                const size_t a = groups->rows[*last - 1];
                clashes += !mere_rows_agree(table, a, groups->rows[k]) ||
                           !same_text(table, a, groups->rows[k]);
            }
            *last = (uint32_t)k + 1;
        }
    }
    return clashes;
}

static mere_status gather_evidence(const mere_table *table, const double *times,
                                   const mere_groups *whole, evidence *found) {
    size_t rises = 0;
    size_t falls = 0;
    size_t uneven = 0;
    for (size_t row = 1; times && row < table->rows; row++) {
        const double gap = times[row] - times[row - 1];
        rises += gap > 0;
        falls += gap < 0;
        uneven += row > 1 && fabs(times[row - 1] - times[row - 2] - gap) > 0.3 * fabs(gap);
    }
    found->interleaved = 2 * uneven > table->rows;
    if (!times || rises + 1 == table->rows || falls + 1 == table->rows) {
        return MERE_OK;
    }
    if (!(found->moments = mere_alloc(table->rows, sizeof *found->moments))) {
        return MERE_ENOMEM;
    }
    MERE_TRY(mere_encode(times, table->rows, found->moments, &found->distinct));
    if (!(found->seen = mere_alloc(found->distinct, sizeof *found->seen))) {
        return MERE_ENOMEM;
    }
    for (size_t row = 0; row < table->rows; row++) {
        const size_t rows = ++found->seen[found->moments[row]];
        found->crowd = mere_max(found->crowd, rows);
    }
    found->clashes = count_clashes(table, found, whole);
    return MERE_OK;
}

static bool is_named_as_id(const mere_column *column) {
    return column->name &&
           mere_is_called(column->name,
                          "id uid unique series ts item sku product store shop dept sensor station "
                          "device meter site ticker symbol customer",
                          "id name code key no nbr number");
}

static bool could_be_id(const mere_column *column, size_t rows) {
    bool could = column->role == MERE_ROLE_DATA && !column->input && !column->target &&
                 (column->kind == MERE_COLUMN_TEXT || column->kind == MERE_COLUMN_NUMBERS);
    for (size_t row = 0; could && !column->codes && row < rows; row++) {
        could = column->values[row] == floor(column->values[row]);
    }
    return could;
}

static bool is_stacked(const mere_groups *groups) {
    bool stacked = true;
    for (size_t k = 0; stacked && k < groups->starts[groups->count]; k++) {
        stacked = groups->rows[k] == k;
    }
    return stacked;
}

// Whether each series has a row in every round, until it ends.
static bool takes_turns(const mere_groups *groups) {
    bool turns = true;
    for (size_t g = 0; turns && g < groups->count; g++) {
        for (size_t k = groups->starts[g] + 1; k < groups->starts[g + 1]; k++) {
            turns &= groups->rows[k] - groups->rows[k - 1] <= groups->count;
        }
        turns &= groups->rows[groups->starts[g]] == g;
    }
    return turns;
}

// An id parts the rows that share a time, into about as many series as there are such rows. Less
// will do if its name is an id's.
static bool is_evident(const mere_table *table, const evidence *times, const mere_groups *groups,
                       bool named) {
    if (groups->count < 2 || 2 * groups->count > table->rows ||
        20 * count_clashes(table, times, groups) > times->clashes) {
        return false;
    }
    if (named) {
        return times->clashes > 0 || times->interleaved || is_stacked(groups) ||
               takes_turns(groups);
    }
    return 8 * times->clashes >= table->rows && groups->count <= 2 * times->crowd;
}

enum { BY_NAME, BY_TEXT, BY_NUMBERS, CLASSES };

static int class_of(const mere_table *table, const evidence *times, const mere_column *column) {
    const bool named = is_named_as_id(column);
    return !((named || times->clashes > 0) && could_be_id(column, table->rows)) ? CLASSES
           : named                                                              ? BY_NAME
           : column->kind == MERE_COLUMN_TEXT                                   ? BY_TEXT
                                                                                : BY_NUMBERS;
}

// Tries as the id the columns from `first` to `end` whose class is in the range.
static mere_status try_id(mere_table *table, const evidence *times, const int *classes,
                          size_t first, size_t end, int least, int most, mere_groups *groups,
                          bool *found) {
    size_t tried = 0;
    for (size_t i = first; i < end; i++) {
        if (classes[i] >= least && classes[i] <= most) {
            table->columns[i].role = MERE_ROLE_ID;
            tried++;
        }
    }
    if (tried > (end - first > 1)) {
        MERE_TRY(group(table, groups));
        *found = is_evident(table, times, groups, most == BY_NAME);
    }
    for (size_t i = first; i < end && !*found; i++) {
        table->columns[i].role = classes[i] < CLASSES ? MERE_ROLE_DATA : table->columns[i].role;
    }
    return MERE_OK;
}

// Tries all the named columns together, as "store" and "item"; then each column alone; and then
// all the text.
static mere_status find_id(mere_table *table, const evidence *times, mere_groups *groups) {
    enum { MOST_TRIED = 8 };  // of each class, so that a wide table takes no longer
    int *classes = mere_alloc(table->width, sizeof *classes);
    if (!classes) {
        return MERE_ENOMEM;
    }
    size_t members[CLASSES + 1] = {0};
    for (size_t i = 0; i < table->width; i++) {
        classes[i] = class_of(table, times, &table->columns[i]);
        classes[i] = members[classes[i]]++ < MOST_TRIED ? classes[i] : CLASSES;
    }
    bool found = false;
    mere_status status =
        try_id(table, times, classes, 0, table->width, BY_NAME, BY_NAME, groups, &found);
    for (int class = BY_NAME; class < CLASSES; class ++) {
        for (size_t i = 0; i < table->width && status == MERE_OK && !found; i++) {
            status = try_id(table, times, classes, i, i + 1, class, class, groups, &found);
        }
    }
    if (status == MERE_OK && !found) {
        status = try_id(table, times, classes, 0, table->width, BY_NAME, BY_TEXT, groups, &found);
    }
    free(classes);
    return status == MERE_OK && !found && members[CLASSES] < table->width ? group(table, groups)
                                                                          : status;
}

mere_status mere_group_series(mere_table *table, const double *times, mere_groups *groups) {
    MERE_TRY(group(table, groups));
    bool settled = table->no_id;
    for (size_t i = 0; i < table->width; i++) {
        settled |= table->columns[i].role == MERE_ROLE_ID;
    }
    if (settled) {
        return MERE_OK;
    }
    evidence found = {0};
    mere_status status = gather_evidence(table, times, groups, &found);
    status = status == MERE_OK ? find_id(table, &found, groups) : status;
    free(found.moments);
    free(found.seen);
    return status;
}
