#include "support/options.h"

#include "support/failure.h"
#include "support/memory.h"
#include "support/number.h"

#include <errno.h>
#include <math.h>

enum { PAGE_WIDTH = 80, HELP_COLUMN = 26 };

// The options of all groups as one list; NULL past its end.
static const option *option_at(const command *chosen, size_t index) {
    for (size_t group = 0; group < MOST_GROUPS && chosen->options[group]; group++) {
        for (const option *entry = chosen->options[group]; entry->name; entry++) {
            if (index-- == 0) {
                return entry;
            }
        }
    }
    return NULL;
}

const char *option_text(const arguments *given, const char *name) {
    for (size_t i = 0; i < given->option_count; i++) {
        if (strcmp(given->options[i].option->name, name) == 0) {
            return given->options[i].text;
        }
    }
    return NULL;
}

// A count may be written as 1e6; digits alone keep all 64 bits, for seeds.
static bool parse_count(const char *text, uint64_t *count) {
    if (is_digits(text)) {
        errno = 0;
        *count = strtoull(text, NULL, 10);
        return errno == 0;
    }
    double value = 0;
    if (!parse_number(span_of(text), &value) || value < 0 || value > 0x1p53) {
        return false;
    }
    *count = (uint64_t)value;
    return value == floor(value);
}

uint64_t option_count(const arguments *given, const char *name, uint64_t otherwise) {
    const char *text = option_text(given, name);
    uint64_t count = 0;
    return text && parse_count(text, &count) ? count : otherwise;
}

double option_real(const arguments *given, const char *name, double otherwise) {
    const char *text = option_text(given, name);
    double value = 0;
    return text && parse_number(span_of(text), &value) ? value : otherwise;
}

static bool check_number(const option *entry, const char *text) {
    const bool whole = entry->type == OPTION_COUNT;
    uint64_t count = 0;
    double value = 0;
    if (parse_number(span_of(text), &value) && (!whole || parse_count(text, &count)) &&
        value >= entry->min && (entry->max == 0 || value <= entry->max)) {
        return true;
    }
    const char *kind = whole ? "a whole number" : "a number";
    if (entry->max == 0) {
        return misuse("--%s takes %s, %.15g or more, not \"%s\"", entry->name, kind, entry->min,
                      text);
    }
    return misuse("--%s takes %s from %.15g to %.15g, not \"%s\"", entry->name, kind, entry->min,
                  entry->max, text);
}

static bool check_choice(const option *entry, const char *text) {
    for (span rest = span_of(entry->value); rest.start;) {
        const span choice = next_piece(&rest, '|');
        if (span_length(choice) == strlen(text) && memcmp(choice.start, text, strlen(text)) == 0) {
            return true;
        }
    }
    return misuse("--%s takes %s, not \"%s\"", entry->name, entry->value, text);
}

static bool check_ending(const option *entry, const char *path) {
    const char *dot = strrchr(path, '.');
    return !dot || !is_one_of(span_of(dot + 1), entry->refused) ||
           misuse("--%s writes %s, not a %s file such as \"%s\"", entry->name, entry->value, dot,
                  path);
}

static bool add_option(arguments *given, const option *entry, const char *text) {
    if (option_given(given, entry->name)) {
        return misuse("--%s is given twice", entry->name);
    }
    if (given->option_count == MOST_OPTIONS) {
        return misuse("there are more than %d options", MOST_OPTIONS);
    }
    given->options[given->option_count].option = entry;
    given->options[given->option_count++].text = text;
    if (entry->type == OPTION_COUNT || entry->type == OPTION_REAL) {
        return check_number(entry, text);
    }
    if (entry->refused) {
        return check_ending(entry, text);
    }
    return entry->type != OPTION_CHOICE || check_choice(entry, text);
}

// Finds the option of "--name", "--name=value" or "-n".
static bool find_option(const command *chosen, const char *word, const option **found) {
    const char *start = word + (word[1] == '-' ? 2 : 1);
    const excerpt typed = excerpt_of((span){start, start + strcspn(start, "=")});
    name_guess guess = {.typed = typed.text};
    for (size_t i = 0; (*found = option_at(chosen, i)); i++) {
        const bool by_letter = typed.text[0] == (*found)->letter && strlen(typed.text) == 1;
        if (word[1] == '-' ? strcmp(typed.text, (*found)->name) == 0 : by_letter) {
            return true;
        }
        offer_name(&guess, "--", (*found)->name);
    }
    return misuse("%s has no option %.*s%s", chosen->name, (int)strcspn(word, "="), word,
                  guess.hint);
}

