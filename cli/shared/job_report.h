// The parts of a report on a job that differ between a table and sequences.
#ifndef CLI_SHARED_JOB_REPORT_H
#define CLI_SHARED_JOB_REPORT_H

#include "output/report.h"
#include "shared/job.h"

// The data, and which of it was scored.
void print_job(const job *work, mere_scored which, size_t first_row, size_t scored);

json_t *job_data_json(const job *work);
json_t *job_test_json(const job *work, const mere_score *score, mere_scored which,
                      size_t first_row);

#endif
