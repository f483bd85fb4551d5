#include "server/physics/solver/colouring.h"

enum {
    COLOURS = 31, /* a contact that finds none free gets a stage to itself */
    SIZES = 3,    /* of a manifold: one point, two, or up to four */
    BUCKETS = (COLOURS + 1) * SIZES,
};

static const cairn_link padding = {CAIRN_SOLVER_GROUND, CAIRN_SOLVER_GROUND, CAIRN_NO_INDEX};

static void choose_colours(cairn_desk *desk, uint32_t counts[BUCKETS])
{
    const cairn_span span = desk->group->touches;
    cairn_array_resize(&desk->coloured, span.count);
    for (uint32_t i = 0; i < span.count; i++) {
        const cairn_touch *touch =
            &desk->physics->touches.items[desk->plan->touches.items[span.first + i]];
        const uint32_t a = cairn_desk_seat(desk, touch->a);
        const uint32_t b = cairn_desk_seat(desk, touch->b);
        uint32_t *used = desk->colours_used.items;
        const uint32_t colour = (uint32_t)__builtin_ctz(~(used[a] | used[b]) | 1U << COLOURS);
        used[a] |= 1U << colour;
        used[b] |= 1U << colour;
        used[CAIRN_SOLVER_GROUND] = 0;
        desk->burdens.items[a] += touch->load;
        desk->burdens.items[b] += touch->load;
        const uint32_t size = (touch->point_count > 1 ? 1U : 0U) + (touch->point_count > 2);
        desk->coloured.items[i] =
            (cairn_coloured_link){{a, b, touch->contact}, colour * SIZES + size};
        counts[colour * SIZES + size]++;
    }
}

/* Adds batches whose lanes from `filled` on are padding. Gives the place of their first link. */
static uint32_t add_batches(cairn_desk *desk, uint32_t filled, uint32_t bucket, uint32_t width)
{
    const uint32_t first = desk->links.count;
    for (uint32_t lane = 0; lane < filled; lane += width) {
        cairn_array_push(&desk->batch_points, (uint8_t)(1U << bucket % SIZES));
    }
    cairn_array_resize(&desk->links, desk->batch_points.count * width);
    for (uint32_t place = first + filled; place < desk->links.count; place++) {
        desk->links.items[place] = padding;
    }
    return first;
}

static void close_stage(cairn_desk *desk, uint32_t first)
{
    if (desk->batch_points.count > first) {
        cairn_array_push(&desk->stages, (cairn_span){first, desk->batch_points.count - first});
    }
}

void cairn_colour_contacts(cairn_desk *desk, uint32_t width)
{
    uint32_t counts[BUCKETS] = {0};
    uint32_t next[BUCKETS];
    choose_colours(desk, counts);
    desk->links.count = desk->batch_points.count = desk->stages.count = 0;
    for (uint32_t colour = 0; colour < COLOURS; colour++) {
        const uint32_t first = desk->batch_points.count;
        for (uint32_t bucket = colour * SIZES; bucket < (colour + 1) * SIZES; bucket++) {
            next[bucket] = add_batches(desk, counts[bucket], bucket, width);
        }
        close_stage(desk, first);
    }
    for (uint32_t i = 0; i < desk->coloured.count; i++) {
        const cairn_coloured_link *coloured = &desk->coloured.items[i];
        if (coloured->bucket < COLOURS * SIZES) {
            desk->links.items[next[coloured->bucket]++] = coloured->link;
        } else {
            const uint32_t place = add_batches(desk, 1, coloured->bucket, width);
            desk->links.items[place] = coloured->link;
            close_stage(desk, place / width);
        }
    }
}
