#include "server/physics/contacts/pair_update.h"

#include "server/physics/contacts/generate.h"
#include "server/physics/contacts/sensor.h"
#include "server/physics/support/lanes.h"
#include "server/physics/support/prefetch.h"

enum {
    LOOKAHEAD = 6, /* pairs: far enough ahead to hide a cache miss */
};

/* The extremes over a pair's contacts. */
typedef struct summary {
    uint32_t count;
    float gap;
    float closest; /* the gap that the expected motion could leave */
    bool can_rock; /* some contact is loaded at only a point or an edge */
    bool swept;
    bool arrives; /* the motion may close an open gap, which a sweep must confirm */
} summary;

static inline void summarise(summary *sum, const cairn_contact *contact,
                             const cairn_motion_bound *closing)
{
    const float gap = cairn_contact_gap(contact);
    const float approach = cairn_min(vec3_dot(closing->shift, contact->normal), 0);
    const uint32_t loaded = cairn_contact_loaded_points(contact);
    sum->count++;
    sum->gap = cairn_min(sum->gap, gap);
    sum->closest = cairn_min(sum->closest, gap + approach - closing->swing);
    sum->can_rock |= (loaded == 1) | (loaded == 2);
    sum->swept |= contact->swept;
    sum->arrives |= (gap > 2 * CAIRN_SLOP) & (gap + 2 * approach < 0);
}

/* Keeping a manifold while its bodies have barely moved saves time, and steadies tall stacks: its
 * arms do not follow every sway. The idea is Box3D's "contact recycling". */
static bool can_recycle(const cairn_physics *physics, const cairn_pair *pair, const summary *kept,
                        float reach)
{
    return (kept->count > 0) & !kept->swept & !kept->arrives & (pair->reuse_distance > reach) &
           (pair->gap_error < CAIRN_SLOP / 2 + cairn_max(kept->gap, 0) / 4) &
           (!kept->can_rock | (reach < CAIRN_REUSE_ROCKING_SPEED * physics->dt));
}

static void overwrite_contacts(const cairn_pairs *pairs, const cairn_pair *pair,
                               const cairn_new_contacts *fresh)
{
    uint32_t index = pair->first_contact;
    for (uint32_t i = 0; i < fresh->count; i++) {
        cairn_contact *contact = &pairs->contacts.items[index];
        index = contact->next;
        *contact = fresh->contacts[i];
        contact->next = index;
    }
}

static void store_contacts(const cairn_physics *physics, const cairn_new_contacts *fresh,
                           uint32_t old_count, cairn_pair_change *change,
                           cairn_narrowphase_output *output)
{
    cairn_sorted_entry *entry = &physics->pairs.active.items[change->place];
    entry->value = fresh->count == 0 ? fresh->distance : 0;
    if (fresh->count == old_count) {
        overwrite_contacts(&physics->pairs, &physics->pairs.all.items[entry->index], fresh);
        return;
    }
    change->flags |= CAIRN_CHANGE_REPLACE;
    change->first_contact = output->new_contacts.count;
    change->contact_count = (uint16_t)fresh->count;
    for (uint32_t i = 0; i < fresh->count; i++) {
        cairn_array_push(&output->new_contacts, fresh->contacts[i]);
    }
}

static void regenerate_contacts(const cairn_physics *physics, const cairn_motion_bound *closing,
                                summary *sum, cairn_pair_change *change,
                                cairn_narrowphase_output *output)
{
    const uint32_t index = physics->pairs.active.items[change->place].index;
    cairn_new_contacts fresh;
    cairn_pair_generate_contacts(physics, &physics->pairs.all.items[index], &fresh);
    store_contacts(physics, &fresh, sum->count, change, output);
    *sum = (summary){.gap = INFINITY, .closest = INFINITY};
    for (uint32_t i = 0; i < fresh.count; i++) {
        summarise(sum, &fresh.contacts[i], closing);
    }
}

