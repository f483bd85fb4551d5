/* Packs GJK's normal and simplex into a cairn_collide_hint. Each word has three fields of ten bits:
 * a normal's components, or the numbers of vertices. Their count is in the top bits of `of_a`. */
#pragma once

#include "common/geometry/collide.h"
#include "common/geometry/convex/simplex.h"

enum {
    CAIRN_HINT_BITS = 10,
    CAIRN_HINT_MASK = (1 << CAIRN_HINT_BITS) - 1,
    CAIRN_HINT_SCALE = CAIRN_HINT_MASK / 2
};

_Static_assert(CAIRN_MAX_HULL_POINTS <= CAIRN_HINT_MASK + 1, "a vertex must fit in a field");

static inline uint32_t cairn_hint_field(uint32_t word, uint32_t place)
{
    return word >> (place * CAIRN_HINT_BITS) & CAIRN_HINT_MASK;
}

static inline uint32_t cairn_hint_pack_component(double value, uint32_t place)
{
    return ((uint32_t)(int32_t)(value * CAIRN_HINT_SCALE) & CAIRN_HINT_MASK)
           << (place * CAIRN_HINT_BITS);
}

static inline double cairn_hint_component(uint32_t word, uint32_t place)
{
    const int32_t value = (int32_t)cairn_hint_field(word, place);
    return value - 2 * (value & (CAIRN_HINT_SCALE + 1));
}

static inline cairn_collide_hint cairn_hint_pack(cairn_dvec3 normal, const cairn_simplex *simplex)
{
    const uint32_t count = simplex->count < 3 ? simplex->count : 3;
    cairn_collide_hint hint = {cairn_hint_pack_component(normal.x, 0) |
                                   cairn_hint_pack_component(normal.y, 1) |
                                   cairn_hint_pack_component(normal.z, 2),
                               count << 3 * CAIRN_HINT_BITS};
    for (uint32_t i = 0; i < count; i++) {
        hint.of_a |= simplex->vertices[i].of_a << (i * CAIRN_HINT_BITS);
        hint.of_b |= simplex->vertices[i].of_b << (i * CAIRN_HINT_BITS);
    }
    return hint;
}

/* It is not unit, and may be zero. */
static inline cairn_dvec3 cairn_hint_normal(cairn_collide_hint hint)
{
    return (cairn_dvec3){cairn_hint_component(hint.normal, 0), cairn_hint_component(hint.normal, 1),
                         cairn_hint_component(hint.normal, 2)};
}

/* Gives the normal. The simplex gets those of its vertices that
 * these two cores have. */
static inline cairn_dvec3 cairn_hint_unpack(cairn_collide_hint hint, const cairn_convex *a,
                                            const cairn_convex *b, cairn_simplex *simplex)
{
    const uint32_t count_a = cairn_convex_vertex_count(a);
    const uint32_t count_b = cairn_convex_vertex_count(b);
    simplex->count = 0;
    for (uint32_t i = 0; i < cairn_hint_field(hint.of_a, 3); i++) {
        const uint32_t of_a = cairn_hint_field(hint.of_a, i);
        const uint32_t of_b = cairn_hint_field(hint.of_b, i);
        if (of_a < count_a && of_b < count_b) {
            const cairn_dvec3 on_b = cairn_convex_vertex(b, of_b);
            simplex->vertices[simplex->count++] = (cairn_simplex_vertex){
                dvec3_sub(on_b, cairn_convex_vertex(a, of_a)), on_b, of_a, of_b};
        }
    }
    return cairn_hint_normal(hint);
}
