// The memory that OpenBLAS and OpenMP take for themselves.
#ifndef MERE_LINALG_BUFFERS_H
#define MERE_LINALG_BUFFERS_H

#include "base/error.h"

// When they cannot map a buffer or a stack, one tries for ever and the other ends the program. So
// under a limit on mappings this makes them take those now, or refuses. Otherwise it does nothing.
mere_status mere_secure_buffers(void);

#endif
