// Sharing work among threads that must meet every few microseconds. Whether that pays depends on
// the moment: on whether their cores share a cache, and whether other programs compete for them.
// This measures both, so it is only for work whose results do not depend on the threads.
#ifndef MERE_BASE_CONTENTION_H
#define MERE_BASE_CONTENTION_H

#include <stddef.h>

// The least multiply-adds between two meetings that can repay a thread, on the closest of cores.
enum { MERE_LEAST_BETWEEN_MEETINGS = 10000 };

// How many threads, from 1 to `most`, repay their meeting after every so many multiply-adds.
int mere_contention_workers(double multiply_adds, int most);

// How many meetings to risk in the next piece of work: 0 to do it alone, as while the cores are
// crowded. If more, the piece is timed until mere_contention_end, whose argument is an upper bound
// on the work that was done.
size_t mere_contention_begin(void);
void mere_contention_end(double multiply_adds);

#endif
