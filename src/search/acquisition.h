// Picks a generation's points from what the earlier ones showed.
#ifndef MERE_SEARCH_ACQUISITION_H
#define MERE_SEARCH_ACQUISITION_H

#include "search/state.h"

// Fits the search's surrogate to its points.
void mere_search_observe(mere_search *search);

// Adds pending points at the present stage until there are `wanted`, or no new ones are left.
mere_status mere_search_propose(mere_search *search, size_t wanted);

#endif