/* Weights the load between two dynamic bodies by how much it makes a stack lean: see tuning.h. */
static float specific_load_in_stack(float specific_load, const cairn_contact *contact, bool shared)
{
    const float radius = contact->patch_radius / CAIRN_PATCH_FRACTION;
    const float smallness = cairn_max(CAIRN_LOAD_REFERENCE_RADIUS / radius - 1, 0);
    return (shared ? CAIRN_SHARED_LOAD_FACTOR : 1) *
           (specific_load + smallness * cairn_max(specific_load - CAIRN_LIGHT_LOAD, 0));
}

/* Whether a move that is too short for the usual CCD could take the centre through the surface. */
static bool is_sunk(const cairn_physics *physics, uint32_t dynamic, float gap)
{
    if (gap > -2 * CAIRN_SLOP) {
        return false;
    }
    const float radius = physics->bodies.items[dynamic].measures->inner_radius;
    return radius + gap < CAIRN_SUNK_FRACTION * cairn_max(radius, CAIRN_CONTACT_MARGIN);
}

void cairn_pair_list_active_contacts(const cairn_physics *physics, const cairn_pair *pair,
                                     cairn_active_contacts *active_contacts)
{
    const uint32_t immovable =
        (cairn_is_dynamic(physics, pair->bodies[0]) ? 0U : CAIRN_CONTACT_A_IMMOVABLE) |
        (cairn_is_dynamic(physics, pair->bodies[1]) ? 0U : CAIRN_CONTACT_B_IMMOVABLE);
    const cairn_vec3 shift = vec3_sub(physics->motions.items[pair->bodies[1]].next.shift,
                                      physics->motions.items[pair->bodies[0]].next.shift);
    const uint32_t kind =
        immovable | (pair->flags & CAIRN_PAIR_BREAKABLE ? CAIRN_CONTACT_AWAITS_BREAK : 0U);
    float specific_load = 0; /* of the pair's contacts so far: an island takes the greatest */
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;) {
        const cairn_contact *contact = &physics->pairs.contacts.items[index];
        const float slop = cairn_min(
            contact->patch_radius * (CAIRN_SLOP_FRACTION / CAIRN_PATCH_FRACTION), CAIRN_SLOP);
        const bool idle = (cairn_loads_sum(contact->loads) == 0) & contact->solved;
        const float clearance[] = {-1, cairn_contact_gap(contact) + slop - pair->gap_error};
        const bool hard = vec3_dot(shift, contact->normal) < -CAIRN_IMPACT_SPEED * physics->dt;
        specific_load += contact->specific_load;
        const bool sunk =
            immovable && is_sunk(physics, pair->bodies[immovable == CAIRN_CONTACT_A_IMMOVABLE],
                                 cairn_contact_gap(contact));
        const bool shared = index != pair->first_contact;
        cairn_array_push(
            active_contacts,
            (cairn_active_contact){
                .a = pair->bodies[0],
                .b = pair->bodies[1],
                .contact = index,
                .clearance = clearance[idle],
                .specific_load = immovable ? contact->specific_load
                                           : specific_load_in_stack(specific_load, contact, shared),
                .unweighted_load = contact->specific_load,
                .load = cairn_loads_sum(contact->mean_loads),
                .point_count = contact->point_count,
                .flags = (uint8_t)(kind | (hard ? CAIRN_CONTACT_IS_IMPACT : 0U) |
                                   (sunk ? CAIRN_CONTACT_IS_SUNK : 0U) |
                                   (contact->restitution > 0 ? CAIRN_CONTACT_HAS_RESTITUTION : 0U)),
                .roles = (uint8_t)contact->roles,
            });
        index = contact->next;
    }
}

/* The cairn_pair_change_flag bits for a solid pair. A moving kinematic body keeps what it touches
 * awake, which needs a change only for a sleeper. */
