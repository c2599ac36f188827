// The reports of shrinking and export, as dictionaries.
#ifndef MERE_PYTHON_REPORTS_H
#define MERE_PYTHON_REPORTS_H

#include "binding.h"

PyObject *shrink_report_to_python(const mere_shrink_report *r);
PyObject *export_report_to_python(const mere_export_report *r);

#endif
