// Labels are text, which each program that they pass through may spell in its own way: NumPy writes
// 1 as 1.000e+00 and True as 1, and aeon reads "Walk" as "walk".
#include "base/memory.h"
#include "base/text.h"
#include "internal/names.h"

#include <errno.h>
#include <locale.h>
#include <string.h>
#include <wctype.h>

static const char digits[] = "0123456789";

// Adds a decimal number as its significant digits and an exponent, so that no two long numbers
// round to one. Returns false for any other text, whose `length` characters end before a blank.
static bool add_number(mere_text *key, const char *text, size_t length) {
    const char *first = text + (*text == '-' || *text == '+');
    const char *point = first + strspn(first, digits);
    const char *end = *point == '.' ? point + 1 + strspn(point + 1, digits) : point;
    const char *rest = end;
    long exponent = 0;
    if (*end == 'e' || *end == 'E') {
        const char *power = end + 1 + (end[1] == '-' || end[1] == '+');
        const size_t size = strspn(power, digits);
        rest = size > 0 && size < 10 ? power + size : end;
        exponent = rest > end ? strtol(end + 1, NULL, 10) : 0;
    }
    if (rest != text + length || end - first == (*point == '.')) {
        return false;
    }
    while (first < end && (*first == '0' || *first == '.')) {
        first++;
    }
    while (end > first && (end[-1] == '0' || end[-1] == '.')) {
        end--;
    }
    if (first == end) {
        mere_text_add(key, "#0");
        return true;
    }
    mere_text_add(key, "#%s", *text == '-' ? "-" : "");
    for (const char *at = first; at < end; at++) {
        mere_text_append(key, at, *at != '.');
    }
    mere_text_add(key, "e%ld", exponent + (point - end) + (end > point));
    return true;
}

// Adds the numbers of the characters in lower case. `unicode` may be absent, which leaves ASCII.
static void add_folded(mere_text *key, const char *text, size_t length, locale_t unicode) {
    for (size_t i = 0; i < length;) {
        wint_t letter = (unsigned char)text[i++];
        const unsigned more = letter >= 0xf0 ? 3 : letter >= 0xe0 ? 2 : letter >= 0xc0;
        letter &= more ? 0x3fU >> more : 0xffU;
        for (unsigned k = 0; k < more && i < length; k++) {
            letter = letter << 6 | ((unsigned char)text[i++] & 0x3fU);
        }
        const wint_t ascii = letter >= 'A' && letter <= 'Z' ? letter | ' ' : letter;
        mere_text_add(key, "%x ", unicode ? towlower_l(letter, unicode) : ascii);
    }
}

static bool is_word(const char *text, size_t length, const char *word) {
    size_t same = 0;
    while (same < length && (text[same] | ' ') == word[same]) {
        same++;
    }
    return same == length && !word[same];
}

// A text that is the same for all spellings of a label.
static mere_status key_of(const char *label, locale_t unicode, char **key) {
    label += strspn(label, " \t");
    size_t length = strlen(label);
    while (length > 0 && strchr(" \t\r\n", label[length - 1])) {
        length--;
    }
    const bool yes = is_word(label, length, "true");
    mere_text text = {0};
    if (yes || is_word(label, length, "false")) {
        add_number(&text, yes ? "1" : "0", 1);
    } else if (!add_number(&text, label, length)) {
        mere_text_add(&text, "'");
        add_folded(&text, label, length, unicode);
    }
    return mere_text_finish(&text, key);
}

typedef struct {
    const char *text;
    size_t index;
} entry;

static int compare_entries(const void *left, const void *right) {
    return strcmp(((const entry *)left)->text, ((const entry *)right)->text);
}

// The index of the only entry with that text, or else `count`.
static size_t look_up(const entry *sorted, size_t count, const char *text) {
    const entry *found = bsearch(&(entry){text, 0}, sorted, count, sizeof *sorted, compare_entries);
    const bool shared =
        found && ((found > sorted && compare_entries(found, found - 1) == 0) ||
                  (found + 1 < sorted + count && !compare_entries(found, found + 1)));
    return found && !shared ? found->index : count;
}

// Matches the labels that were not found as they are spelled. `keys` starts as zeros.
static mere_status match_keys(const char *const *classes, entry *keys, size_t known,
                              const char *const *labels, size_t count, size_t *indices) {
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    mere_status status =
        unicode || errno != ENOMEM ? MERE_OK : mere_fail(MERE_ENOMEM, "out of memory for a locale");
    for (size_t c = 0; status == MERE_OK && c < known; c++) {
        char *key = NULL;
        status = key_of(classes[c], unicode, &key);
        keys[c] = (entry){key, c};
    }
    if (status == MERE_OK) {
        qsort(keys, known, sizeof *keys, compare_entries);
    }
    for (size_t s = 0; status == MERE_OK && s < count; s++) {
        char *key = NULL;
        if (indices[s] == known && (status = key_of(labels[s], unicode, &key)) == MERE_OK) {
            indices[s] = look_up(keys, known, key);
        }
        free(key);
    }
    for (size_t c = 0; c < known; c++) {
        free((void *)keys[c].text);
    }
    if (unicode) {
        freelocale(unicode);
    }
    return status;
}

mere_status mere_match_labels(const char *const *classes, const char *const *labels, size_t count,
                              size_t *indices) {
    size_t known = 0;
    while (classes[known]) {
        known++;
    }
    entry *exact = mere_alloc(2 * known + 1, sizeof *exact);
    if (!exact) {
        return MERE_ENOMEM;
    }
    for (size_t c = 0; c < known; c++) {
        exact[c] = (entry){classes[c], c};
    }
    qsort(exact, known, sizeof *exact, compare_entries);
    bool all = true;
    for (size_t s = 0; s < count; s++) {
        indices[s] = look_up(exact, known, labels[s]);
        all &= indices[s] < known;
    }
    const mere_status status =
        all ? MERE_OK : match_keys(classes, exact + known, known, labels, count, indices);
    free(exact);
    return status;
}

bool mere_is_fraction(const char *label) {
    const char *point = label + strspn(label, "+-0123456789");
    const size_t decimals = *point == '.' ? strspn(point + 1, digits) : 0;
    return decimals > strspn(point + (decimals > 0), "0") && strchr("eE", point[1 + decimals]);
}

// Spelled as a program prints an integer of 64 bits.
static bool is_integer(const char *label) {
    const char *first = label + (*label == '-');
    const size_t length = strspn(first, digits);
    return length > 0 && length <= 18 && !first[length] && (*first != '0' || !label[1]);
}

mere_label_type mere_model_label_type(const mere_model *model) {
    const mere_task_options *task = mere_model_task(model);
    if (!task || !task->classes || task->label_type != MERE_LABELS_UNSTATED) {
        return task ? task->label_type : MERE_LABELS_UNSTATED;
    }
    bool integers = true;
    bool flags = true;
    for (const char *const *label = task->classes; *label; label++) {
        integers &= is_integer(*label);
        flags &= strcmp(*label, "True") == 0 || strcmp(*label, "False") == 0;
    }
    return integers ? MERE_LABELS_INTEGER : flags ? MERE_LABELS_FLAG : MERE_LABELS_TEXT;
}
