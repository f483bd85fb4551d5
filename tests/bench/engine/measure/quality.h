/* How true a simulation is, from its poses alone, and so in the same way for every engine. Lengths
 * are metres. `poses` has one for each of the scene's bodies. Those that are not finite count as
 * lost, and are passed over by the other measures. */
#pragma once

#include "tests/bench/engine/scene/scene.h"

/* The farthest that a dynamic body is from where it began. */
double bench_drift(const bench_scene *scene, const cairn_pose *poses);

/* The widest gap between a joint's anchors on its two bodies, beyond the travel that it allows. */
double bench_stretch(const bench_scene *scene, const cairn_pose *poses);

/* Of a dynamic body with any other that it should collide with. */
double bench_deepest_overlap(const bench_scene *scene, const cairn_pose *poses);

/* Dynamic bodies that are not finite, are beneath everything that could have held them, or have
 * escaped from an enclosed scene. */
uint32_t bench_lost_bodies(const bench_scene *scene, const cairn_pose *poses);
