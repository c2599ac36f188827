#include "export/integer_rules.h"

#include "export/routines.h"

#include <string.h>

// Values may grow so many times beyond their calibrated range before they saturate.
static const double headroom = 2;

enum { MOST_SHIFT = 30 };

typedef mere_integer_pass pass;

static mere_operation *present(const pass *p) {
    return &p->program->operations[p->at];
}

static double *units_of(const pass *p, size_t argument) {
    const mere_slice slice = present(p)->arguments[argument];
    return p->units[slice.array] + slice.first;
}

static size_t whole_at(const pass *p, size_t argument) {
    return present(p)->arguments[argument].first;
}

static const double *constants_at(const pass *p, size_t argument) {
    return p->program->arrays[present(p)->arguments[argument].array].values;
}

static size_t written(const pass *p) {
    return present(p)->arguments[0].count;
}

static void set_units(const pass *p, size_t argument, double unit) {
    for (size_t i = 0; i < present(p)->arguments[argument].count; i++) {
        units_of(p, argument)[i] = unit;
    }
}

static double unit_for(double range) {
    return headroom * (range > 0 ? range : 1e-9) / INT16_MAX;
}

static double range_of(const pass *p, size_t operation) {
    double range = 0;
    for (size_t i = 0; i < p->program->operations[operation].arguments[0].count; i++) {
        range = fmax(range, p->ranges[operation][i]);
    }
    return range;
}

// The one unit of an argument's values.
static double common_unit(const pass *p, size_t argument) {
    const double *units = units_of(p, argument);
    for (size_t i = 0; p->last && i < present(p)->arguments[argument].count; i++) {
        if (units[i] != units[0] && p->program->status == MERE_OK) {
            p->program->status = mere_fail(
                MERE_EINVAL, "in integers, this %s layer needs inputs that all come from one layer",
                present(p)->layer->ops->kind.name);
        }
    }
    return units[0];
}

// ---- Changing an operation, in the last pass

static void add_shift(mere_operation *operation, double shift) {
    operation->arguments[operation->argument_count++] = mere_whole((size_t)shift);
}

// Room for an argument's new constants; NULL before the last pass.
static double *new_constants(const pass *p, size_t count) {
    return p->last ? mere_lower_doubles(p->program, count) : NULL;
}

// Rounds them, puts them in place, and frees them. With `stepped`, the next argument is their step.
static void replace(const pass *p, size_t argument, double *values, size_t rows, size_t width,
                    bool stepped) {
    mere_slice *slice = &present(p)->arguments[argument];
    for (size_t k = 0; values && k < rows * width; k++) {
        values[k] = mere_saturated(values[k]) + 0;  // which makes -0 equal 0
    }
    if (values) {
        mere_program_array *old = &p->program->arrays[slice->array];
        const mere_program_array before = *old;
        free(old->values);
        *old = (mere_program_array){.storage = MERE_CONSTANT};
        *slice = stepped ? mere_lower_rows(p->program, "", values, rows, width, slice + 1)
                         : mere_lower_reals(p->program, "", values, rows * width);
        if (p->program->status == MERE_OK) {
            memcpy(p->program->arrays[slice->array].name, before.name, sizeof before.name);
        }
    }
    free(values);
}

static double in_units(double value, double unit) {
    return unit > 0 ? value / unit : 0;
}

// ---- Moving values

static void nothing(pass *p) {
    (void)p;
}

static void take_input(pass *p) {
    for (size_t j = 0; j < written(p); j++) {
        // a column that did not vary may still do so by its deviation in the fit
        const double range = p->ranges[p->at][j];
        units_of(p, 0)[j] = unit_for(range > 0 ? range : 1);
        p->units[MERE_INPUT_ARRAY][j] = units_of(p, 0)[j];
    }
    present(p)->argument_count = p->last ? 3 : present(p)->argument_count;
}

static void copy(pass *p) {
    memmove(units_of(p, 0), units_of(p, 2), written(p) * sizeof(double));
}

static void gather(pass *p) {
    for (size_t i = 0; i < written(p); i++) {
        units_of(p, 0)[i] = units_of(p, 2)[(size_t)constants_at(p, 3)[i]];
    }
}

static void fill_taps(pass *p) {
    for (size_t i = whole_at(p, 1); i < written(p); i++) {
        units_of(p, 0)[i] = units_of(p, 0)[i % whole_at(p, 1)];
    }
}

