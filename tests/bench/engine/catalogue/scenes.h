/* The writers of the catalogue's scenes. Each takes one number that sets the scene's size. */
#pragma once

#include "tests/bench/engine/catalogue/writer.h"

typedef void bench_scene_writer(bench_writer *out, uint32_t size);

/* crates.c */
bench_scene_writer bench_scene_tower;
bench_scene_writer bench_scene_pyramid;
bench_scene_writer bench_scene_pile;
bench_scene_writer bench_scene_drum;
bench_scene_writer bench_scene_sleepers;
bench_scene_writer bench_scene_column;
bench_scene_writer bench_scene_ratio;
bench_scene_writer bench_scene_stacks;
bench_scene_writer bench_scene_heap;
bench_scene_writer bench_scene_many_pyramids;

/* collisions.c */
bench_scene_writer bench_scene_convex_pile;
bench_scene_writer bench_scene_convex_on_terrain;
bench_scene_writer bench_scene_washer;
bench_scene_writer bench_scene_fast_bodies;
bench_scene_writer bench_scene_large_world;
bench_scene_writer bench_scene_falling_trees;

/* mechanisms.c */
bench_scene_writer bench_scene_joint_grid;
bench_scene_writer bench_scene_ragdoll_rain;
bench_scene_writer bench_scene_cart_poles;
bench_scene_writer bench_scene_cars;

/* levels.c */
bench_scene_writer bench_scene_stairs;
bench_scene_writer bench_scene_box_yard;

/* ray_targets.c */
bench_scene_writer bench_scene_box_field;
bench_scene_writer bench_scene_hull_field;
bench_scene_writer bench_scene_terrain;
