// mere: reservoir computing in C. This is the only header to include.
#ifndef MERE_H
#define MERE_H

#ifdef __cplusplus
extern "C" {
#endif

#include "mere/base.h"

#ifdef __cplusplus
}
#endif

#endif
