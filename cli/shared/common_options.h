// Groups of options that several commands take.
#ifndef CLI_SHARED_COMMON_OPTIONS_H
#define CLI_SHARED_COMMON_OPTIONS_H

#include "support/options.h"

enum { MOST_STEPS = 100000000 };

extern const option reading_options[];  // --missing, --decimal, --time, --id
extern const option steps_option[];
extern const option csv_option[];    // -o FILE, in place of standard output
extern const option model_option[];  // -o FILE, for save_model
extern const option force_option[];  // for a result that falls short
extern const option plot_option[];
extern const option json_option[];
extern const option threads_option[];  // main applies it

#endif
