// Decides which points to try next, and at which stage, within a budget.
#ifndef MERE_SEARCH_SEARCH_H
#define MERE_SEARCH_SEARCH_H

#include "search/state.h"

mere_status mere_budget_check(const mere_budget *budget);

// Release the search even after a failure.
mere_status mere_search_open(mere_search *search, uint64_t seed);
void mere_search_release(mere_search *search);

// Ends a search in seconds so much early, by half of them at most. At first that is a tenth.
void mere_search_set_aside(mere_search *search, double seconds);

// Fills `pending` with the next generation, for which `points` then has room: none at the end.
mere_status mere_search_next(mere_search *search);

// Moves a pending point to `points`. A failure has an infinite loss.
void mere_search_accept(mere_search *search, size_t index, double loss);

double mere_search_spent(const mere_search *search);
void mere_search_importance(mere_search *search, double *shares);

// Does one pending point's work, and should give up when `progress` says so.
typedef void mere_search_work(void *context, size_t index, const mere_progress *progress);

// Works on each pending point with one thread, unless time runs out or `progress` cancels.
mere_status mere_search_run(const mere_search *search, bool side_by_side, mere_search_work *work,
                            void *context, const mere_progress *progress);

#endif
