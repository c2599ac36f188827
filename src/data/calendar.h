// The calendar that a series keeps: which times have a row, and so which are absent and come next.
#ifndef MERE_DATA_CALENDAR_H
#define MERE_DATA_CALENDAR_H

#include "internal/dates.h"

// Days from the 28th on are one cell, since months differ in which of them they have.
enum { MERE_MONTH_CELLS = 28 };

typedef enum {
    MERE_IRREGULAR,  // the rows are taken in order
    MERE_EVEN,
    MERE_MONTHLY,
    MERE_SLOTTED,  // some times of each week, or some days of each month or year
} mere_calendar_kind;

// A day of the month, moved on or back to the nearest allowed weekday.
typedef struct {
    int day, direction;
    unsigned weekdays;  // a bit for each, from Monday
} mere_day_rule;

typedef struct {
    mere_calendar_kind kind;
    bool dated;
    double step;  // on average
    int months;   // in a step, or in a cycle of slots; 0 if the cycle is a week
    mere_day_rule rule;

    // A cycle is cut into cells, of which those that have rows are slots. Copies of a calendar
    // share `slots_before`, which is released with free().
    double cell;  // seconds
    size_t cells;
    uint32_t *slots_before;  // cells + 1
} mere_calendar;

// How well times keep to a calendar.
typedef struct {
    size_t single, breaks;  // gaps of one step, and longer ones
    size_t inexact, rough;  // gaps that miss a whole number of steps at all, and by much
    size_t strays;          // rows between the steps
    bool aligned, fits;     // it fits if the rows are also dense enough
} mere_calendar_fit;

// Finds the calendar that describes rising times most briefly, and the length of that description.
mere_status mere_calendar_find(const double *times, size_t count, bool dated,
                               mere_calendar *calendar, double *cost);

// Unless `gaps` is NULL, writes each row's steps since the row before: 0 for a stray, and 1 for the
// first.
mere_calendar_fit mere_calendar_walk(const mere_calendar *calendar, const double *times,
                                     size_t count, uint32_t *gaps);

// Gives the number of the cycle of slots that holds a time, and its cell there.
double mere_calendar_cell(const mere_calendar *calendar, double time, size_t *cell);

// Takes a monthly calendar's day from a series' own times, and gives how many of them miss it.
size_t mere_calendar_set_day(mere_calendar *calendar, const double *times, size_t count);

double mere_calendar_advance(const mere_calendar *calendar, double time, size_t steps);

// The rows in a day, a week and a year, as far as they apply.
size_t mere_calendar_seasons(const mere_calendar *calendar, size_t seasons[3]);

#endif
