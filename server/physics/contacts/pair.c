#include "server/physics/contacts/pair.h"

#include "server/physics/islands/awake_set.h"
#include "server/physics/state.h"

uint32_t cairn_pair_add(cairn_physics *physics, uint32_t a, uint32_t b, uint32_t flags)
{
    cairn_pairs *pairs = &physics->pairs;
    const uint32_t index = cairn_pool_take(&pairs->all, &pairs->free_list);
    cairn_pair *pair = &pairs->all.items[index];
    *pair = (cairn_pair){.bodies = {a, b},
                         .first_contact = CAIRN_NO_INDEX,
                         .flags = flags,
                         .previous = {CAIRN_NO_INDEX, CAIRN_NO_INDEX}};
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t *first = &physics->bodies.items[pair->bodies[side]].first_pair;
        pair->next[side] = *first;
        if (*first != CAIRN_NO_INDEX) {
            cairn_pair *next = &pairs->all.items[*first];
            next->previous[cairn_pair_side(next, pair->bodies[side])] = index;
        }
        *first = index;
        physics->nodes.items[pair->bodies[side]].immovable_pairs +=
            !cairn_is_dynamic(physics, pair->bodies[!side]);
    }
    pairs->count++;
    return index;
}

static uint32_t classify(const cairn_physics *physics, uint32_t a, uint32_t b)
{
    const bool sensing =
        physics->bodies.items[a].properties.sensor || physics->bodies.items[b].properties.sensor;
    const cairn_joint_connection connection = cairn_joints_between(physics, a, b);
    if (connection == CAIRN_JOINTED_BREAKABLE && !sensing) {
        return CAIRN_PAIR_BREAKABLE;
    }
    return (sensing ? CAIRN_PAIR_SENSOR : 0) |
           (connection == CAIRN_NOT_JOINTED ? 0 : CAIRN_PAIR_JOINTED);
}

void cairn_pair_create(cairn_physics *physics, uint32_t first, uint32_t second)
{
    const bool first_is_larger = physics->bodies.items[first].measures->outer_radius >=
                                 physics->bodies.items[second].measures->outer_radius;
    const uint32_t a = first_is_larger ? first : second;
    const uint32_t b = first_is_larger ? second : first;
    cairn_pair_activate(&physics->pairs, cairn_pair_add(physics, a, b, classify(physics, a, b)));
}

static void unlink_side(cairn_physics *physics, const cairn_pair *pair, uint32_t side)
{
    const uint32_t body = pair->bodies[side];
    physics->nodes.items[body].immovable_pairs -= !cairn_is_dynamic(physics, pair->bodies[!side]);
    if (pair->previous[side] == CAIRN_NO_INDEX) {
        physics->bodies.items[body].first_pair = pair->next[side];
    } else {
        cairn_pair *previous = &physics->pairs.all.items[pair->previous[side]];
        previous->next[cairn_pair_side(previous, body)] = pair->next[side];
    }
    if (pair->next[side] != CAIRN_NO_INDEX) {
        cairn_pair *next = &physics->pairs.all.items[pair->next[side]];
        next->previous[cairn_pair_side(next, body)] = pair->previous[side];
    }
}

static void separate(cairn_physics *physics, cairn_pair *pair)
{
    if (pair->flags & CAIRN_PAIR_TOUCHING) {
        cairn_pair_end_touch(physics, pair);
    }
    if (pair->flags & CAIRN_PAIR_LINKED) {
        cairn_islands_unlink(physics, pair->bodies[0], pair->bodies[1]);
        pair->flags &= ~(uint32_t)CAIRN_PAIR_LINKED;
    }
    cairn_pair_set_contacts(&physics->pairs, pair, NULL, 0);
}

void cairn_pair_destroy(cairn_physics *physics, uint32_t index)
{
    cairn_pair *pair = &physics->pairs.all.items[index];
    separate(physics, pair);
    unlink_side(physics, pair, 0);
    unlink_side(physics, pair, 1);
    pair->flags |= CAIRN_PAIR_DEAD;
    physics->pairs.count--;
    if (!(pair->flags & CAIRN_PAIR_ACTIVE)) {
        cairn_array_push(&physics->pairs.free_list, index);
    }
}

/* Walks both lists in step, because either body may be the one with thousands of pairs. */
uint32_t cairn_pair_find(const cairn_physics *physics, uint32_t first, uint32_t second)
{
    const cairn_pairs *pairs = &physics->pairs;
    uint32_t of_first = physics->bodies.items[first].first_pair;
    uint32_t of_second = physics->bodies.items[second].first_pair;
    while (of_first != CAIRN_NO_INDEX && of_second != CAIRN_NO_INDEX) {
        if (cairn_pair_other(&pairs->all.items[of_first], first) == second) {
            return of_first;
        }
        if (cairn_pair_other(&pairs->all.items[of_second], second) == first) {
            return of_second;
        }
        of_first = cairn_pair_next(pairs, of_first, first);
        of_second = cairn_pair_next(pairs, of_second, second);
    }
    return CAIRN_NO_INDEX;
}

