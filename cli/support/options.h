// A command is described once, in a table that parsing, usage and help all read.
#ifndef CLI_SUPPORT_OPTIONS_H
#define CLI_SUPPORT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MOST_OPERANDS = 3, MOST_GROUPS = 14, MOST_OPTIONS = 48 };

typedef enum {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_CHOICE,  // one of the words in `value`, which has bars between them
    OPTION_COUNT,   // a whole number
    OPTION_REAL,
    OPTION_INPUT,   // a file to read
    OPTION_OUTPUT,  // a file to write: it is checked before the work starts, and is never an input
} option_type;

typedef struct {
    const char *name;  // without dashes; NULL ends a group
    char letter;       // the short form, if there is one
    bool required;
    option_type type;
    const char *value;     // what usage calls the value
    double min, max;       // inclusive; max 0 means no upper limit
    const char *excludes;  // an option that cannot be given with this one
    const char *refused;   // endings, with spaces between them, that show an output to be a slip
    const char *help;
} option;

typedef struct arguments arguments;

typedef struct {
    const char *name;
    const char *summary;                  // one line, for the list of commands
    const char *details;                  // a paragraph, for the command's own help
    const char *operands[MOST_OPERANDS];  // such as "MODEL", or "[DATA]" if it is optional
    const option *options[MOST_GROUPS];   // groups, so that commands can share options
    bool (*run)(const arguments *given);
} command;

struct arguments {
    const command *command;
    const char *operands[MOST_OPERANDS];  // in order; those left out leave NULLs at the end
    struct {
        const option *option;
        const char *text;
    } options[MOST_OPTIONS];
    size_t option_count;
    bool wants_help;
};

// Parses and checks the words after the command's name.
bool parse_arguments(const command *chosen, int count, char *const *words, arguments *given);

// These give NULL or `otherwise` for an option that was not given.
const char *option_text(const arguments *given, const char *name);
uint64_t option_count(const arguments *given, const char *name, uint64_t otherwise);
double option_real(const arguments *given, const char *name, double otherwise);

static inline bool option_given(const arguments *given, const char *name) {
    return option_text(given, name) != NULL;
}

void print_usage(FILE *stream, const command *chosen);
void print_command_help(const command *chosen);

// Prints text from column `indent`, where the cursor is, to the end of as many lines as it takes.
void print_wrapped(const char *text, int indent);

#endif
