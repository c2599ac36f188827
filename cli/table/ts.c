// The .ts format of aeon and sktime: lines of "@key value" in any order and case up to @data, and
// then a sequence a line, with commas between steps, colons between channels and the label last.
#include "table/sequences.h"

#include "support/failure.h"
#include "support/number.h"

typedef struct {
    enum { LABEL_UNSTATED, LABEL_ABSENT, LABEL_PRESENT } label;
    size_t channels;  // 0 if they are not stated
} ts_header;

static span take_word(span *line) {
    span word = {line->start, line->start};
    while (word.end < line->end && !is_blank(*word.end)) {
        word.end++;
    }
    *line = trimmed((span){word.end, line->end});
    return word;
}

// A table may begin with a column such as @timestamp, but then no second line begins with @.
bool is_ts(span text) {
    skip_prefix(&text, "\xef\xbb\xbf");
    position next = {text, 1};
    span line = next_content(&next);
    if (!skip_prefix(&line, "@")) {
        return false;
    }
    span second = next_content(&next);
    return is_one_of(take_word(&line), "problemName classLabel targetLabel data") ||
           skip_prefix(&second, "@");
}

static bool read_setting(span key, span value, ts_header *header, sequence_set *set) {
    const bool on = is_one_of(value, "true");
    double count = 0;
    if (is_one_of(key, "relation attribute")) {
        return fail("this is ARFF or .tsf, which cannot be read; the archives also have .ts files");
    }
    if (is_one_of(key, "dimension dimensions") && parse_number(value, &count) && count >= 1 &&
        count <= MOST_CELLS) {
        header->channels = (size_t)count;
    }
    if (!is_one_of(key, "timeStamps classLabel targetLabel")) {
        return true;
    }
    if (!on && !is_one_of(value, "false")) {
        return fail("@%s must be followed by true or false", excerpt_of(key).text);
    }
    if (is_one_of(key, "timeStamps")) {
        return !on || fail("sequences with time stamps cannot be read");
    }
    header->label = on || header->label == LABEL_PRESENT ? LABEL_PRESENT : LABEL_ABSENT;
    set->regression |=
        on && is_one_of(key, "targetLabel") && set->options.labels == LABELS_AS_STATED;
    return true;
}

static bool parse_header(position *next, ts_header *header, sequence_set *set) {
    for (;;) {
        span line = next_content(next);
        if (!skip_prefix(&line, "@")) {
            return fail("line %zu: the data starts without @data", next->line - 1);
        }
        const span key = take_word(&line);
        if (is_one_of(key, "data")) {
            return true;
        }
        if (!read_setting(key, take_word(&line), header, set)) {
            return fail("line %zu: %s", next->line - 1, failure_message());
        }
    }
}

// Takes what follows the last colon off the line; its start is NULL if there is no colon.
static span take_last(span *line) {
    for (const char *at = line->end; at > line->start; at--) {
        if (at[-1] == ':') {
            const span last = trimmed((span){at, line->end});
            line->end = at - 1;
            return last;
        }
    }
    return (span){0};
}

static size_t steps_of(span line) {
    return count_pieces(next_piece(&line, ':'), ',');
}

// Whether it is as many values as the first channel has, and so one more channel.
static bool is_channel(span text, size_t steps, const sequence_set *set) {
    bool values = steps > 1 && count_pieces(text, ',') == steps;
    for (double value = 0; values && text.start;) {
        values = read_sequence_value(set, trimmed(next_piece(&text, ',')), &value);
    }
    return values;
}

// Leaves only the channels in the line. aeon ends a line that has no label with a colon. Where the
// header says nothing, it expects a label.
static span take_label(span *line, const ts_header *header, const sequence_set *set) {
    span channels = *line;
    const span last = take_last(&channels);
    const bool absent = header->label == LABEL_ABSENT;
    if (!last.start ||
        (span_length(last) > 0 && (absent || is_channel(last, steps_of(channels), set)))) {
        return span_of("");
    }
    *line = channels;
    return last;
}

static bool check_shape(span text, size_t line, const ts_header *header, sequence_set *set) {
    const size_t channels = count_pieces(text, ':');
    const size_t rows = steps_of(text);
    set->channels = set->count == 0 ? channels : set->channels;
    const size_t wanted = header->channels ? header->channels : set->channels;
    if (channels != wanted) {
        return fail("line %zu has %zu channel%s, but %s %zu", line, channels, plural(channels),
                    header->channels ? "the header says" : "the first sequence has", wanted);
    }
    for (size_t channel = 0; channel < channels; channel++) {
        const size_t length = count_pieces(next_piece(&text, ':'), ',');
        if (length != rows) {
            return fail("line %zu: channel %zu has %zu values, but channel 1 has %zu", line,
                        channel + 1, length, rows);
        }
    }
    return true;
}

static bool parse_line(span text, size_t line, const ts_header *header, sequence_set *set) {
    const span label = take_label(&text, header, set);
    if (!check_shape(text, line, header, set)) {
        return false;
    }
    const size_t rows = steps_of(text);
    double *values = add_sequence(set, rows);
    for (size_t channel = 0; channel < set->channels; channel++) {
        span cells = next_piece(&text, ':');
        for (size_t row = 0; row < rows; row++) {
            if (!read_sequence_value(set, trimmed(next_piece(&cells, ',')),
                                     &values[row * set->channels + channel])) {
                return fail("line %zu, column %zu: %s", line, channel * rows + row + 1,
                            failure_message());
            }
        }
    }
    return ((header->label == LABEL_ABSENT || add_label(set, label)) && trim_padding(set)) ||
           fail("line %zu: %s", line, failure_message());
}

bool parse_ts(span text, sequence_set *set) {
    position next = {text, 1};
    ts_header header = {0};
    bool ok = parse_header(&next, &header, set);
    for (span line; ok && span_length(line = next_content(&next)) > 0;) {
        ok = parse_line(line, next.line - 1, &header, set);
    }
    return ok;
}
