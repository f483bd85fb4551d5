/* A world's motion, tick by tick, kept so that it can be encoded many times. */
#pragma once

#include "proto/stream/changes.h"

enum {
    FILM_TICK_RATE = 60
};

/* The first changes are full. A zeroed one is empty. */
typedef CAIRN_ARRAY(cairn_changes) bench_film;

/* Runs a scene, which is a file or a built-in one, from its start. */
bool bench_film_shoot(bench_film *film, const char *scene, double seconds, cairn_error *error);

void bench_film_free(bench_film *film);
