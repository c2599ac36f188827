// Small services that the library and the command both need.
#ifndef MERE_INTERNAL_SUPPORT_H
#define MERE_INTERNAL_SUPPORT_H

#include <mere.h>

// Refuses with MERE_ENOMEM, as "PURPOSE needs ...", more than is free on the machine or left under
// the process's limits. malloc would often grant it, and the program be killed on using it.
mere_status mere_require_memory(double bytes, const char *purpose);

// The number of single-letter edits between two names, whatever their case, for "did you mean".
size_t mere_name_distance(const char *a, const char *b);

#endif
