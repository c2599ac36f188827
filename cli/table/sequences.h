// Files of sequences, as the UEA (.ts) and UCR (.tsv) archives publish them.
#ifndef CLI_TABLE_SEQUENCES_H
#define CLI_TABLE_SEQUENCES_H

#include "table/records.h"
#include "table/sequence_set.h"

// Whether the text starts with the @ lines of a .ts file, or of the ARFF that those came from.
bool is_ts(span text);
bool parse_ts(span text, sequence_set *set);

// Whether the text is a UCR file rather than a table: no header, and on each line a class and then
// many values.
typedef enum { UCR_NO, UCR_PERHAPS, UCR_YES } ucr_likeness;
ucr_likeness looks_like_ucr(span text);
bool parse_ucr(span text, sequence_set *set);

// Reads .ts, or else a sequence a line. Free the set even if this fails.
bool sequences_parse(span bytes, const sequence_options *options, sequence_set *parsed);

// The next line that is neither blank nor a comment; empty at the end.
span next_content(position *next);
size_t count_pieces(span text, char separator);

#endif
