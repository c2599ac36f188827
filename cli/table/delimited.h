// Tables of text: CSV and its relatives.
#ifndef CLI_TABLE_DELIMITED_H
#define CLI_TABLE_DELIMITED_H

#include "table/table.h"

bool parse_delimited(span text, const table_options *options, table *parsed);

#endif
