/* Sends a film to one client, and counts what that takes. */
#pragma once

#include "proto/stream/message.h"
#include "proto/stream/precision.h"
#include "tests/bench/codec/film.h"

typedef struct bench_stream {
    double rate; /* Hz */
    cairn_precision precision;
} bench_stream;

typedef enum bench_format {
    BENCH_PLAIN,
    BENCH_PACKED_1,
    BENCH_PACKED_2,
    BENCH_FORMATS,
} bench_format;

/* Bytes are those of whole frames. Only `join_bytes` counts a full state. */
typedef struct bench_tally {
    uint64_t states;
    uint64_t rows;
    uint32_t most_rows; /* in one state */
    uint64_t bytes;
    uint64_t join_bytes;   /* of a full state, taken after the state with the most rows */
    double encode_seconds; /* on a core, with rounding the poses of every tick */
    double decode_seconds; /* with parsing the message and updating the replica */
} bench_tally;

/* Times are the least of several runs. Fails if the client's hashes do not match. */
bool bench_trial_run(const bench_film *film, bench_stream stream, bench_format format,
                     bench_tally *tally, cairn_error *error);
