// What other topics need of an arranged data frame.
#ifndef MERE_PYTHON_TABLE_H
#define MERE_PYTHON_TABLE_H

#include "binding.h"
#include "internal/table.h"

// A converter for "O&" that gives a const mere_arranged *; NULL for None.
int as_arranged(PyObject *object, void *arranged);

#endif
