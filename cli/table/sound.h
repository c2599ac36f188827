// Recordings, in any format that libsndfile reads: one file, or a folder with one for each class.
#ifndef CLI_TABLE_SOUND_H
#define CLI_TABLE_SOUND_H

#include "table/sequence_set.h"

// Whether the path is a folder, or is named as a recording.
bool is_sound_path(const char *path);

// Each recording becomes a sequence of one channel at one rate, cut into steps, with its path as
// its id. Free the set even if this fails.
bool read_sounds(const char *path, const sequence_options *options, sequence_set *read);

typedef struct {
    double *samples;  // the mean of the channels
    size_t count;
    double rate;  // as it was recorded
} recording;

// Decodes a file and resamples it to `rate` or, if that is 0, finds only its own. Free the samples
// even if this fails.
bool decode_sound(span bytes, double rate, recording *decoded);

#endif
