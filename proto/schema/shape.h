/* Parses a shape's definition (docs/scenes.md) into plain data, for the server and its clients
 * alike. It builds no collision shape, and leaves the ranges of sizes to whoever uses them. */
#pragma once

#include "common/geometry/shape.h"
#include "proto/schema/fields.h"

/* By cairn_shape_type, then NULL. */
extern const char *const CAIRN_SHAPE_TYPE_NAMES[];

/* Only the fields of its type are set. Every number is finite, and every index is in range. */
typedef struct cairn_shape_description {
    const msgpack_object *map; /* what it was parsed from */
    bool is_known;             /* false for a type of some later version */
    cairn_shape_type type;
    double radius, length, size[3];
    cairn_vec3 *points; /* a hull's, or a mesh's vertices */
    cairn_triangle *triangles;
    struct cairn_shape_description *children;
    uint32_t point_count, triangle_count, child_count;
    cairn_heightfield heightfield; /* from a server it comes with a mesh of it, perhaps coarser */
    cairn_text file;               /* that holds the points, triangles or samples; else empty */
    cairn_text object;             /* the part of the file that is wanted; empty for all */
    double scale[3];               /* of the file's points */
    cairn_pose pose;               /* within its compound */
} cairn_shape_description;

/* Allocations that are freed together. A zeroed one, given a limit in bytes, is empty. */
typedef struct cairn_shape_arena {
    struct cairn_shape_block *blocks;
    size_t size;
    size_t limit;
} cairn_shape_arena;

/* Zeroed items. NULL, with `limit` or `no_memory`, on failure. */
void *cairn_shape_arena_allocate(cairn_shape_arena *arena, uint32_t count, size_t item_size,
                                 cairn_error *error);
void cairn_shape_arena_free(cairn_shape_arena *arena);

typedef struct cairn_shape_parser {
    cairn_shape_arena *arena; /* takes the description's arrays, even on failure */
    uint32_t max_depth;       /* of compounds */
    /* For what a server sent: unknown keys and types pass, and a hull's triangles are read. */
    bool from_server;
    /* Optional. It may refuse each shape by its type and counts, before its lists are read. */
    bool (*admit)(void *context, const cairn_shape_description *shape, cairn_error *error);
    void *context;
} cairn_shape_parser;

bool cairn_shape_parse(const cairn_shape_parser *parser, cairn_fields in,
                       cairn_shape_description *shape);
