/* Each prints one table. */
#pragma once

/* Delay, held frames and error on simulated links. The figures are the same on every run. */
void cairn_bench_quality(void);

/* The time that a frame and a state take. */
void cairn_bench_cost(void);
