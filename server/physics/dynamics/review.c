#include "server/physics/dynamics/review.h"

#include "server/physics/dynamics/refresh.h"

/* Metres. Two bodies at rest that overlap by more were put there, and must wake to part. */
#define INTRUSION 0.01f

/* The extremes over a pair's contacts. */
typedef struct summary {
    uint32_t count;
    uint32_t roles;
    float gap;
    float closest; /* the gap that the expected motion could leave */
    bool can_rock; /* some contact is loaded at only a point or an edge */
    bool swept;
} summary;

static void summarise(summary *sum, const cairn_contact *contact, cairn_travel closing)
{
    const float gap = cairn_contact_gap(contact);
    const float approach = cairn_min(vec3_dot(closing.shift, contact->normal), 0);
    const uint32_t loaded = cairn_contact_loaded_points(contact);
    sum->count++;
    sum->roles |= (uint32_t)contact->roles;
    sum->gap = cairn_min(sum->gap, gap);
    sum->closest = cairn_min(sum->closest, gap + approach - closing.swing);
    sum->can_rock |= loaded == 1 || loaded == 2;
    sum->swept |= contact->swept;
}

static summary summarise_kept(const cairn_pairs *pairs, const cairn_pair *pair,
                              cairn_travel closing)
{
    summary sum = {.gap = INFINITY, .closest = INFINITY};
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = pairs->contacts.items[index].next) {
        summarise(&sum, &pairs->contacts.items[index], closing);
    }
    return sum;
}

/* Keeping a manifold while its bodies have barely moved saves time, and steadies tall stacks: its
 * arms do not follow every sway. The idea is Box3D's "contact recycling". */
static bool can_keep(const cairn_physics *physics, const cairn_pair *pair, const summary *kept,
                     float reach)
{
    return kept->count > 0 && !kept->swept && pair->wear > reach &&
           pair->doubt < CAIRN_SLOP / 2 + cairn_max(kept->gap, 0) / 4 &&
           (!kept->can_rock || reach < CAIRN_REUSE_ROCKING_SPEED * physics->dt);
}

static void overwrite_contacts(const cairn_pairs *pairs, const cairn_pair *pair,
                               const cairn_fresh_contacts *fresh)
{
    uint32_t index = pair->first_contact;
    for (uint32_t i = 0; i < fresh->count; i++) {
        cairn_contact *contact = &pairs->contacts.items[index];
        index = contact->next;
        *contact = fresh->contacts[i];
        contact->next = index;
    }
}

static summary renew(const cairn_physics *physics, cairn_roster_entry *entry, uint32_t old_count,
                     cairn_travel closing, cairn_spill *spill, cairn_verdict *verdict)
{
    cairn_pair *pair = &physics->pairs.all.items[entry->index];
    cairn_fresh_contacts fresh;
    cairn_pair_refresh(physics, pair, &fresh);
    entry->value = fresh.count == 0 ? fresh.distance : 0;
    summary sum = {.gap = INFINITY, .closest = INFINITY};
    for (uint32_t i = 0; i < fresh.count; i++) {
        summarise(&sum, &fresh.contacts[i], closing);
    }
    if (fresh.count == old_count) {
        overwrite_contacts(&physics->pairs, pair, &fresh);
        return sum;
    }
    verdict->flags |= CAIRN_VERDICT_REPLACE;
    verdict->spill_first = spill->count;
    verdict->spill_count = (uint8_t)fresh.count;
    for (uint32_t i = 0; i < fresh.count; i++) {
        cairn_array_push(spill, fresh.contacts[i]);
    }
    return sum;
}

cairn_touch cairn_touch_of(const cairn_pair *pair, const cairn_contact *contact, uint32_t index)
{
    const float slop =
        cairn_min(contact->patch_radius * (CAIRN_SLOP_SHARE / CAIRN_PATCH_SHARE), CAIRN_SLOP);
    const bool idle = cairn_contact_loaded_points(contact) == 0 && contact->solved;
    return (cairn_touch){
        .a = pair->bodies[0],
        .b = pair->bodies[1],
        .contact = index,
        .leeway = idle ? cairn_contact_gap(contact) + slop - pair->doubt : -1,
        .strain = contact->strain,
        .load = cairn_loads_sum(contact->mean_loads),
        .point_count = contact->point_count,
        .bouncy = contact->restitution > 0,
    };
}

static uint32_t judge(const cairn_pair *pair, const summary *sum, uint32_t seat_a, uint32_t seat_b)
{
    const bool linked = sum->closest < CAIRN_CONTACT_MARGIN;
    const bool touching = (pair->flags & CAIRN_PAIR_TOUCHING) != 0;
    uint32_t flags = 0;
    if (linked != ((pair->flags & CAIRN_PAIR_LINKED) != 0)) {
        flags |= linked ? CAIRN_VERDICT_LINK : CAIRN_VERDICT_UNLINK;
    }
    if (touching && sum->gap > CAIRN_PARTING_GAP) {
        flags |= CAIRN_VERDICT_END_TOUCH;
    }
    if (!linked) {
        return flags;
    }
    const bool driven = (seat_a & CAIRN_SEAT_LASTING) == CAIRN_SEAT_AWAKE ||
                        (seat_b & CAIRN_SEAT_LASTING) == CAIRN_SEAT_AWAKE;
    const bool at_rest = !((seat_a | seat_b) & CAIRN_SEAT_AWAKE);
    return flags | (driven ? CAIRN_VERDICT_DRIVEN : 0) | (sum->count > 1 ? CAIRN_VERDICT_MANY : 0) |
           (!touching || (flags & CAIRN_VERDICT_END_TOUCH) ? CAIRN_VERDICT_MAY_TOUCH : 0) |
           (at_rest && sum->gap < -INTRUSION && (flags & CAIRN_VERDICT_LINK) ? CAIRN_VERDICT_WAKE
                                                                             : 0);
}

