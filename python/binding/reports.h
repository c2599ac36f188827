// The reports of shrinking and export, as dictionaries.
#ifndef MERE_PYTHON_REPORTS_H
#define MERE_PYTHON_REPORTS_H

#include "binding.h"

PyObject *shrink_report_to_python(const mere_shrink_report *r);
// Reads a precision, or -1 for the model's own, and whether it is for Arduino, into export options.
int as_export_form(PyObject *object, void *result);
PyObject *footprint_to_python(const mere_footprint *f);
PyObject *export_report_to_python(const mere_export_report *r);

#endif
