/* The time that the stand-in libraries pretend to take. A stream or an event is the moment that it has
 * reached. */
#ifndef KERNLAP_TESTS_COLLECTIVES_TIMELINE_H
#define KERNLAP_TESTS_COLLECTIVES_TIMELINE_H

struct moment {
    double milliseconds;
};

#ifdef __HIP__
#include <hip/hip_runtime_api.h>
#else
typedef void *hipStream_t;
#endif

#endif
