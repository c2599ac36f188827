#include "data/time_numbers.h"

#include "base/memory.h"
#include "data/words.h"

#include <math.h>

// Week 1 holds 4 January, both in ISO 8601 and in the weeks from Sunday that epidemiologists count.
static double week_start(int64_t year, int64_t week, int shift) {
    const double fourth = mere_seconds_of((mere_date){year, 1, 4, 0});
    return fourth + (double)(7 * (week - 1) - (mere_weekday(fourth) + shift) % 7) * MERE_DAY;
}

static bool is_iso_week(int64_t year, int64_t week) {
    return week < 53 || week_start(year, week, 0) < week_start(year + 1, 1, 0);
}

typedef struct {
    int digits;  // of a packed date such as 20240131; 0 for a count of units
    bool weeks;
    double unit, epoch;
} stamp_kind;

// NaN if the number is not of that kind.
static double read_stamp(stamp_kind kind, double number) {
    if (kind.digits == 0) {
        const double time = kind.epoch + number * kind.unit;
        const bool recent = kind.epoch ? number > 1e4 && number < 8e4 : time > 3e8 && time < 4e9;
        return recent ? time : NAN;
    }
    if (!(number >= 1e5 && number < 1e14) || number != floor(number)) {
        return NAN;
    }
    int64_t fields[6] = {0, 1, 1, 0, 0, 0};
    fields[0] = (int64_t)number;
    for (int i = kind.digits / 2 - 2; i > 0; i--) {
        fields[i] = fields[0] % 100;
        fields[0] /= 100;
    }
    if (fields[0] < 1700 || fields[0] > 2200 || fields[1] < 1 || fields[2] < 1) {
        return NAN;
    }
    if (kind.weeks) {
        return fields[1] <= 53 ? week_start(fields[0], fields[1], kind.unit != 0) : NAN;
    }
    const bool valid = fields[1] <= 12 && fields[3] <= 24 && fields[4] < 60 && fields[5] < 60 &&
                       (fields[2] <= 28 || fields[2] <= mere_days_in_month(fields[0], fields[1]));
    const int64_t clock = MERE_HOUR * fields[3] + MERE_MINUTE * fields[4] + fields[5];
    return valid ? mere_seconds_of((mere_date){fields[0], fields[1], fields[2], (double)clock})
                 : NAN;
}

static const stamp_kind *find_kind(const double *values, size_t rows) {
    static const stamp_kind kinds[] = {
        {.digits = 8},
        {.digits = 10},
        {.digits = 12},
        {.digits = 14},
        {.digits = 6},
        {.digits = 6, .weeks = true},
        {.unit = 1},
        {.unit = 1e-3},
        {.unit = 1e-6},
        {.unit = 1e-9},
        {.unit = MERE_DAY, .epoch = -25569.0 * MERE_DAY},
    };
    for (const stamp_kind *kind = kinds; kind < kinds + MERE_LENGTH(kinds); kind++) {
        size_t row = 0;
        size_t known = 0;
        for (; row < rows && (isnan(values[row]) || !isnan(read_stamp(*kind, values[row])));
             row++) {
            known += !isnan(values[row]);
        }
        if (row == rows && 2 * known > rows) {
            return kind;
        }
    }
    return NULL;
}

bool mere_holds_stamps(const mere_column *column, size_t rows, bool named) {
    const double first = column->values[0];
    if (!named && !(rows >= 8 && first >= 17000101 && first <= 22001231)) {
        return false;
    }
    const stamp_kind *kind = find_kind(column->values, rows);
    bool varies = rows == 1;
    for (size_t row = 1; kind && !varies && row < rows; row++) {
        varies = column->values[row] != first;
    }
    // a time of 20000 is more likely a count of seconds, or a duration
    const bool dates = column->name && mere_has_word(column->name, "date datetime timestamp ds");
    return kind && varies && (dates || !kind->epoch);
}

void mere_read_stamps(mere_time_spelling *spelling, double *times, size_t rows) {
    stamp_kind kind = *find_kind(times, rows);
    for (size_t row = 0; kind.weeks && row < rows; row++) {
        kind.unit += !is_iso_week((int64_t)times[row] / 100, (int64_t)times[row] % 100);
    }
    for (size_t row = 0; row < rows; row++) {
        const double time = read_stamp(kind, times[row]);
        times[row] = kind.epoch ? round(time) : time;  // a spreadsheet's hours are rounded
    }
    spelling->parts[0] = kind.digits ? MERE_PART_DATE : MERE_PART_NUMBER;
    spelling->form.detail = kind.digits == 6 && !kind.weeks ? MERE_TO_MONTH : MERE_TO_DAY;
    spelling->unit = kind.unit;
    spelling->epoch = kind.epoch;
}

