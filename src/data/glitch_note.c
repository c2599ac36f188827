// Says which values a forecaster set aside.
#include "base/memory.h"
#include "data/arranged.h"

mere_status mere_glitch_note(const mere_arranged *arranged, const size_t *series,
                             const mere_glitches *glitches, const char *const *names, char **note) {
    enum { LISTED = 3 };
    const size_t count = glitches->count;
    mere_text text = {0};
    mere_text_add(&text,
                  count > 1 ? "%zu values were set aside as glitches:"
                            : "%zu value was set aside as a glitch:",
                  count);
    for (size_t k = 0; k < mere_min(count, LISTED); k++) {
        const mere_glitch *each = &glitches->first[k];
        const size_t s = series ? series[each->series] : each->series;
        mere_text_add(&text, "%s %.10g", k ? ";" : "", each->value);
        if (names && names[1]) {
            mere_text_add(&text, " in column %s", names[each->target]);
        }
        if (arranged && arranged->data.ids) {
            mere_text_add(&text, " of series %s", arranged->data.ids[s]);
        }
        if (arranged && arranged->time.count > 0) {
            const mere_moment moment = mere_arranged_time(arranged, s, each->row);
            mere_text_add(&text, " at %s", mere_show_time(&arranged->time, moment).text);
        } else {
            mere_text_add(&text, " after %zu rows", each->row);
        }
    }
    mere_text_add(&text, "%s", count > LISTED ? " ..." : "");
    return mere_text_finish(&text, note);
}