static void pool(pass *p) {
    for (size_t i = 0; i < written(p); i++) {
        units_of(p, 0)[i] = units_of(p, 2)[i % whole_at(p, 3)];
    }
}

static void load_in_units(const pass *p, const double *given) {
    double *values = new_constants(p, written(p));
    for (size_t i = 0; values && i < written(p); i++) {
        values[i] =
            in_units(given ? given[i] : constants_at(p, 2)[i * whole_at(p, 3)], units_of(p, 0)[i]);
    }
    replace(p, 2, values, written(p), 1, true);
}

static void restore(pass *p) {
    load_in_units(p, NULL);
}

// ---- Sums of products

double mere_weight_unit(mere_precision precision, double greatest, double row_sum) {
    // rounding at most doubles a weight, and a row's sum must stay within 32 bits
    const double most_in_row = ldexp(32000, precision == MERE_I16 ? MERE_DROPPED_IN_I16 : 0);
    return fmax(greatest / mere_greatest_weight(precision), row_sum / most_in_row);
}

static double dropped(const pass *p) {
    return p->program->precision == MERE_I16 ? exp2(MERE_DROPPED_IN_I16) : 1;
}

static bool is_replaced(const pass *p, size_t load) {
    return p->readout && load == p->code->readout;
}

// The finest unit in which a product's sum can be formed.
static double finest_sum(const pass *p, size_t load, const mere_operation *product) {
    if (is_replaced(p, load)) {
        return p->readout->unit * dropped(p);
    }
    const mere_matrix *matrix = product->matrix;
    const double *units = p->units[product->arguments[2].array] + product->arguments[2].first;
    double greatest = 0;
    double row_sum = 0;
    for (size_t i = 0; i < matrix->rows; i++) {
        double sum = 0;
        for (size_t k = mere_row_start(matrix, i); k < mere_row_start(matrix, i + 1); k++) {
            const double size = fabs(matrix->values[k]) * units[mere_column_of(matrix, i, k)];
            greatest = fmax(greatest, size);
            sum += size;
        }
        row_sum = fmax(row_sum, sum);
    }
    return mere_weight_unit(p->program->precision, greatest, row_sum) * dropped(p);
}

static void round_product(const pass *p, size_t load, mere_operation *product, double unit) {
    const double shift = fmin(floor(log2(unit / finest_sum(p, load, product)) + 1e-9), MOST_SHIFT);
    const double *units = p->units[product->arguments[2].array] + product->arguments[2].first;
    mere_matrix *matrix = mere_matrix_copy(
        mere_matrix_view(is_replaced(p, load) ? p->readout->weights : product->matrix));
    for (size_t i = 0; matrix && i < matrix->rows; i++) {
        for (size_t k = mere_row_start(matrix, i); k < mere_row_start(matrix, i + 1); k++) {
            matrix->values[k] = round(matrix->values[k] * units[mere_column_of(matrix, i, k)] /
                                      unit * exp2(shift) * dropped(p));
        }
    }
    mere_lower_fail(p->program, matrix ? MERE_OK : MERE_ENOMEM);
    mere_matrix_free(product->matrix);
    product->matrix = matrix;
    add_shift(product, shift);
}

// A bias and the products that are added to it share one unit. That is a power of two times the
// unit of the largest product, whose weights then use their whole range.
static void load(pass *p) {
    mere_operation *operations = p->program->operations;
    const double *bias = is_replaced(p, p->at) ? p->readout->bias : NULL;
    double range = bias ? 0 : range_of(p, p->at);
    for (size_t i = 0; bias && i < written(p); i++) {
        range = fmax(range, fabs(bias[i]));
    }
    double coarsest = 0;
    size_t end = p->at + 1;
    for (; end < p->program->operation_count && operations[end].matrix; end++) {
        range = fmax(range, range_of(p, end));
        coarsest = fmax(coarsest, finest_sum(p, p->at, &operations[end]));
    }
    // where a sum feeds back into itself, only a unit that is held lets the passes settle
    double *unit = &p->chosen[p->at];
    if (p->pass < MERE_FREE_PASSES || bias) {
        const double wanted = unit_for(range);
        *unit = coarsest > 0 ? coarsest * exp2(fmin(ceil(log2(wanted / coarsest)), 999)) : wanted;
    }
    *unit = fmax(*unit, 2 * coarsest);
    set_units(p, 0, *unit);
    load_in_units(p, bias);
    for (size_t k = p->at + 1; p->last && k < end; k++) {
        round_product(p, p->at, &operations[k], *unit);
    }
    p->at = end - 1;
}

