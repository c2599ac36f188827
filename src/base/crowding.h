// Threads that meet every few microseconds crawl once other programs compete for the cores, since
// each meeting then waits for a thread that is not running. This notices, and calls for a pause in
// which to work alone. It is for work whose results do not depend on the number of threads.
#ifndef MERE_BASE_CROWDING_H
#define MERE_BASE_CROWDING_H

#include <stdbool.h>
#include <stddef.h>

// Starts as zeros. All times are in seconds.
typedef struct {
    double began, resume_at;
    size_t batch;  // how many meetings to risk in the next piece of work
    double pause;  // the last one, for each second lost; it doubles while the trouble lasts
} mere_crowding;

// Whether to use threads for the next piece of work. If so, call mere_crowding_end after it.
bool mere_crowding_begin(mere_crowding *crowding);

// `multiply_adds` is an upper bound on the work that was done.
void mere_crowding_end(mere_crowding *crowding, double multiply_adds);

#endif