void cairn_pair_reclassify(cairn_physics *physics, uint32_t index)
{
    const uint32_t kinds = CAIRN_PAIR_JOINTED | CAIRN_PAIR_BREAKABLE | CAIRN_PAIR_SENSOR;
    cairn_pair *pair = &physics->pairs.all.items[index];
    const uint32_t kind = classify(physics, pair->bodies[0], pair->bodies[1]);
    if (kind != (pair->flags & kinds)) {
        /* When its joints go, a breakable pair keeps its contacts. */
        if (kind != 0 || !(pair->flags & CAIRN_PAIR_BREAKABLE)) {
            separate(physics, pair);
        }
        pair->flags = (pair->flags & ~kinds) | kind;
        cairn_pair_activate(&physics->pairs, index);
    }
}

void cairn_pair_set_contacts(cairn_pairs *pairs, cairn_pair *pair, const cairn_contact *contacts,
                             uint32_t count)
{
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = pairs->contacts.items[index].next) {
        cairn_array_push(&pairs->free_contacts, index);
    }
    pair->first_contact = CAIRN_NO_INDEX;
    for (uint32_t i = count; i-- > 0;) {
        const uint32_t index = cairn_pool_take(&pairs->contacts, &pairs->free_contacts);
        pairs->contacts.items[index] = contacts[i];
        pairs->contacts.items[index].next = pair->first_contact;
        pair->first_contact = index;
    }
}

static bool is_harder(const cairn_contact *a, const cairn_contact *b)
{
    return a->impulse != b->impulse ? a->impulse > b->impulse
                                    : cairn_contact_gap(a) < cairn_contact_gap(b);
}

/* Sums the pair's impulses, and places the event at the closest points of the hardest contact. */
static void describe_touch(const cairn_physics *physics, const cairn_pair *pair, cairn_event *event)
{
    const cairn_contact *contacts = physics->pairs.contacts.items;
    const cairn_contact *hardest = &contacts[pair->first_contact];
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = contacts[index].next) {
        event->impulse += contacts[index].impulse;
        hardest = is_harder(&contacts[index], hardest) ? &contacts[index] : hardest;
    }
    cairn_vec3 spread = {0, 0, 0};
    float closest = 0;
    for (uint32_t i = 0; i < hardest->point_count; i++) {
        if (hardest->gaps[i] <= cairn_contact_gap(hardest) + CAIRN_END_TOUCH_GAP) {
            spread = vec3_add(spread, cairn_contact_point_offset(hardest, i));
            closest++;
        }
    }
    /* After a bounce the bodies have parted again, so measure from the one that moved less. */
    const cairn_body_motion *motions = physics->motions.items;
    const bool from_a = vec3_length_squared(motions[pair->bodies[0]].last.shift) <
                        vec3_length_squared(motions[pair->bodies[1]].last.shift);
    const cairn_vec3 arm = from_a ? hardest->arm_a : hardest->arm_b;
    event->point = position_add(physics->bodies.items[pair->bodies[from_a ? 0 : 1]].center,
                                vec3_add_scaled(arm, spread, 1 / closest));
    event->normal = hardest->normal;
}

static void record_event(cairn_physics *physics, const cairn_pair *pair, cairn_event_type type)
{
    if (!cairn_change_log_wants(&physics->changes, type)) {
        return;
    }
    const cairn_body *a = &physics->bodies.items[pair->bodies[0]];
    const cairn_body *b = &physics->bodies.items[pair->bodies[1]];
    const bool sensor_is_b = b->properties.sensor && !a->properties.sensor;
    cairn_event event = {.type = type,
                         .a = (sensor_is_b ? b : a)->properties.tag,
                         .b = (sensor_is_b ? a : b)->properties.tag,
                         .point = b->center};
    if (type == CAIRN_EVENT_CONTACT_BEGIN) {
        describe_touch(physics, pair, &event);
    }
    cairn_change_log_add_event(&physics->changes, event);
}

void cairn_pair_begin_touch(cairn_physics *physics, cairn_pair *pair)
{
    pair->flags |= CAIRN_PAIR_TOUCHING;
    record_event(physics, pair,
                 pair->flags & CAIRN_PAIR_SENSOR ? CAIRN_EVENT_SENSOR_ENTER
                                                 : CAIRN_EVENT_CONTACT_BEGIN);
}

void cairn_pair_end_touch(cairn_physics *physics, cairn_pair *pair)
{
    pair->flags &= ~(uint32_t)CAIRN_PAIR_TOUCHING;
    record_event(physics, pair,
                 pair->flags & CAIRN_PAIR_SENSOR ? CAIRN_EVENT_SENSOR_LEAVE
                                                 : CAIRN_EVENT_CONTACT_END);
}

void cairn_pairs_free(cairn_pairs *pairs)
{
    cairn_array_free(&pairs->all);
    cairn_array_free(&pairs->free_list);
    cairn_array_free(&pairs->contacts);
    cairn_array_free(&pairs->free_contacts);
    cairn_array_free(&pairs->active);
}
