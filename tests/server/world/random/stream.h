/* Seeded streams of random commands, for property tests. */
#pragma once

#include "common/math/random.h"
#include "tests/server/world/rig.h"

enum {
    RANDOM_STREAM_OPS = 23 /* the kinds of command that a stream draws from */
};

typedef struct random_stream {
    rig test;
    cairn_random random;
    uint64_t seed;
    uint32_t names;    /* given out so far */
    cairn_buffer text; /* the command being written */
    bool is_traced;    /* prints the scene and each command, when only one stream is asked for */
    uint32_t accepted[RANDOM_STREAM_OPS];
} random_stream;

typedef struct seed_range {
    uint64_t first, count;
} seed_range;

/* From CAIRN_TEST_SEED (1) and CAIRN_TEST_STREAMS (`usual_count`). */
seed_range random_stream_seeds(uint64_t usual_count);

/* A world with a floor and a few bodies. Close its rig with random_stream_close. */
random_stream random_stream_open(uint64_t seed);
void random_stream_close(random_stream *stream);

/* Sends one well-formed command. The world may refuse it, as it does a push on a static body. */
void random_stream_command(random_stream *stream);
