// Each routine's rule for fixed point: the units of what it writes, and its constants in them.
#ifndef MERE_EXPORT_INTEGER_RULES_H
#define MERE_EXPORT_INTEGER_RULES_H

#include "export/code.h"
#include "export/fixed_point.h"

// A readout whose weights, times their features' units, are whole multiples of `unit`.
typedef struct {
    mere_matrix *weights;
    double *bias;
    double unit;
} mere_rounded_readout;

// The least unit for weights with that greatest size, and that greatest sum of sizes in a row.
double mere_weight_unit(mere_precision precision, double greatest, double row_sum);

static inline double mere_greatest_weight(mere_precision precision) {
    return precision == MERE_I8 ? INT8_MAX : INT16_MAX;
}

// The passes after which a sum that feeds back into itself holds its unit.
enum { MERE_FREE_PASSES = 3 };

typedef struct {
    mere_code *code;
    mere_program *program;
    double *const *ranges;
    const mere_rounded_readout *readout;
    double **units;  // of each value of the arrays that change; 0 until it is known
    double *chosen;  // for each operation, its output's unit
    size_t pass, at;
    bool last;  // only this pass changes the operations
} mere_integer_pass;

// Takes the operation `at`, and may move that on over the products that belong to it.
typedef void mere_integer_rule(mere_integer_pass *pass);

// NULL for a routine that has no form in integers.
mere_integer_rule *mere_integer_rule_for(const mere_operation *operation);

mere_slice mere_lower_table(mere_program *program, mere_tabulation wanted);

// e^-x, the function of a softmax's table.
double mere_falling(double x);

#endif
