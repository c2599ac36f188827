// Making one call under a temporary setting.
#ifndef MERE_BASE_WITHIN_H
#define MERE_BASE_WITHIN_H

// Keeps what `enter` gives, makes the call, and passes the address of the former to `leave`. Its
// value is the call's. Each use names its variable differently, since they may nest.
#define MERE_WITHIN(...) MERE_WITHIN_NUMBERED(__COUNTER__, __VA_ARGS__)
#define MERE_WITHIN_NUMBERED(number, ...) MERE_WITHIN_NAMED(number, __VA_ARGS__)
#define MERE_WITHIN_NAMED(number, type, enter, leave, call)                                        \
    __extension__({                                                                                \
        __attribute__((cleanup(leave), unused)) const type earlier_##number = (enter);             \
        call;                                                                                      \
    })

#endif
