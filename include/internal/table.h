// Turns the columns of a table into a data set. The command and Python only read their cells: here
// the times and the series are found, the rows are sorted, and the absent ones are put in.
#ifndef MERE_INTERNAL_TABLE_H
#define MERE_INTERNAL_TABLE_H

#include "internal/dates.h"

typedef enum {
    MERE_COLUMN_EMPTY,
    MERE_COLUMN_NUMBERS,
    MERE_COLUMN_DATES,  // seconds from 1970 on the local clock
    MERE_COLUMN_CLOCK,  // seconds since midnight, or since any start
    MERE_COLUMN_TEXT,
} mere_column_kind;

typedef enum {
    MERE_ROLE_DATA,
    MERE_ROLE_TIME,      // it tells the time, alone or with others
    MERE_ROLE_POSITION,  // a count of the rows, or some other date or part of one
    MERE_ROLE_ID,        // it tells the series apart, alone or with others
    MERE_ROLE_KNOWN,     // an input that is known ahead
    MERE_ROLE_INDEX,     // labels of the rows, which become the time or the id
} mere_column_role;

typedef struct {
    char *name;  // NULL if it has none
    mere_column_kind kind;
    double *values;    // NaN where missing; NULL for text
    int32_t *offsets;  // of dates, in seconds ahead of UTC; NULL if all are 0
    unsigned clues;    // of dates

    // Each row's text is labels[codes[row]], and is empty where it is missing. Numbers may have
    // labels too, as 007 does.
    uint32_t *codes;
    char **labels;
    size_t label_count;

    // The caller sets the roles that its user named, and mere_arrange those that it finds.
    mere_column_role role;
    bool input, target;  // named as such
    bool level;          // of an index, whatever its role becomes
} mere_column;

// A cell as text, for ids. It is a label of the column's, or is written to `room`.
const char *mere_cell_text(const mere_column *column, size_t row, char room[MERE_DATE_SIZE]);

typedef struct {
    mere_column *columns;
    size_t width, rows;
    bool no_time, no_id, no_known;  // not to be looked for
    bool no_calendar;               // only group and sort the rows, as whole sequences need
    size_t steps;                   // that will be forecast; 0 if that is not known
    bool calendar;                  // is to be the last known inputs; a known date asks for it too
    bool seek_calendar;  // set `calendar` if daily targets depend on the day of the month
    bool has_mark;
    double mark;    // becomes NaN in all the columns but those of times and ids
    bool keywords;  // messages name options as id=, and not as --id

    size_t faulty_row, faulty_column;  // after a failure; SIZE_MAX if no cell is to blame
} mere_table;

typedef enum {
    MERE_PART_DATE,
    MERE_PART_NUMBER,
    MERE_PART_YEAR,
    MERE_PART_QUARTER,
    MERE_PART_MONTH,
    MERE_PART_WEEK,
    MERE_PART_DAY,
    MERE_PART_HOUR,
    MERE_PART_MINUTE,
    MERE_PART_SECOND,
    MERE_PARTS,
} mere_time_part;

// How the table writes its times, and so how results should.
typedef struct {
    size_t count;  // of columns; 0 if it has no times
    size_t columns[MERE_PARTS];
    mere_time_part parts[MERE_PARTS];
    bool dated;           // times are seconds from 1970, and not plain numbers
    mere_date_form form;  // of dates
    double unit, epoch;   // a number n stands for the time epoch + n x unit
    int week_shift;       // weeks start so many days before Monday
} mere_time_spelling;

// What the column of that number, among those of the spelling, holds at a time.
double mere_time_cell(const mere_time_spelling *spelling, size_t number, double time);

#define MERE_ABSENT UINT32_MAX

// Where a series of the data set came from.
typedef struct {
    size_t id;             // numbers the table's series from 0; a long gap cuts one into stretches
    size_t first_row;      // of the table
    const uint32_t *rows;  // the table's row for each, or MERE_ABSENT
} mere_origin;

typedef struct {
    mere_data data;
    const mere_origin *origins;  // of its series
    mere_data latest;            // the last stretch of each id: what forecasts go on from
    const size_t *latest_series;
    const char *const *input_names;  // NULL-ended; a category's is COLUMN=LABEL

    mere_time_spelling time;
    bool by_local_clock;              // later times keep their time of day when the clocks change
    size_t seasons[3], season_count;  // that the calendar suggests
    size_t planned;  // the rows of known inputs that the table has after every series

    const char *notes;  // a line for each
} mere_arranged;

// Sets the columns' roles, and lays out the rows. The result has no values until it is filled.
mere_status mere_arrange(mere_table *table, mere_arranged **arranged);
void mere_arranged_free(mere_arranged *arranged);

typedef struct {
    const size_t *inputs, *targets, *known;  // columns; those known ahead become the last inputs
    size_t input_count, target_count, known_count;
    const char *const *input_names;   // of the inputs and then the known columns, NULL-ended
    const char *const *model_inputs;  // a fitted model's input names, for its categories; or NULL
} mere_selection;

// Copies the values, once. The table is not needed afterwards.
mere_status mere_arranged_fill(mere_arranged *arranged, const mere_table *table,
                               const mere_selection *selection);

// What users call the calendar among the known inputs.
#define MERE_CALENDAR "calendar"

// Writes the calendar's inputs for a row, and gives their number; only that if `inputs` is NULL.
size_t mere_arranged_calendar(const mere_arranged *arranged, size_t series, size_t row,
                              double *inputs);

// The time of a row of a series, which may lie past its end.
mere_moment mere_arranged_time(const mere_arranged *arranged, size_t series, size_t row);

// A line on some glitches, to be freed. Unless NULL, `series` maps their numbers to the data's, and
// `names` lists the targets. `arranged` is NULL for plain arrays.
mere_status mere_glitch_note(const mere_arranged *arranged, const size_t *series,
                             const mere_glitches *glitches, const char *const *names, char **note);

#endif
