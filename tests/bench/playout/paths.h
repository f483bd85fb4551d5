/* The motions that the benchmark shows. */
#pragma once

#include "tests/client/lib/model/world.h"

/* Spinning bodies: half of them bounce for ever, and half swing in circles. */
cairn_model_path cairn_bench_fairground;

enum {
    CAIRN_BENCH_AWAKE_AMONG_SLEEPERS = 100
};

/* The same for the first few, while the rest sleep. */
cairn_model_path cairn_bench_dormitory;
