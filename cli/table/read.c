#include "table/read.h"

#include "support/failure.h"
#include "support/number.h"
#include "table/delimited.h"
#include "table/npy.h"
#include "table/sequences.h"
#include "table/source.h"

bool table_parse(span bytes, const table_options *options, table *parsed) {
    *parsed = (table){0};
    if (is_ts(bytes)) {
        return fail("it holds sequences in the .ts format, not a table");
    }
    const bool ok = is_npy(bytes) ? parse_npy(bytes, parsed)
                                  : require_text(&bytes) && parse_delimited(bytes, options, parsed);
    const char *mark = NULL;
    parsed->cells.has_mark =
        options->missing && parse_decimal(span_of(options->missing), &parsed->cells.mark, &mark);
    return ok;
}

bool table_arrange(table *parsed, mere_arranged **arranged) {
    const mere_table *cells = &parsed->cells;
    const bool ok = check(mere_arrange(&parsed->cells, arranged));
    const size_t axis = ok && (*arranged)->time.count > 0 ? (*arranged)->time.columns[0]
                        : ok                              ? SIZE_MAX
                                                          : cells->faulty_column;
    if (axis != SIZE_MAX && parsed->about[axis].problem) {
        return fail("%s", parsed->about[axis].problem);
    }
    return ok || (cells->faulty_row != SIZE_MAX &&
                  fail("%s %zu, column %zu (%s): %s", parsed->separator ? "line" : "row",
                       line_of_row(parsed, cells->faulty_row), axis + 1, parsed->about[axis].name,
                       failure_message()));
}