static void mix(pass *p) {
    double *factors = new_constants(p, 2 * written(p));
    double greatest = 0;
    for (size_t k = 0; k < 2 * written(p); k++) {
        const double factor =
            constants_at(p, 4)[k / 2 * whole_at(p, 5) + k % 2] * units_of(p, 2 + k % 2)[k / 2];
        greatest = fmax(greatest, fabs(factor));
        if (factors) {
            factors[k] = factor;
        }
    }
    const double unit = fmax(unit_for(range_of(p, p->at)), 2 * greatest / INT16_MAX);
    const double shift = fmin(floor(log2(INT16_MAX * unit / greatest) + 1e-9), MOST_SHIFT);
    set_units(p, 0, unit);
    for (size_t k = 0; factors && k < 2 * written(p); k++) {
        factors[k] *= exp2(shift) / unit;
    }
    if (factors) {
        replace(p, 4, factors, written(p), 2, true);
        add_shift(present(p), shift);
    }
}

// Each product has its own unit, and all have one shift.
static void multiply(pass *p) {
    const bool paired = strcmp(present(p)->routine, "multiply_pairs") == 0;
    const size_t every = paired ? 1 : whole_at(p, 4);
    double *out = units_of(p, 0);
    double shift = 1;
    for (size_t i = 0; i < written(p); i += every) {
        out[i] = units_of(p, 2)[paired ? (size_t)constants_at(p, 4)[2 * i] : i] *
                 units_of(p, 3)[paired ? (size_t)constants_at(p, 4)[2 * i + 1] : i];
        shift = fmax(shift, ceil(log2(in_units(unit_for(p->ranges[p->at][i]), out[i]))));
    }
    shift = fmin(shift, 16);
    for (size_t i = 0; i < written(p); i += every) {
        out[i] *= exp2(shift);
    }
    if (p->last) {
        add_shift(present(p), shift);
    }
}

// ---- Functions

static double logistic(double x) {
    return 1 / (1 + exp(-x));
}

static double softplus_excess(double x) {
    return log1p(exp(-x));
}

double mere_falling(double x) {
    return exp(-x);
}

mere_slice mere_lower_table(mere_program *program, mere_tabulation wanted) {
    double table[MERE_MOST_TABLE];
    const size_t count = mere_tabulate(wanted, table);
    const mere_slice made = mere_lower_reals(program, "table", table, count);
    program->arrays[made.array].tabulated = true;
    return made;
}

// The steps keep the error of interpolation near that of the weights' rounding.
static void tabulate(pass *p, const char *routine, double (*function)(double), double stretch,
                     double out_unit) {
    const bool fine = p->program->precision == MERE_I16;
    const double in_unit = common_unit(p, 0);
    if (p->last) {
        const mere_tabulation wanted = {function,
                                        (function == mere_falling ? 2 : stretch) * (fine ? 5.5 : 4),
                                        stretch * (fine ? 0.045 : 0.18),
                                        in_unit,
                                        out_unit > 0 ? out_unit : in_unit,
                                        function == mere_falling ? UINT16_MAX : INT16_MAX + 1};
        present(p)->routine = routine;
        present(p)->arguments[present(p)->argument_count++] = mere_lower_table(p->program, wanted);
    }
    set_units(p, 0, out_unit > 0 ? out_unit : in_unit);
}

static void apply_tanh(pass *p) {
    tabulate(p, "apply_squash", tanh, 1, 1.0 / INT16_MAX);
}

static void apply_sigmoid(pass *p) {
    tabulate(p, "apply_squash", logistic, 2, 1.0 / (INT16_MAX - 1));
}

static void apply_softplus(pass *p) {
    tabulate(p, "apply_softplus", softplus_excess, 2, 0);
}

static void apply_softmax(pass *p) {
    tabulate(p, "apply_softmax", mere_falling, 1, 1.0 / MERE_ONE_IN_INTEGERS);
}

// The gain gets nine bits.
static void log_amplitude(pass *p) {
    double *gain = new_constants(p, 1);
    if (gain) {
        *gain = *constants_at(p, 3) * common_unit(p, 2);
        const double shift = fmin(fmax(8 - floor(log2(*gain)), 0), MOST_SHIFT);
        *gain *= exp2(shift);
        add_shift(present(p), shift);
    }
    replace(p, 3, gain, 1, 1, false);
    set_units(p, 0, M_LN2 / 512);
}