static double part_in(const mere_column *column, size_t row) {
    if (column->values || !column->codes) {
        return column->values ? column->values[row] : NAN;
    }
    const char *label = column->labels[column->codes[row]];
    const bool quarter = (label[0] | ' ') == 'q' && strlen(label) == 2;
    return quarter ? label[1] - '0' : mere_month_number(mere_next_word(&label));
}

bool mere_holds_part(const mere_column *column, size_t rows, mere_time_part part) {
    static const double most[MERE_PARTS] = {
        [MERE_PART_YEAR] = 9999, [MERE_PART_QUARTER] = 4, [MERE_PART_MONTH] = 12,
        [MERE_PART_WEEK] = 53,   [MERE_PART_DAY] = 366,   [MERE_PART_HOUR] = 24,
        [MERE_PART_MINUTE] = 59, [MERE_PART_SECOND] = 60};
    const bool named = part == MERE_PART_MONTH || part == MERE_PART_QUARTER;
    bool holds = column->kind == MERE_COLUMN_NUMBERS || (column->kind == MERE_COLUMN_TEXT && named);
    for (size_t row = 0; holds && row < rows; row++) {
        const double value = part_in(column, row);
        holds = value >= (part > MERE_PART_YEAR && part < MERE_PART_HOUR) && value <= most[part] &&
                (value == floor(value) || part == MERE_PART_SECOND);
    }
    return holds;
}

void mere_add_parts(const mere_table *table, mere_time_spelling *spelling, double *times) {
    const bool weeks = spelling->count > 1 && spelling->parts[1] == MERE_PART_WEEK;
    for (size_t row = 0; weeks && row < table->rows; row++) {
        spelling->week_shift |=
            !is_iso_week((int64_t)part_in(&table->columns[spelling->columns[0]], row),
                         (int64_t)part_in(&table->columns[spelling->columns[1]], row));
    }
    for (size_t row = 0; row < table->rows; row++) {
        double parts[MERE_PARTS] = {[MERE_PART_YEAR] = 1970, 1, 1, 1, 1};
        for (size_t i = 0; i < spelling->count; i++) {
            parts[spelling->parts[i]] = part_in(&table->columns[spelling->columns[i]], row);
        }
        const mere_date date = {
            (int64_t)parts[MERE_PART_YEAR],
            (int64_t)(parts[MERE_PART_MONTH] + 3 * (parts[MERE_PART_QUARTER] - 1)),
            (int64_t)parts[MERE_PART_DAY],
            MERE_HOUR * parts[MERE_PART_HOUR] + MERE_MINUTE * parts[MERE_PART_MINUTE] +
                parts[MERE_PART_SECOND]};
        times[row] +=
            weeks ? week_start(date.year, (int64_t)parts[MERE_PART_WEEK], spelling->week_shift)
                  : mere_seconds_of(date);
    }
}

double mere_time_cell(const mere_time_spelling *spelling, size_t number, double time) {
    if (spelling->parts[number] == MERE_PART_DATE) {
        return time;
    }
    if (spelling->parts[number] == MERE_PART_NUMBER) {
        const double count = (time - spelling->epoch) / spelling->unit;
        return spelling->unit < 1 ? round(count) : count;
    }
    // a week belongs to the year of its middle day
    const bool weeks = spelling->parts[1] == MERE_PART_WEEK;
    const double moment = weeks ? time + 3 * MERE_DAY : time;
    const mere_date date = mere_date_of(moment);
    const double days =
        floor((moment - mere_seconds_of((mere_date){date.year, 1, 1, 0})) / MERE_DAY);
    const double parts[MERE_PARTS] = {
        [MERE_PART_YEAR] = (double)date.year,
        [MERE_PART_QUARTER] = ceil((double)date.month / 3),
        [MERE_PART_MONTH] = (double)date.month,
        [MERE_PART_WEEK] = floor(days / 7) + 1,
        [MERE_PART_DAY] = spelling->parts[1] == MERE_PART_DAY ? days + 1 : (double)date.day,
        [MERE_PART_HOUR] = floor(date.clock / MERE_HOUR),
        [MERE_PART_MINUTE] = floor(fmod(date.clock, MERE_HOUR) / MERE_MINUTE),
        [MERE_PART_SECOND] = fmod(date.clock, MERE_MINUTE)};
    return parts[spelling->parts[number]];
}
