#include "support/options.h"

#include "spec/spec.h"

void nudge_option(mere_spec *spec, const mere_option *option) {
    const void *field = mere_option_field(spec, option);
    if (option->type == MERE_FLAG) {
        assert_ok(mere_spec_set_flag(spec, option->name, !*(const bool *)field));
    } else if (option->type == MERE_COUNT) {
        const size_t count = *(const size_t *)field;
        assert_ok(mere_spec_set_count(spec, option->name, count > 2 ? count - 2 : count + 2));
    } else if (option->type == MERE_REAL) {
        const double value = *(const double *)field;
        assert_ok(mere_spec_set_real(spec, option->name, value == 0 ? 0.3 : 0.8 * value));
    } else if (option->type == MERE_CHOICE) {
        assert_ok(mere_spec_set_text(spec, option->name, option->choices[!*(const int *)field]));
    } else {
        assert_ok(mere_spec_set_real(spec, option->name, option->min >= 1 ? 3 : 0.27));
    }
}
