// Each routine's rule for fixed point: the units of what it writes, and its constants in them.
#ifndef MERE_EXPORT_INTEGER_RULES_H
#define MERE_EXPORT_INTEGER_RULES_H

#include "export/fixed_point.h"
#include "export/quantise.h"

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
