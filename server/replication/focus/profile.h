/* What focus needs to know of a template: its shape's bounds, its owner, and whether its shape is
 * large enough to be sent by itself. Each template is parsed once. */
#pragma once

#include "proto/stream/model/quantised_world.h"

/* Holds a shape, in its body's frame: the part of a box that lies within a sphere of one centre. */
typedef struct cairn_body_bounds {
    cairn_vec3 centre;
    cairn_vec3 half_size;
    double radius; /* infinite for a shape of an unknown type */
} cairn_body_bounds;

enum {
    CAIRN_LARGE_SHAPE_SIZE = 512 /* bytes; a hull of about twenty points */
};

/* A shape that clients of format 2 get once, however many templates have it. */
typedef struct cairn_large_shape {
    uint32_t number; /* never used again */
    uint32_t users;
    cairn_template *bytes;
} cairn_large_shape;

typedef struct cairn_profile {
    cairn_template *template; /* a reference */
    uint32_t users;
    cairn_body_bounds bounds;
    uint64_t owner; /* cairn_profile_key of the name; 0 for none */
    bool is_static;
    cairn_large_shape *large_shape; /* NULL for a small one */
    cairn_template *short_template; /* with that shape's number in its place */
} cairn_profile;

/* A zeroed one is empty. */
typedef struct cairn_profiles {
    CAIRN_ARRAY(cairn_profile *) all;
    cairn_index_map index_of_template;
    cairn_templates interned; /* large shapes and short templates */
    CAIRN_ARRAY(cairn_large_shape *) shapes;
    cairn_index_map index_of_shape_bytes, index_of_shape_number;
    uint32_t shapes_made;
    uint64_t shapes_dropped;
} cairn_profiles;

/* A hash of a name, never 0. */
uint64_t cairn_profile_key(cairn_bytes name);

cairn_profile *cairn_profiles_acquire(cairn_profiles *profiles, cairn_template *template);
void cairn_profiles_release(cairn_profiles *profiles, cairn_profile *profile);

/* NULL once no body has it. */
const cairn_large_shape *cairn_profiles_find_shape(const cairn_profiles *profiles, uint32_t number);

/* Every profile must have been released. */
void cairn_profiles_free(cairn_profiles *profiles);
