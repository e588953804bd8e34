// A side for trials: libc's memcpy, made LOSS_PERCENT slower at any size and distance.
//
// Small copies are slowed by making one in every so many twice, and large ones by waiting for a
// share of the time that they took. Copying a part twice would not do, since the part may take
// another path through libc, or still lie in the cache.
#include <stdint.h>
#include <string.h>
#include <x86intrin.h>

#ifndef LOSS_PERCENT
#define LOSS_PERCENT 5
#endif

// From this size on, reading the clock twice adds less than 1%.
enum { TIMED_FROM = 128 << 10 };

void *trial_memcpy(void *to, const void *from, size_t size) {
    if (size < TIMED_FROM) {
        static unsigned owed;
        owed += LOSS_PERCENT;
        if (owed >= 100 - LOSS_PERCENT) {
            owed -= 100 - LOSS_PERCENT;
            memcpy(to, from, size);
        }
        return memcpy(to, from, size);
    }
    uint64_t start = __rdtsc();
    memcpy(to, from, size);
    uint64_t end = start + (__rdtsc() - start) * 100 / (100 - LOSS_PERCENT);
    while (__rdtsc() < end) {}
    return to;
}