static uint32_t find_changes(const cairn_physics *physics, const cairn_pair *pair,
                             const summary *sum)
{
    const bool linked = sum->closest < CAIRN_CONTACT_MARGIN;
    uint32_t flags = 0;
    if (linked != ((pair->flags & CAIRN_PAIR_LINKED) != 0)) {
        flags |= linked ? CAIRN_CHANGE_LINK : CAIRN_CHANGE_UNLINK;
    }
    if (((pair->flags & CAIRN_PAIR_TOUCHING) != 0) & (sum->gap > CAIRN_END_TOUCH_GAP)) {
        flags |= CAIRN_CHANGE_END_TOUCH;
    }
    const uint32_t a = physics->nodes.items[pair->bodies[0]].flags & CAIRN_BODY_PERSISTENT_FLAGS;
    const uint32_t b = physics->nodes.items[pair->bodies[1]].flags & CAIRN_BODY_PERSISTENT_FLAGS;
    if (a != CAIRN_BODY_IS_DYNAMIC && b != CAIRN_BODY_IS_DYNAMIC) {
        return flags;
    }
    const bool driven = linked && (a == CAIRN_BODY_IS_AWAKE || b == CAIRN_BODY_IS_AWAKE);
    const bool intrudes = (flags & CAIRN_CHANGE_LINK) && sum->gap < -CAIRN_WAKE_OVERLAP &&
                          !(pair->flags & CAIRN_PAIR_BREAKABLE);
    return flags | (driven || intrudes ? CAIRN_CHANGE_WAKE : 0U);
}

static void update_solid_pair(const cairn_physics *physics, uint32_t index,
                              cairn_pair_change *change, cairn_narrowphase_output *output)
{
    cairn_pair *pair = &physics->pairs.all.items[index];
    cairn_contact *contacts = physics->pairs.contacts.items;
    const cairn_body_motion *a = &physics->motions.items[pair->bodies[0]];
    const cairn_body_motion *b = &physics->motions.items[pair->bodies[1]];
    const cairn_motion_bound closing = {vec3_sub(b->next.shift, a->next.shift),
                                        a->next.swing + b->next.swing};
    summary sum = {.gap = INFINITY, .closest = INFINITY};
    for (uint32_t i = pair->first_contact; i != CAIRN_NO_INDEX; i = contacts[i].next) {
        summarise(&sum, &contacts[i], &closing);
    }
    if (sum.count > 0) {
        const float moved = cairn_relative_motion_bound(a->last, b->last);
        pair->reuse_distance -= moved;
        pair->gap_error += moved * (float)!contacts[pair->first_contact].current;
        contacts[pair->first_contact].current = false;
    }
    if (!can_recycle(physics, pair, &sum, vec3_length(closing.shift) + closing.swing)) {
        regenerate_contacts(physics, &closing, &sum, change, output);
    }
    change->flags |= (uint16_t)find_changes(physics, pair, &sum);
    if (sum.closest >= CAIRN_CONTACT_MARGIN) {
        return;
    }
    if (change->flags == 0) {
        cairn_pair_list_active_contacts(physics, pair, &output->active_contacts);
    }
    if (!(pair->flags & CAIRN_PAIR_TOUCHING) || (change->flags & CAIRN_CHANGE_END_TOUCH)) {
        cairn_array_push(&output->may_touch, index);
    }
}

