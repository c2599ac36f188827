// Empirical Bayes for the effects of inputs known ahead.
#ifndef MERE_FORECAST_PRIORS_H
#define MERE_FORECAST_PRIORS_H

#include "forecast/panel.h"

// Sets the scales and priors of the model's known_inputs layer, if it has one that states none.
// Each series' effects are first learned under a vague prior. An input that explains nothing then
// gets a narrow one, and a series that never saw an input move borrows the others' effect.
mere_status mere_choose_priors(const mere_panel *panel, mere_model *model);

#endif