static void review_solid(const cairn_physics *physics, cairn_roster_entry *entry,
                         cairn_spill *spill, cairn_verdict *verdict)
{
    cairn_pair *pair = &physics->pairs.all.items[entry->index];
    const cairn_body_motion *a = &physics->motions.items[pair->bodies[0]];
    const cairn_body_motion *b = &physics->motions.items[pair->bodies[1]];
    const cairn_travel closing = {vec3_sub(b->next.shift, a->next.shift),
                                  a->next.swing + b->next.swing};
    summary sum = summarise_kept(&physics->pairs, pair, closing);
    if (sum.count > 0) {
        const float moved = cairn_travel_between(a->last, b->last);
        pair->wear -= moved;
        pair->doubt += physics->pairs.contacts.items[pair->first_contact].current ? 0 : moved;
    }
    if (!can_keep(physics, pair, &sum, vec3_length(closing.shift) + closing.swing)) {
        sum = renew(physics, entry, sum.count, closing, spill, verdict);
    }
    verdict->flags |= (uint16_t)judge(pair, &sum, physics->seats.items[pair->bodies[0]].flags,
                                      physics->seats.items[pair->bodies[1]].flags);
    verdict->roles = (uint8_t)sum.roles;
    if (sum.count > 0 && !(verdict->flags & CAIRN_VERDICT_REPLACE)) {
        cairn_contact *first = &physics->pairs.contacts.items[pair->first_contact];
        first->current = false;
        if (sum.closest < CAIRN_CONTACT_MARGIN) {
            verdict->touch = cairn_touch_of(pair, first, pair->first_contact);
        }
    }
}

static uint16_t review_sensing(const cairn_physics *physics, cairn_roster_entry *entry)
{
    cairn_pair *pair = &physics->pairs.all.items[entry->index];
    const bool inside = cairn_pair_senses(physics, pair, &entry->value);
    entry->value = inside ? 0 : entry->value;
    if (inside == ((pair->flags & CAIRN_PAIR_TOUCHING) != 0)) {
        return 0;
    }
    return inside ? CAIRN_VERDICT_BEGIN_TOUCH : CAIRN_VERDICT_END_TOUCH;
}

static bool have_parted(const cairn_physics *physics, uint64_t key)
{
    const cairn_proxy *high = &physics->broadphase.proxies.items[cairn_pair_key_high(key)];
    const cairn_proxy *low = &physics->broadphase.proxies.items[cairn_pair_key_low(key)];
    return !aabb_overlaps(high->box, low->box) || !cairn_proxies_match(high, low);
}

/* Whether the pair's bodies are still too far apart to need a look, as most are. */
static bool stays_clear(const cairn_physics *physics, cairn_roster_entry *entry)
{
    const uint32_t high = cairn_pair_key_high(entry->key);
    const uint32_t low = cairn_pair_key_low(entry->key);
    const cairn_body_motion *motions = physics->motions.items;
    entry->value -= cairn_travel_between(motions[high].last, motions[low].last);
    const float reach = cairn_travel_between(motions[high].next, motions[low].next);
    return entry->value - reach > CAIRN_CONTACT_MARGIN;
}

static bool is_mesh(const cairn_physics *physics, uint32_t body)
{
    return physics->bodies.items[body].measures->volume == 0;
}

void cairn_pair_review(const cairn_physics *physics, cairn_roster_entry *entry, cairn_spill *spill,
                       cairn_verdict *verdict)
{
    const uint32_t high = cairn_pair_key_high(entry->key);
    const uint32_t low = cairn_pair_key_low(entry->key);
    const uint32_t seats = physics->seats.items[high].flags | physics->seats.items[low].flags;
    const cairn_pair *pair = &physics->pairs.all.items[entry->index];
    verdict->touch.point_count = 0;
    verdict->flags = seats & CAIRN_SEAT_AWAKE ? 0 : CAIRN_VERDICT_UNLIST;
    verdict->roles = 0;
    if ((seats & CAIRN_SEAT_REFITTED) && have_parted(physics, entry->key)) {
        verdict->flags = CAIRN_VERDICT_DESTROY;
        return;
    }
    if (entry->value > 0 && stays_clear(physics, entry)) {
        return;
    }
    if (pair->flags & (CAIRN_PAIR_DEAD | CAIRN_PAIR_JOINTED)) {
        verdict->flags |= pair->flags & CAIRN_PAIR_DEAD ? CAIRN_VERDICT_DESTROY : 0;
    } else if (pair->flags & CAIRN_PAIR_SENSING) {
        verdict->flags |=
            is_mesh(physics, high) && is_mesh(physics, low) ? 0 : review_sensing(physics, entry);
    } else if (seats & CAIRN_SEAT_DYNAMIC) {
        review_solid(physics, entry, spill, verdict);
    }
}
