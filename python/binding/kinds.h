#ifndef MERE_PYTHON_KINDS_H
#define MERE_PYTHON_KINDS_H

#include "binding.h"

// The value in an option's field, with copies of nested specs.
PyObject *field_to_python(const mere_option *option, const void *field);

#endif
