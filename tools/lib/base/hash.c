#include "base/hash.h"

#include <sys/random.h>
#include <time.h>
#include <unistd.h>

/* FNV-1a. */
uint64_t hash_add(uint64_t hash, const char *text) {
    const unsigned char *byte = (const unsigned char *)(text ? text : "");
    do
        hash = (hash ^ *byte) * UINT64_C(0x100000001b3);
    while (*byte++);
    return hash;
}

/* SplitMix64's output function. */
uint64_t hash_mix(uint64_t hash) {
    hash += UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    hash = (hash ^ hash >> 27) * UINT64_C(0x94d049bb133111eb);
    return hash ^ hash >> 31;
}

const char *hash_text(struct arena *arena, uint64_t hash) {
    /* Every row of a store is keyed this way several times over, which is too often for printf. */
    enum { DIGITS = 16 };
    char *text = arena_alloc(arena, DIGITS + 1, 1);
    hash = hash_mix(hash);
    for (int i = DIGITS; i--; hash >>= 4)
        text[i] = "0123456789abcdef"[hash & 15];
    return text;
}

uint64_t hash_unique(void) {
    uint64_t value;
    if (getrandom(&value, sizeof value, GRND_NONBLOCK) == sizeof value)
        return value;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return hash_mix(hash_mix((uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec) ^ (uint64_t)getpid());
}
