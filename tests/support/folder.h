// Tests that work with files and other programs.
#ifndef TESTS_SUPPORT_FOLDER_H
#define TESTS_SUPPORT_FOLDER_H

#include "support/check.h"

// Makes an empty folder the current one; leaving goes back and removes it.
int enter_folder(void **folder);
int leave_folder(void **folder);
#define test_in_folder(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

// Runs a command line, and returns 0 if it succeeds.
int shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
