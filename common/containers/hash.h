/* Non-cryptographic hashing, the same on every machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The finaliser of Sebastiano Vigna's SplitMix64: each input bit affects every output bit. */
static inline uint64_t cairn_hash_mix(uint64_t word)
{
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9U;
    word = (word ^ (word >> 27)) * 0x94d049bb133111ebU;
    return word ^ (word >> 31);
}

/* 2^64 divided by the golden ratio: a step that visits every word before it repeats. */
#define CAIRN_HASH_STEP UINT64_C(0x9e3779b97f4a7c15)

/* Folds one more word into a hash. The order of the words matters. */
static inline uint64_t cairn_hash_word(uint64_t hash, uint64_t word)
{
    return cairn_hash_mix(hash + CAIRN_HASH_STEP + word);
}

static inline uint64_t cairn_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const uint8_t *next = bytes;
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++) {
        word = word << 8 | next[i];
        if (i % 8 == 7) {
            hash = cairn_hash_word(hash, word);
            word = 0;
        }
    }
    return cairn_hash_word(cairn_hash_word(hash, word), size);
}