// Takes the option at words[*at], and its value.
static bool take_option(arguments *given, int count, char *const *words, int *at) {
    const option *entry = NULL;
    if (!find_option(given->command, words[*at], &entry)) {
        return false;
    }
    const char *equals = strchr(words[*at], '=');
    if (entry->type == OPTION_FLAG) {
        return equals ? misuse("--%s takes no value", entry->name) : add_option(given, entry, "");
    }
    const bool follows = *at + 1 < count && strncmp(words[*at + 1], "--", 2) != 0;
    const char *text = equals ? equals + 1 : follows ? words[++*at] : "";
    return text[0] ? add_option(given, entry, text)
                   : misuse("--%s needs a value: %s", entry->name, entry->value);
}

static bool check_complete(const arguments *given) {
    const command *chosen = given->command;
    for (size_t i = 0, needed = 0; i < MOST_OPERANDS && chosen->operands[i]; i++) {
        if (chosen->operands[i][0] != '[' && !given->operands[needed++]) {
            return misuse("%s needs %s", chosen->name, chosen->operands[i]);
        }
    }
    const option *entry = NULL;
    for (size_t i = 0; (entry = option_at(chosen, i)); i++) {
        const bool present = option_given(given, entry->name);
        if (entry->required && !present) {
            return misuse("%s needs --%s %s", chosen->name, entry->name, entry->value);
        }
        if (present && entry->excludes && option_given(given, entry->excludes)) {
            return misuse("give --%s or --%s, not both", entry->name, entry->excludes);
        }
    }
    return true;
}

bool parse_arguments(const command *chosen, int count, char *const *words, arguments *given) {
    *given = (arguments){.command = chosen};
    size_t operands = 0;
    bool only_operands = false;
    for (int at = 0; at < count; at++) {
        const char *word = words[at];
        if (only_operands || word[0] != '-' || word[1] == '\0') {
            if (operands == MOST_OPERANDS || !chosen->operands[operands]) {
                return misuse("\"%s\" is one argument too many", word);
            }
            given->operands[operands++] = word;
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            given->wants_help = true;
            return true;
        } else if (!take_option(given, count, words, &at)) {
            return false;
        }
    }
    return check_complete(given);
}

void print_usage(FILE *stream, const command *chosen) {
    fprintf(stream, "usage: mere %s", chosen->name);
    for (size_t i = 0; i < MOST_OPERANDS && chosen->operands[i]; i++) {
        fprintf(stream, " %s", chosen->operands[i]);
    }
    const option *entry = NULL;
    bool optional = false;
    for (size_t i = 0; (entry = option_at(chosen, i)); i++) {
        if (!entry->required) {
            optional = true;
        } else if (entry->letter) {
            fprintf(stream, " -%c %s", entry->letter, entry->value);
        } else {
            fprintf(stream, " --%s %s", entry->name, entry->value);
        }
    }
    fputs(optional ? " [OPTIONS]\n" : "\n", stream);
}

void print_wrapped(const char *text, int indent) {
    int column = indent;
    for (span rest = span_of(text); rest.start;) {
        const span word = next_piece(&rest, ' ');
        const int length = (int)span_length(word);
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            printf("\n%*s", indent, "");
            column = indent;
        }
        column += printf("%s%.*s", column > indent ? " " : "", length, word.start);
    }
    putchar('\n');
}

static void print_option(const option *entry) {
    int column = entry->letter ? printf("  -%c, ", entry->letter) : printf("  ");
    column += printf("--%s %s", entry->name, entry->value ? entry->value : "");
    if (column >= HELP_COLUMN - 1) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(entry->help, HELP_COLUMN);
}

void print_command_help(const command *chosen) {
    print_usage(stdout, chosen);
    putchar('\n');
    print_wrapped(chosen->details, 0);
    const option *entry = NULL;
    for (size_t i = 0; (entry = option_at(chosen, i)); i++) {
        fputs(i == 0 ? "\n" : "", stdout);
        print_option(entry);
    }
}
