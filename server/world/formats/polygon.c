#include "server/world/formats/polygon.h"

#include <string.h>

typedef struct oriented_polygon {
    const cairn_vec3 *vertices;
    cairn_index_array *polygon;
    cairn_vec3 normal; /* of any length */
} oriented_polygon;

static uint32_t index_at(const oriented_polygon *shape, uint32_t corner)
{
    return shape->polygon->items[corner % shape->polygon->count];
}

static cairn_vec3 point_at(const oriented_polygon *shape, uint32_t corner)
{
    return shape->vertices[index_at(shape, corner)];
}

/* Twice the vector area: n = sum of (p[i] - p[0]) x (p[i+1] - p[0]), which is Newell's normal. */
static cairn_vec3 area_normal(const oriented_polygon *shape)
{
    const cairn_vec3 first = point_at(shape, 0);
    cairn_vec3 sum = {0};
    for (uint32_t i = 1; i + 1 < shape->polygon->count; i++) {
        sum = vec3_add(sum, vec3_cross(vec3_sub(point_at(shape, i), first),
                                       vec3_sub(point_at(shape, i + 1), first)));
    }
    return sum;
}

/* n . ((b - a) x (point - a)): positive if `point` is to the left of the line from `a` to `b`. */
static float side(const oriented_polygon *shape, cairn_vec3 a, cairn_vec3 b, cairn_vec3 point)
{
    return vec3_dot(shape->normal, vec3_cross(vec3_sub(b, a), vec3_sub(point, a)));
}

static bool coincide(cairn_vec3 a, cairn_vec3 b)
{
    return vec3_is_zero(vec3_sub(a, b));
}

/* An ear is three corners in a row, from `first`, that turn left and hold no other corner. */
static bool is_ear(const oriented_polygon *shape, uint32_t first)
{
    const cairn_vec3 a = point_at(shape, first);
    const cairn_vec3 b = point_at(shape, first + 1);
    const cairn_vec3 c = point_at(shape, first + 2);
    if (!(side(shape, a, b, c) > 0)) {
        return false;
    }
    for (uint32_t i = 3; i < shape->polygon->count; i++) {
        const cairn_vec3 p = point_at(shape, first + i);
        if (side(shape, c, a, p) >= 0 && side(shape, a, b, p) >= 0 && side(shape, b, c, p) >= 0 &&
            !coincide(p, a) && !coincide(p, b) && !coincide(p, c)) {
            return false;
        }
    }
    return true;
}

void cairn_polygon_triangulate(const cairn_vec3 *vertices, cairn_index_array *polygon,
                               cairn_index_array *corners)
{
    oriented_polygon shape = {vertices, polygon, {0, 0, 0}};
    shape.normal = area_normal(&shape);
    bool is_simple = true; /* one that crosses itself may have no ear, and is cut as a fan */
    for (uint32_t first = 0; polygon->count >= 3; polygon->count--) {
        for (uint32_t tried = 0; is_simple && polygon->count > 3 && !is_ear(&shape, first);) {
            first++;
            is_simple = ++tried < polygon->count;
        }
        for (uint32_t i = 0; i < 3; i++) {
            cairn_array_push(corners, index_at(&shape, first + i));
        }
        const uint32_t tip = (first + 1) % polygon->count;
        memmove(&polygon->items[tip], &polygon->items[tip + 1],
                (polygon->count - tip - 1) * sizeof *polygon->items);
        first = tip > 0 ? tip - 1 : 0;
    }
}