/* Neither body is dynamic. Their paths are known, so a touch that is foreseen is certain. */
static void update_kinematic_pair(const cairn_physics *physics, uint32_t index,
                                  cairn_pair_change *change, cairn_narrowphase_output *output)
{
    cairn_pair *pair = &physics->pairs.all.items[index];
    const cairn_contact *contacts = physics->pairs.contacts.items;
    uint32_t old_count = 0;
    for (uint32_t i = pair->first_contact; i != CAIRN_NO_INDEX; i = contacts[i].next) {
        old_count++;
    }
    cairn_new_contacts fresh;
    cairn_pair_generate_final_contacts(physics, pair, &fresh);
    store_contacts(physics, &fresh, old_count, change, output);
    float gap = INFINITY;
    for (uint32_t i = 0; i < fresh.count; i++) {
        gap = cairn_min(gap, cairn_contact_gap(&fresh.contacts[i]));
    }
    if (pair->flags & CAIRN_PAIR_TOUCHING) {
        change->flags |= gap > CAIRN_END_TOUCH_GAP ? CAIRN_CHANGE_END_TOUCH : 0;
    } else if (gap <= CAIRN_SLOP) {
        cairn_array_push(&output->may_touch, index);
    }
}

static uint16_t update_sensor_pair(const cairn_physics *physics, cairn_sorted_entry *entry,
                                   cairn_narrowphase_output *output)
{
    const cairn_pair *pair = &physics->pairs.all.items[entry->index];
    if (cairn_is_mesh(physics, pair->bodies[0]) && cairn_is_mesh(physics, pair->bodies[1])) {
        return 0;
    }
    const bool inside = cairn_sensor_overlaps(physics, pair, &entry->value);
    if (!inside) {
        cairn_array_push(&output->may_touch, entry->index);
    }
    if (inside == ((pair->flags & CAIRN_PAIR_TOUCHING) != 0)) {
        return 0;
    }
    return inside ? CAIRN_CHANGE_BEGIN_TOUCH : CAIRN_CHANGE_END_TOUCH;
}

static uint32_t body_flags_of(const cairn_physics *physics, uint64_t key)
{
    return physics->nodes.items[cairn_pair_key_high(key)].flags |
           physics->nodes.items[cairn_pair_key_low(key)].flags;
}

static bool is_left_to_mover(const cairn_physics *physics, const cairn_pair *pair)
{
    const uint32_t in_touch = CAIRN_PAIR_TOUCHING | CAIRN_PAIR_LINKED;
    return physics->characters.count > 0 && (pair->flags & in_touch) == in_touch &&
           (cairn_character_walks_alone(physics, pair->bodies[1], pair->bodies[0]) ||
            cairn_character_walks_alone(physics, pair->bodies[0], pair->bodies[1]));
}

static void update_pair(const cairn_physics *physics, uint32_t place,
                        cairn_narrowphase_output *output)
{
    cairn_sorted_entry *entry = &physics->pairs.active.items[place];
    const uint32_t nodes = body_flags_of(physics, entry->key);
    const uint32_t flags = physics->pairs.all.items[entry->index].flags;
    cairn_pair_change change = {place, nodes & CAIRN_BODY_IS_AWAKE ? 0 : CAIRN_CHANGE_DEACTIVATE};
    if (flags & (CAIRN_PAIR_DEAD | CAIRN_PAIR_JOINTED)) {
        change.flags |= flags & CAIRN_PAIR_DEAD ? CAIRN_CHANGE_DESTROY : 0;
    } else if (flags & CAIRN_PAIR_SENSOR) {
        change.flags |= update_sensor_pair(physics, entry, output);
    } else if ((nodes & CAIRN_BODY_IS_DYNAMIC) &&
               !is_left_to_mover(physics, &physics->pairs.all.items[entry->index])) {
        update_solid_pair(physics, entry->index, &change, output);
    } else if (cairn_reports_kinematic_contacts(physics, cairn_pair_key_high(entry->key),
                                                cairn_pair_key_low(entry->key))) {
        update_kinematic_pair(physics, entry->index, &change, output);
    }
    if (change.flags != 0) {
        cairn_array_push(&output->changes, change);
    }
}

static bool have_parted(const cairn_physics *physics, uint64_t key)
{
    const cairn_proxy *high = &physics->broadphase.proxies.items[cairn_pair_key_high(key)];
    const cairn_proxy *low = &physics->broadphase.proxies.items[cairn_pair_key_low(key)];
    return !aabb_overlaps(high->box, low->box) || !cairn_proxies_match(high, low);
}

