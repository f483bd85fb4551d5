#include "server/physics/solver/colouring.h"

enum {
    COLOURS = 31, /* a contact that finds none free gets a stage to itself */
    SIZES = 3,    /* of a manifold: one point, two, or up to four */
    BUCKETS = (COLOURS + 1) * SIZES,
};

static const cairn_link padding = {CAIRN_SOLVER_GROUND, CAIRN_SOLVER_GROUND, CAIRN_NO_INDEX};

static void add_to(cairn_tally *tally, const cairn_touch *touch, uint32_t colour,
                   cairn_contact_role bears)
{
    tally->colours |= 1U << colour;
    tally->roles |= (touch->roles & CAIRN_CONTACT_PRESSES) |
                    (touch->roles & bears ? CAIRN_CONTACT_BEARS_A : 0U);
    tally->points = tally->points < UINT8_MAX ? tally->points + touch->point_count : UINT8_MAX;
    tally->flags |= touch->flags;
    tally->burden += touch->load;
}

static void choose_colours(cairn_desk *desk, uint32_t counts[BUCKETS])
{
    const cairn_span span = desk->group->touches;
    cairn_array_reserve(&desk->coloured, span.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < span.count; i++) {
        const uint32_t place = desk->plan->touches.items[span.first + i];
        const cairn_touch *touch = &desk->physics->touches.items[place];
        if ((touch->flags & CAIRN_TOUCH_BRITTLE) &&
            cairn_joint_bond(desk->physics, touch->a, touch->b) != CAIRN_BOND_NONE) {
            continue;
        }
        const uint32_t a = cairn_desk_seat(desk, touch->a, place);
        const uint32_t b = cairn_desk_seat(desk, touch->b, place);
        cairn_tally *tallies = desk->tallies.items;
        const uint32_t colour =
            (uint32_t)__builtin_ctz(~(tallies[a].colours | tallies[b].colours) | 1U << COLOURS);
        add_to(&tallies[a], touch, colour, CAIRN_CONTACT_BEARS_A);
        add_to(&tallies[b], touch, colour, CAIRN_CONTACT_BEARS_B);
        tallies[CAIRN_SOLVER_GROUND].colours = 0;
        const uint32_t size = (touch->point_count > 1 ? 1U : 0U) + (touch->point_count > 2);
        desk->coloured.items[count++] =
            (cairn_coloured_link){{a, b, touch->contact}, colour * SIZES + size};
        counts[colour * SIZES + size]++;
    }
    desk->coloured.count = count;
}

/* Makes the stages, with no batches yet. Gives each colour's. */
static void allot_stages(cairn_desk *desk, const uint32_t counts[BUCKETS], uint32_t width,
                         uint32_t stage_of[COLOURS])
{
    uint32_t batches = 0;
    desk->stages.count = 0;
    for (uint32_t colour = 0; colour < COLOURS; colour++) {
        const uint32_t first = batches;
        for (uint32_t size = 0; size < SIZES; size++) {
            batches += (counts[colour * SIZES + size] + width - 1) / width;
        }
        stage_of[colour] = desk->stages.count;
        if (batches > first) {
            cairn_array_push(&desk->stages, (cairn_span){first, 0});
        }
    }
    cairn_array_resize(&desk->batch_points, batches);
    cairn_array_resize(&desk->links, batches * width);
}

static cairn_span *add_lone_stage(cairn_desk *desk, uint32_t width)
{
    const uint32_t batch = desk->batch_points.count;
    cairn_array_push(&desk->stages, (cairn_span){batch, 0});
    cairn_array_resize(&desk->batch_points, batch + 1);
    cairn_array_resize(&desk->links, (batch + 1) * width);
    return &desk->stages.items[desk->stages.count - 1];
}

/* Gives the place of the new batch's first link. */
static uint32_t open_batch(cairn_desk *desk, cairn_span *stage, uint32_t size, uint32_t width)
{
    const uint32_t batch = stage->first + stage->count++;
    desk->batch_points.items[batch] = (uint8_t)(1U << size);
    for (uint32_t lane = 0; lane < width; lane++) {
        desk->links.items[batch * width + lane] = padding;
    }
    return batch * width;
}

/* Batches of all sizes are opened as they are needed. So a stage keeps the order of the bodies, and
 * a thread's share of each stage has much the same bodies. */
void cairn_colour_contacts(cairn_desk *desk, uint32_t width)
{
    uint32_t counts[BUCKETS] = {0};
    uint32_t next[BUCKETS] = {0};
    uint32_t stage_of[COLOURS];
    choose_colours(desk, counts);
    allot_stages(desk, counts, width, stage_of);
    for (uint32_t i = 0; i < desk->coloured.count; i++) {
        const uint32_t bucket = desk->coloured.items[i].bucket;
        if (bucket >= COLOURS * SIZES) {
            next[bucket] = open_batch(desk, add_lone_stage(desk, width), bucket % SIZES, width);
        } else if ((next[bucket] & (width - 1)) == 0) {
            next[bucket] = open_batch(desk, &desk->stages.items[stage_of[bucket / SIZES]],
                                      bucket % SIZES, width);
        }
        desk->links.items[next[bucket]++] = desk->coloured.items[i].link;
    }
}
