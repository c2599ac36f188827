// The calendar as inputs that are known ahead: what seasons of a fixed length cannot follow.
#ifndef MERE_DATA_CALENDAR_INPUTS_H
#define MERE_DATA_CALENDAR_INPUTS_H

#include "base/text.h"
#include "data/calendar.h"

enum { MERE_MOST_CALENDAR_INPUTS = 38 };

// 0 unless the rows are dated, and at most a quarter apart.
size_t mere_calendar_input_count(const mere_calendar *calendar);
void mere_add_calendar_input_name(mere_text *text, const mere_calendar *calendar, size_t input);
void mere_calendar_inputs(const mere_calendar *calendar, double time, double *inputs);

#endif