/* An entry that needs an update. */
typedef struct near_pair {
    uint32_t place;
    bool moves; /* so its contacts will probably be made anew */
} near_pair;

/* Conservative advancement of the cached distance: subtracts a bound on the bodies' last motion.
 * Returns a bound on their next. */
static float advance_distance(const cairn_physics *physics, cairn_sorted_entry *entry)
{
    const cairn_body_motion *high = &physics->motions.items[cairn_pair_key_high(entry->key)];
    const cairn_body_motion *low = &physics->motions.items[cairn_pair_key_low(entry->key)];
    entry->value -= cairn_min(cairn_relative_motion_bound(high->last, low->last), entry->value);
    return cairn_relative_motion_bound(high->next, low->next);
}

/* Picks the entries that may come within the margin, which most do not. It reads no pair, and has
 * few branches. */
static uint32_t select_near_pairs(const cairn_physics *physics, uint32_t begin, uint32_t end,
                                  near_pair *picked, cairn_narrowphase_output *output)
{
    uint32_t count = 0;
    for (uint32_t place = begin; place < end; place++) {
        cairn_sorted_entry *entry = &physics->pairs.active.items[place];
        const uint32_t nodes = body_flags_of(physics, entry->key);
        if ((nodes & CAIRN_BODY_IS_REFITTED) && have_parted(physics, entry->key)) {
            cairn_array_push(&output->changes, (cairn_pair_change){place, CAIRN_CHANGE_DESTROY});
            continue;
        }
        const float reach = advance_distance(physics, entry);
        picked[count] = (near_pair){place, reach > CAIRN_SLOP};
        count +=
            !((entry->value - reach > CAIRN_CONTACT_MARGIN) & ((nodes & CAIRN_BODY_IS_AWAKE) != 0));
    }
    return count;
}

/* Any contact will do for a pair that has none. */
static const cairn_contact *first_contact_at(const cairn_pairs *pairs, uint32_t place)
{
    const uint32_t index = pairs->all.items[pairs->active.items[place].index].first_contact;
    return &pairs->contacts.items[index == CAIRN_NO_INDEX ? 0 : index];
}

/* Prefetches what contact generation reads of a pair's bodies. */
CAIRN_INLINE void prefetch_bodies(const cairn_physics *physics, uint64_t key)
{
    const size_t size = offsetof(cairn_body, properties.linear_damping);
    cairn_prefetch(&physics->bodies.items[cairn_pair_key_high(key)], size);
    cairn_prefetch(&physics->bodies.items[cairn_pair_key_low(key)], size);
}

/* A pipeline of three stages: fetch a pair, fetch what it points to, and update it. */
void cairn_pairs_update(const cairn_physics *physics, uint32_t begin, uint32_t end,
                        cairn_narrowphase_output *output)
{
    const cairn_pairs *pairs = &physics->pairs;
    near_pair picked[CAIRN_PAIR_CHUNK] = {0};
    const uint32_t count = select_near_pairs(physics, begin, end, picked, output);
    for (uint32_t i = 0; i < count + 2 * LOOKAHEAD; i++) {
        if (i < count) {
            cairn_prefetch(&pairs->all.items[pairs->active.items[picked[i].place].index],
                           sizeof(cairn_pair));
        }
        if (i >= LOOKAHEAD && i - LOOKAHEAD < count) {
            const near_pair next = picked[i - LOOKAHEAD];
            if (pairs->contacts.count > 0) {
                cairn_prefetch(first_contact_at(pairs, next.place), sizeof(cairn_contact));
            }
            if (next.moves) {
                prefetch_bodies(physics, pairs->active.items[next.place].key);
            }
        }
        if (i >= 2 * LOOKAHEAD) {
            update_pair(physics, picked[i - 2 * LOOKAHEAD].place, output);
        }
    }
}