// ---- Comparisons

static void clamp(pass *p) {
    double *limits = new_constants(p, 2 * written(p));
    for (size_t k = 0; limits && k < 2 * written(p); k++) {
        limits[k] = in_units(constants_at(p, 2)[k], units_of(p, 0)[k / 2]);
    }
    replace(p, 2, limits, written(p), 2, false);
}

static void flag_above(pass *p) {
    double *thresholds = new_constants(p, written(p));
    for (size_t k = 0; thresholds && k < written(p); k++) {
        thresholds[k] = floor(in_units(constants_at(p, 4)[k], units_of(p, 2)[k % whole_at(p, 3)]));
    }
    replace(p, 4, thresholds, written(p), 1, false);
    set_units(p, 0, 1.0 / MERE_ONE_IN_INTEGERS);
}

static void flag_extremes(pass *p) {
    double *margin = new_constants(p, 1);
    if (margin) {
        *margin = ceil(in_units(*constants_at(p, 4), common_unit(p, 2)));
    }
    replace(p, 4, margin, 1, 1, false);
    set_units(p, 0, 1.0 / MERE_ONE_IN_INTEGERS);
}

static void fire(pass *p) {
    double *levels = new_constants(p, 2);
    for (size_t k = 0; levels && k < 2; k++) {
        levels[k] = in_units(constants_at(p, 3)[k], common_unit(p, 0));
    }
    replace(p, 3, levels, 1, 2, false);
    set_units(p, 2, 1.0 / MERE_ONE_IN_INTEGERS);
}

// ---- Filters

static void oscillate(pass *p) {
    double *factors = new_constants(p, 4 * written(p));
    for (size_t i = 0; i < written(p); i++) {
        // the drive's gain is at most 1, so three products stay within 32 bits
        const double drive = units_of(p, 3)[i];
        const double unit = units_of(p, 0)[i] = fmax(unit_for(p->ranges[p->at][i]), drive);
        for (size_t k = 0; factors && k < 4; k++) {
            factors[4 * i + k] =
                constants_at(p, 4)[4 * i + k] * MERE_ONE_IN_INTEGERS * (k < 2 ? 1 : drive / unit);
        }
    }
    replace(p, 4, factors, written(p), 4, false);
}

static void band_energies(pass *p) {
    double *designs = new_constants(p, MERE_BAND_DESIGN * written(p));
    const double *real = constants_at(p, 5);
    const double unit = common_unit(p, 2);
    for (size_t i = 0; i < written(p) && p->program->status == MERE_OK; i++) {
        double unused[MERE_BAND_DESIGN];
        p->program->status =
            mere_design_band(real + 1 + 5 * i, real[0], unit,
                             designs ? designs + MERE_BAND_DESIGN * i : unused, units_of(p, 0) + i);
    }
    replace(p, 5, designs, written(p), MERE_BAND_DESIGN, false);
}

// ---- The list

static const struct {
    const char *routine;
    mere_integer_rule *rewrite;
} rules[] = {
    {"take_input", take_input},
    {"copy", copy},
    {"gather", gather},
    {"fill_taps", fill_taps},
    {"load", load},
    {"add_product", nothing},
    {"restore", restore},
    {"clear", nothing},
    {"clear_wide", nothing},
    {"clear_places", nothing},
    {"clear_counters", nothing},
    {"mix", mix},
    {"multiply", multiply},
    {"multiply_pairs", multiply},
    {"apply_tanh", apply_tanh},
    {"apply_sigmoid", apply_sigmoid},
    {"apply_relu", nothing},
    {"apply_softplus", apply_softplus},
    {"apply_softmax", apply_softmax},
    {"log_amplitude", log_amplitude},
    {"clamp", clamp},
    {"tick", nothing},
    {"pool_max", pool},
    {"pool_mean", pool},
    {"flag_above", flag_above},
    {"flag_extremes", flag_extremes},
    {"fire", fire},
    {"difference", nothing},
    {"oscillate", oscillate},
    {"band_energies", band_energies},
    {"", nothing},
};

mere_integer_rule *mere_integer_rule_for(const mere_operation *operation) {
    for (size_t r = 0; r < MERE_LENGTH(rules); r++) {
        if (strcmp(rules[r].routine, operation->routine) == 0) {
            return rules[r].rewrite;
        }
    }
    return NULL;
}
