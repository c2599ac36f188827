// Decimal text to double and back. Both ways are exact, and several times faster than libc's for
// the magnitudes that measurements have.
#ifndef CLI_SUPPORT_NUMBER_H
#define CLI_SUPPORT_NUMBER_H

#include "support/text.h"

enum { NUMBER_SIZE = 48 };  // more than any number takes: the rest is scratch

// Reads all of the text as one finite number, whose decimal mark is a point or a comma. *mark
// becomes the address of that mark, or NULL if there is none.
bool parse_decimal(span text, double *value, const char **mark);

// The same, but only with a point.
bool parse_number(span text, double *value);

// Writes the fewest digits, of 15, 16 or 17 less trailing zeros, that read back as the same value.
// Returns the length; the text does not end in a NUL.
size_t format_number(double value, char text[NUMBER_SIZE]);

#endif
