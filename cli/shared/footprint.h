// Precisions by name, and what exported code takes.
#ifndef CLI_SHARED_FOOTPRINT_H
#define CLI_SHARED_FOOTPRINT_H

#include "output/report.h"

#include <mere.h>

const char *precision_name(mere_precision precision);

// MERE_F64 for NULL.
mere_precision precision_named(const char *name);

void print_footprint(const mere_footprint *footprint, bool avr);
void put_footprint(json_t *object, const mere_footprint *footprint);

#endif
