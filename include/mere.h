// mere: reservoir computing in C. This is the only header to include.
#ifndef MERE_H
#define MERE_H

#ifdef __cplusplus
extern "C" {
#endif

#include "mere/base.h"
#include "mere/capacity.h"
#include "mere/cells.h"
#include "mere/coarse.h"
#include "mere/conceptors.h"
#include "mere/criticality.h"
#include "mere/data.h"
#include "mere/datasets.h"
#include "mere/devices.h"
#include "mere/export.h"
#include "mere/features.h"
#include "mere/files.h"
#include "mere/filters.h"
#include "mere/finetune.h"
#include "mere/forecast.h"
#include "mere/layers.h"
#include "mere/lyapunov.h"
#include "mere/metrics.h"
#include "mere/model.h"
#include "mere/parts.h"
#include "mere/predictors.h"
#include "mere/readouts.h"
#include "mere/sequences.h"
#include "mere/shrink.h"
#include "mere/sound.h"
#include "mere/spec.h"
#include "mere/spiking.h"
#include "mere/task.h"
#include "mere/train.h"
#include "mere/tune.h"
#include "mere/weights.h"

#ifdef __cplusplus
}
#endif

#endif
