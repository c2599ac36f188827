// NumPy's .npy files, versions 1 to 3: one or two dimensions of floats, integers or booleans.
#ifndef CLI_TABLE_NPY_H
#define CLI_TABLE_NPY_H

#include "table/table.h"

bool is_npy(span bytes);
bool parse_npy(span bytes, table *parsed);

#endif
