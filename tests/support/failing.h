// Makes allocations fail, in a program whose allocator the linker routes through failing.c.
#ifndef TESTS_SUPPORT_FAILING_H
#define TESTS_SUPPORT_FAILING_H

#include <stdbool.h>
#include <stddef.h>

// Fails the allocation that comes after `index` others, and if `lasting`, all that follow it.
void start_failing(size_t index, bool lasting);
void stop_failing(void);

// A long job makes the same allocations over and over. A survey lists those that come through a
// pair of nested calls for the first time, so failing these puts every caller to the test.
void start_survey(void);
size_t finish_survey(const size_t **indices);

#endif
