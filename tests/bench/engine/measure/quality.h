/* Judges an engine by its poses alone, with geometry that no engine shares. Lengths are metres. */
#pragma once

#include "tests/bench/engine/scenes/scene.h"

/* In each of these, `poses` has one for each of the scene's bodies. */

/* The farthest that a dynamic body is from where it began. */
double bench_drift(const bench_scene *scene, const cairn_pose *poses);

/* Of a dynamic body with any other. */
double bench_deepest_overlap(const bench_scene *scene, const cairn_pose *poses);

/* Dynamic bodies that are not finite, or are beneath everything that could have held them. */
uint32_t bench_lost_bodies(const bench_scene *scene, const cairn_pose *poses);
