// Tables as people have them: delimited text or .npy.
#ifndef CLI_TABLE_READ_H
#define CLI_TABLE_READ_H

#include "table/table.h"

// Free the table whether or not this succeeds.
bool table_parse(span bytes, const table_options *options, table *parsed);

// Has the library find the times and the series, once any roles that the user named are set. A
// failure names its line, so the bytes must still be there.
bool table_arrange(table *parsed, mere_arranged **arranged);

#endif
