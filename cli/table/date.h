// Dates and times of day in their usual spellings, as seconds. They serve to put rows in order.
#ifndef CLI_TABLE_DATE_H
#define CLI_TABLE_DATE_H

#include "support/text.h"

enum { DAY_SECONDS = 86400 };

// What the spelling of a date tells about its column.
enum {
    DATE_DAY_FIRST = 1,     // 31/01/2024
    DATE_MONTH_FIRST = 2,   // 01/31/2024
    DATE_EITHER_FIRST = 4,  // 01/02/2024
    DATE_SHORT_YEAR = 8,    // 31 Jan 24
};

// Gives seconds since 1970, and adds to *clues. `month_first` settles 01/02/2024.
bool parse_date(span text, bool month_first, double *seconds, unsigned *clues);

// Gives seconds since midnight, for 18:00, 18:00:00.5, 18.00.00 or 6:00 PM.
bool parse_clock(span text, double *seconds);

#endif
