#include "server/physics/solver/colouring.h"

enum {
    COLOURS = 31, /* a contact that finds none free overflows into a stage of its own */
    SIZES = 3,    /* of a manifold: one point, two, or up to four */
    BUCKETS = (COLOURS + 1) * SIZES,
};

static const cairn_constraint_ref padding = {CAIRN_SOLVER_GROUND, CAIRN_SOLVER_GROUND,
                                             CAIRN_NO_INDEX};

static void add_to(cairn_contact_totals *totals, const cairn_active_contact *active, uint32_t place,
                   uint32_t colour, cairn_contact_role supports)
{
    const uint32_t either = CAIRN_CONTACT_SUPPORTS_A | CAIRN_CONTACT_SUPPORTS_B;
    totals->colours |= 1U << colour;
    totals->roles |= (active->roles & CAIRN_CONTACT_PRESSES) |
                     (active->roles & supports ? CAIRN_CONTACT_SUPPORTS_A : 0U) |
                     (active->roles & (either ^ supports) ? CAIRN_CONTACT_SUPPORTS_B : 0U);
    totals->points = totals->points < UINT8_MAX ? totals->points + active->point_count : UINT8_MAX;
    totals->flags |= active->flags;
    totals->active = active->load >= totals->supported_load ? place : totals->active;
    totals->supported_load += active->load;
}

static void choose_colours(cairn_solver_context *context, uint32_t counts[BUCKETS])
{
    const cairn_index_span span = context->group->active_contacts;
    cairn_array_reserve(&context->coloured, span.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < span.count; i++) {
        const uint32_t place = context->plan->active_contacts.items[span.first + i];
        const cairn_active_contact *active = &context->physics->active_contacts.items[place];
        if ((active->flags & CAIRN_CONTACT_AWAITS_BREAK) &&
            cairn_joints_between(context->physics, active->a, active->b) != CAIRN_NOT_JOINTED) {
            continue;
        }
        const uint32_t a = cairn_solver_body_index(context, active->a, place);
        const uint32_t b = cairn_solver_body_index(context, active->b, place);
        cairn_contact_totals *contact_totals = context->contact_totals.items;
        const uint32_t colour = (uint32_t)__builtin_ctz(
            ~(contact_totals[a].colours | contact_totals[b].colours) | 1U << COLOURS);
        add_to(&contact_totals[a], active, place, colour, CAIRN_CONTACT_SUPPORTS_A);
        add_to(&contact_totals[b], active, place, colour, CAIRN_CONTACT_SUPPORTS_B);
        contact_totals[CAIRN_SOLVER_GROUND].colours = 0;
        const uint32_t size = (active->point_count > 1 ? 1U : 0U) + (active->point_count > 2);
        context->coloured.items[count++] =
            (cairn_coloured_contact){{a, b, active->contact}, colour * SIZES + size};
        counts[colour * SIZES + size]++;
    }
    context->coloured.count = count;
}

/* Makes an empty stage for each colour in use, and gives their indices in `stage_of`. */
static void allocate_stages(cairn_solver_context *context, const uint32_t counts[BUCKETS],
                            uint32_t width, uint32_t stage_of[COLOURS])
{
    uint32_t batches = 0;
    context->stages.count = 0;
    for (uint32_t colour = 0; colour < COLOURS; colour++) {
        const uint32_t first = batches;
        for (uint32_t size = 0; size < SIZES; size++) {
            batches += (counts[colour * SIZES + size] + width - 1) / width;
        }
        stage_of[colour] = context->stages.count;
        if (batches > first) {
            cairn_array_push(&context->stages, (cairn_index_span){first, 0});
        }
    }
    cairn_array_resize(&context->batch_points, batches);
    cairn_array_resize(&context->refs, batches * width);
}

static cairn_index_span *add_lone_stage(cairn_solver_context *context, uint32_t width)
{
    const uint32_t batch = context->batch_points.count;
    cairn_array_push(&context->stages, (cairn_index_span){batch, 0});
    cairn_array_resize(&context->batch_points, batch + 1);
    cairn_array_resize(&context->refs, (batch + 1) * width);
    return &context->stages.items[context->stages.count - 1];
}

/* Adds a batch of padding to the stage. Returns the index of its first lane in `refs`. */
static uint32_t open_batch(cairn_solver_context *context, cairn_index_span *stage, uint32_t size,
                           uint32_t width)
{
    const uint32_t batch = stage->first + stage->count++;
    context->batch_points.items[batch] = (uint8_t)(1U << size);
    for (uint32_t lane = 0; lane < width; lane++) {
        context->refs.items[batch * width + lane] = padding;
    }
    return batch * width;
}

/* Batches of all sizes are opened as they are needed. So a stage keeps the order of the bodies, and
 * a thread meets much the same bodies in each stage, which stay in its cache. */
void cairn_colour_contacts(cairn_solver_context *context, uint32_t width)
{
    uint32_t counts[BUCKETS] = {0};
    uint32_t next[BUCKETS] = {0};
    uint32_t stage_of[COLOURS];
    choose_colours(context, counts);
    allocate_stages(context, counts, width, stage_of);
    for (uint32_t i = 0; i < context->coloured.count; i++) {
        const uint32_t bucket = context->coloured.items[i].bucket;
        if (bucket >= COLOURS * SIZES) {
            next[bucket] =
                open_batch(context, add_lone_stage(context, width), bucket % SIZES, width);
        } else if ((next[bucket] & (width - 1)) == 0) {
            next[bucket] = open_batch(context, &context->stages.items[stage_of[bucket / SIZES]],
                                      bucket % SIZES, width);
        }
        context->refs.items[next[bucket]++] = context->coloured.items[i].ref;
    }
}
