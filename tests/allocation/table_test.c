// Arranging a table, with each allocation failed in turn.
#include "internal/table.h"
#include "support/each_failure.h"

enum { ROWS = 60 };

// Two shops in turn, on working days, newest first, with a category.
static mere_status arrange_table(workspace *w) {
    double days[ROWS];
    int32_t offsets[ROWS];
    uint32_t codes[ROWS];
    uint32_t weather[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        const size_t working_day = (ROWS - 1 - row) / 2;
        const size_t day = 4 + working_day / 5 * 7 + working_day % 5;
        days[row] = (double)day * MERE_DAY;
        offsets[row] = MERE_HOUR;
        codes[row] = row % 2;
        weather[row] = row / 2 % 2;
    }
    char *labels[] = {(char[]){"a"}, (char[]){"b"}};
    mere_column columns[] = {
        {.kind = MERE_COLUMN_DATES, .values = days, .offsets = offsets},
        {.kind = MERE_COLUMN_TEXT, .codes = codes, .labels = labels, .label_count = 2},
        {.kind = MERE_COLUMN_NUMBERS, .values = values},
        {.kind = MERE_COLUMN_TEXT, .codes = weather, .labels = labels, .label_count = 2}};
    mere_table table = {columns, MERE_LENGTH(columns), .rows = ROWS};
    const mere_selection chosen = {(size_t[]){2}, .known = (size_t[]){3}, .input_count = 1,
                                   .known_count = 1,
                                   .input_names = (const char *[]){"y", "weather", NULL}};
    mere_arranged *arranged = NULL;
    MERE_TRY(mere_arrange(&table, &arranged));
    const mere_status status = mere_arranged_fill(arranged, &table, &chosen);
    if (status == MERE_OK) {
        assert_int_equal(arranged->data.count, 2);
        assert_int_equal(arranged->data.inputs, 3);
        w->result[0] = mere_arranged_time(arranged, 1, ROWS / 2).time;
        assert_true(w->result[0] == (4 + 6 * 7) * MERE_DAY);
    }
    mere_arranged_free(arranged);
    return status;
}

static void tables(void **unused) {
    (void)unused;
    fail_each(NULL, arrange_table);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(tables)};
    return cmocka_run_group_tests(tests, set_up_failures, NULL);
}
