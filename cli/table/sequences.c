#include "table/sequences.h"

#include "table/source.h"

span next_content(position *next) {
    while (span_length(next->rest) > 0) {
        const span line = trimmed(take_line(next));
        if (span_length(line) > 0 && *line.start != '#' && *line.start != '%') {
            return line;
        }
    }
    return next->rest;
}

size_t count_pieces(span text, char separator) {
    size_t count = 1;
    for (const char *at = text.start; at < text.end; at++) {
        count += *at == separator;
    }
    return count;
}

bool sequences_parse(span bytes, const sequence_options *options, sequence_set *parsed) {
    *parsed = sequences_start(options);
    return require_text(&bytes) && (is_ts(bytes) ? parse_ts : parse_ucr)(bytes, parsed) &&
           sequences_finish(parsed);
}
