// The list of commands. Each is defined in the file of its name.
#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "support/options.h"
#include "support/text.h"

// clang-format off
#define EACH_COMMAND(X) \
    X(fit)              \
    X(tune)             \
    X(predict)          \
    X(forecast)         \
    X(score)            \
    X(finetune)         \
    X(shrink)           \
    X(coarse_grain)     \
    X(criticality)      \
    X(lyapunov)         \
    X(stream)           \
    X(export)           \
    X(info)             \
    X(data)             \
    X(table)            \
    X(help)
// clang-format on

#define DECLARE_COMMAND(name) extern const command name##_command;
EACH_COMMAND(DECLARE_COMMAND)

// Returns NULL for an unknown name, having offered every command to the guess.
const command *find_command(const char *name, name_guess *guess);

void print_overview(FILE *stream);

#endif
