// Works out from the top of a file what separates its cells, and where its header and data are.
#ifndef CLI_TABLE_LAYOUT_H
#define CLI_TABLE_LAYOUT_H

#include "table/cell.h"
#include "table/records.h"
#include "table/table.h"

typedef struct {
    char separator;
    size_t width;
    position data;
    char **names;        // NULL for a column that has none
    size_t named_width;  // a row may not be shorter than this
    cell_style *styles;
} layout;

// Free the layout whether or not this succeeds.
bool find_layout(span text, const table_options *options, layout *found);
void layout_free(layout *found);

#endif
