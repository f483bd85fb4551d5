/* The benchmark's own scenes. Most are too long to keep as files, so they are written on demand. */
#pragma once

#include "common/containers/buffer.h"

/* For --help. */
#define BENCH_CATALOGUE_HELP                                                                       \
    "tower              343 crates in a block\n"                                                   \
    "pyramid            2,870 crates\n"                                                            \
    "pile               10,000 crates, balls and capsules, dropped into a pen\n"                   \
    "drum               4,000 of the same in a turning drum, where nothing rests\n"                \
    "many-pyramids      49 flat pyramids of 55 crates\n"                                           \
    "convex-pile        1,024 hulls of 32 corners collapse into a pile\n"                          \
    "convex-on-terrain  1,764 mixed shapes bounce down 20,000 triangles\n"                         \
    "washer             1,728 small cubes in a turning drum of 40 hulls\n"                         \
    "fast-bodies        1,000 bodies at 250 m/s in a room with thin walls\n"                       \
    "large-world        100 balls roll over 90,000 static tiles\n"                                 \
    "falling-trees      20 trunks of 22 hulls topple onto 108,000 triangles\n"                     \
    "joint-grid         a net of 2,500 balls on 4,851 ball joints\n"                               \
    "ragdoll-rain       75 ragdolls of 14 capsules fall on meshes\n"                               \
    "cart-poles         256 driven carts on sliders, each with a hinged pole\n"                    \
    "cars               100 driven and steered cars on wheel joints\n"                             \
    "box-field          10,000 static boxes, for rays\n"                                           \
    "hull-field         10,000 static hulls of 24 corners, for rays\n"                             \
    "terrain            a mesh of 131,072 triangles, for rays and characters\n"                    \
    "stairs             20 flights of stairs, up and down, for characters\n"                       \
    "box-yard           2,000 low and tall boxes on a floor, for characters\n"                     \
    "sleepers           99,856 crates that fall asleep, and 100 balls that bounce\n"               \
    "column-N           N crates on each other, each up to 1 cm off centre\n"                      \
    "ratio-N            a crate of N kg on one of 1 kg\n"                                          \
    "stacks-N           about N crates, in stacks of five\n"                                       \
    "heap-N             about N bodies as in the pile, in five layers\n"

/* What the benchmark knows of a scene that its file cannot say. All zero for a user's file. */
typedef struct bench_traits {
    uint32_t steps;   /* to time; zero leaves it to the mode */
    bool flows;       /* its bodies are meant to move, so their drift is no fault */
    bool is_enclosed; /* no body should leave the bounds of the static ones */
    bool needs_ccd;   /* bodies would tunnel without continuous collision detection */
} bench_traits;

/* Appends the scene file of that name, if there is one. */
bool bench_catalogue_write(const char *name, cairn_buffer *text, bench_traits *traits);
