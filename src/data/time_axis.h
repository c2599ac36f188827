// Lays the rows of each series of a table on its calendar.
#ifndef MERE_DATA_TIME_AXIS_H
#define MERE_DATA_TIME_AXIS_H

#include "data/calendar.h"
#include "data/groups.h"
#include "data/time_columns.h"

// Rows of one series at even steps, with none missing out.
typedef struct {
    size_t id;
    size_t start, rows;  // in the axis's arrays
    mere_calendar calendar;
    bool owns_calendar;
} mere_stretch;

// Something that was done to so many rows or series, first at that time.
typedef struct {
    size_t count;
    mere_moment first;
} mere_incident;

// Release it even after a failure.
typedef struct {
    mere_stretch *stretches;
    size_t count;
    uint32_t *sources;  // the table's row for each, or MERE_ABSENT
    double *times;      // on the local clock; NULL if the table has none
    int32_t *offsets;   // NULL if all are 0

    mere_calendar calendar;  // of the longest series
    bool by_local_clock;     // the calendars count its time, and not UTC

    mere_incident reversed, unsorted, merged, absent, strays, cuts, irregular, other_calendars;
} mere_time_axis;

// Sorts each group's rows by time, and merges those that repeat. Fails where rows of one time
// differ.
mere_status mere_sort_groups(mere_table *table, mere_row_times *times, mere_groups *groups,
                             mere_time_axis *axis);

// Finds the calendars of sorted groups, and puts in the rows that are absent.
mere_status mere_lay_out_groups(const mere_row_times *times, mere_groups *groups,
                                mere_time_axis *axis);
void mere_time_axis_release(mere_time_axis *axis);

// The row may lie past the stretch's end.
mere_moment mere_stretch_time(const mere_time_axis *axis, const mere_stretch *stretch, size_t row);

// A date or a number, for a message.
typedef struct {
    char text[MERE_DATE_SIZE];
} mere_time_text;
mere_time_text mere_show_time(const mere_time_spelling *spelling, mere_moment moment);

static inline mere_moment mere_row_moment(const mere_row_times *times, size_t row) {
    return (mere_moment){times->times[row], .offset = times->offsets ? times->offsets[row] : 0};
}

static inline void mere_record(mere_incident *incident, size_t count, mere_moment moment) {
    incident->first = incident->count == 0 ? moment : incident->first;
    incident->count += count;
}

#endif
