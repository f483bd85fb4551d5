/* A rate limit that allows a burst. A zeroed bucket is full. */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef struct cairn_token_bucket {
    double spent; /* as of `at` */
    double at;    /* seconds, on any clock that does not run backwards */
} cairn_token_bucket;

/* Takes a token, if there is one. They come back at `rate` a second, up to `burst`. */
static inline bool cairn_token_bucket_take(cairn_token_bucket *bucket, double rate, double burst,
                                           double now)
{
    *bucket = (cairn_token_bucket){fmax(0, bucket->spent - (now - bucket->at) * rate), now};
    const bool has_token = bucket->spent + 1 <= burst;
    bucket->spent += has_token;
    return has_token;
}
