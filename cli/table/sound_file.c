// One recording, decoded by libsndfile and resampled by libsoxr.
#include "table/sound.h"

#include "support/failure.h"
#include "support/memory.h"

#include <math.h>
#include <sndfile.h>
#include <soxr.h>

enum { CHUNK = 1 << 16, LEAST_RATE = 100, MOST_RATE = 1000000, MOST_UPSAMPLING = 16 };

typedef struct {
    span bytes;
    sf_count_t at;
} cursor;

static sf_count_t length_of(void *file) {
    return (sf_count_t)span_length(((cursor *)file)->bytes);
}

static sf_count_t tell(void *file) {
    return ((cursor *)file)->at;
}

static sf_count_t seek(sf_count_t offset, int whence, void *file) {
    const sf_count_t base = whence == SEEK_SET   ? 0
                            : whence == SEEK_CUR ? tell(file)
                                                 : length_of(file);
    sf_count_t place = 0;
    if (__builtin_add_overflow(base, offset, &place) || place < 0) {
        return -1;
    }
    return ((cursor *)file)->at = place;
}

static sf_count_t take(void *to, sf_count_t wanted, void *file) {
    cursor *from = file;
    if (wanted <= 0 || from->at >= length_of(file)) {
        return 0;
    }
    const size_t count = smaller((size_t)wanted, (size_t)(length_of(file) - from->at));
    memcpy(to, from->bytes.start + from->at, count);
    from->at += (sf_count_t)count;
    return (sf_count_t)count;
}

// The header's length is not trusted: recorders that are cut off leave it wrong.
static bool read_samples(SNDFILE *file, size_t channels, recording *decoded) {
    double *chunk = resize(NULL, CHUNK, sizeof *chunk);
    size_t capacity = 0;
    double total = 0;
    for (sf_count_t got;
         (got = sf_readf_double(file, chunk, (sf_count_t)(CHUNK / channels))) > 0;) {
        decoded->samples =
            reserve(decoded->samples, &capacity, decoded->count + (size_t)got, sizeof(double));
        for (size_t n = 0; n < (size_t)got; n++) {
            double sum = 0;
            for (size_t c = 0; c < channels; c++) {
                sum += chunk[n * channels + c];
            }
            decoded->samples[decoded->count++] = sum / (double)channels;
            total += fabs(sum);
        }
    }
    free(chunk);
    return (sf_error(file) == SF_ERR_NO_ERROR || fail("it is damaged: %s", sf_strerror(file))) &&
           (total < 1e30 || fail("it has samples that are infinite, huge or not numbers"));
}

static bool resample(recording *decoded, double rate) {
    if (rate > MOST_UPSAMPLING * decoded->rate) {
        return fail("its rate of %g Hz is too far below the %g that is needed", decoded->rate,
                    rate);
    }
    const size_t room = (size_t)((double)decoded->count * rate / decoded->rate) + 1;
    double *samples = resize(NULL, room, sizeof *samples);
    const soxr_io_spec_t doubles = soxr_io_spec(SOXR_FLOAT64_I, SOXR_FLOAT64_I);
    // the default quality leaves the top 9% of the band fainter, which `bands` still hears
    const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ | SOXR_STEEP_FILTER, 0);
    const soxr_error_t error =
        soxr_oneshot(decoded->rate, rate, 1, decoded->samples, decoded->count, NULL, samples, room,
                     &decoded->count, &doubles, &quality, NULL);
    free(decoded->samples);
    decoded->samples = samples;
    return !error || fail("it cannot be resampled: %s", error);
}

bool decode_sound(span bytes, double rate, recording *decoded) {
    *decoded = (recording){0};
    if (span_length(bytes) == 0) {
        return true;
    }
    SF_VIRTUAL_IO access = {length_of, seek, take, NULL, tell};
    cursor from = {bytes, 0};
    SF_INFO about = {0};
    SNDFILE *file = sf_open_virtual(&access, SFM_READ, &about, &from);
    if (!file) {
        return fail("it cannot be read as sound: %s", sf_strerror(NULL));
    }
    decoded->rate = about.samplerate;
    const bool ok =
        ((about.samplerate >= LEAST_RATE && about.samplerate <= MOST_RATE) ||
         fail("its rate is %d Hz, not from %d to %d", about.samplerate, LEAST_RATE, MOST_RATE)) &&
        (rate == 0 || read_samples(file, (size_t)about.channels, decoded));
    sf_close(file);
    return ok && (decoded->count == 0 || decoded->rate == rate || resample(decoded, rate));
}
