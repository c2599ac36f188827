// Threads that meet every few microseconds crawl once other programs compete for the cores, since
// each meeting then waits for a thread that is not running. This notices, and has the calling
// thread work alone for a while. It is only for work whose results do not depend on the threads.
#ifndef MERE_BASE_CROWDING_H
#define MERE_BASE_CROWDING_H

#include <stddef.h>

// How many meetings to risk in the next piece of work: 0 to do it alone. If more, the piece is
// timed until mere_crowding_end, whose argument is an upper bound on the work that was done.
size_t mere_crowding_begin(void);
void mere_crowding_end(double multiply_adds);

#endif
