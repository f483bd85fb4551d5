#include "server/physics/dynamics/narrowphase.h"

#include "server/physics/dynamics/review.h"
#include "server/physics/support/scratch.h"

enum {
    PAIR_GRAIN = 256,
    PAIR_LOOKAHEAD = 16, /* entries: far enough to hide a cache miss */
};

/* What one thread's reviews left to be done. Most pairs leave nothing. */
typedef struct reviewer {
    cairn_spill spill;
    char apart[64]; /* from the next thread's cache line */
} reviewer;

struct cairn_narrowphase {
    cairn_scratch verdicts; /* of the entries from `first` on */
    uint32_t first;
    cairn_index_array may_touch;
    cairn_index_array resting; /* entries to drop, unless the step wakes one of their bodies */
    uint32_t threads;
    reviewer reviewers[];
};

cairn_narrowphase *cairn_narrowphase_create(uint32_t threads)
{
    cairn_narrowphase *narrowphase =
        cairn_allocate(1, sizeof *narrowphase + threads * sizeof(reviewer));
    narrowphase->threads = threads;
    return narrowphase;
}

void cairn_narrowphase_destroy(cairn_narrowphase *narrowphase)
{
    for (uint32_t i = 0; i < narrowphase->threads; i++) {
        cairn_array_free(&narrowphase->reviewers[i].spill);
    }
    free(narrowphase->verdicts.memory);
    cairn_array_free(&narrowphase->may_touch);
    cairn_array_free(&narrowphase->resting);
    free(narrowphase);
}

static void prefetch_ahead(const cairn_pairs *pairs, const cairn_roster_entry *entry)
{
    __builtin_prefetch(&pairs->all.items[entry[PAIR_LOOKAHEAD].index]);
    const cairn_roster_entry *nearer = &entry[PAIR_LOOKAHEAD / 2];
    const uint32_t contact = pairs->all.items[nearer->index].first_contact;
    const char *bytes =
        (const char *)(pairs->contacts.items + (contact == CAIRN_NO_INDEX ? 0 : contact));
    __builtin_prefetch(bytes);
    __builtin_prefetch(bytes + 64);
    __builtin_prefetch(bytes + 128);
}

static void review_pairs(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const cairn_physics *physics = context;
    cairn_narrowphase *narrowphase = physics->narrowphase;
    cairn_roster_entry *entries = physics->pairs.roster.items + narrowphase->first;
    cairn_verdict *verdicts = narrowphase->verdicts.memory;
    for (uint32_t i = begin; i < end; i++) {
        if (i + PAIR_LOOKAHEAD < end && physics->pairs.contacts.count > 0) {
            prefetch_ahead(&physics->pairs, &entries[i]);
        }
        cairn_pair_review(physics, &entries[i], &narrowphase->reviewers[worker].spill,
                          &verdicts[i]);
        verdicts[i].reviewer = (uint8_t)worker;
    }
}

static void mark_roles(cairn_physics *physics, const cairn_touch *touch, uint32_t roles)
{
    const uint32_t pressed = roles & CAIRN_CONTACT_PRESSES ? CAIRN_SEAT_PRESSED : 0;
    physics->seats.items[touch->a].flags |=
        pressed | (roles & CAIRN_CONTACT_BEARS_A ? CAIRN_SEAT_BORNE : 0);
    physics->seats.items[touch->b].flags |=
        pressed | (roles & CAIRN_CONTACT_BEARS_B ? CAIRN_SEAT_BORNE : 0);
}

static void list_touches(cairn_physics *physics, const cairn_pair *pair, uint32_t roles)
{
    const cairn_contact *contacts = physics->pairs.contacts.items;
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = contacts[index].next) {
        const cairn_touch touch = cairn_touch_of(pair, &contacts[index], index);
        cairn_array_push(&physics->touches, touch);
        mark_roles(physics, &touch, roles);
    }
}

static void change_links(cairn_physics *physics, cairn_pair *pair, uint32_t flags)
{
    if (flags & CAIRN_VERDICT_LINK) {
        pair->flags |= CAIRN_PAIR_LINKED;
        cairn_islands_link(physics, pair->bodies[0], pair->bodies[1]);
    }
    if (flags & CAIRN_VERDICT_UNLINK) {
        pair->flags &= ~(uint32_t)CAIRN_PAIR_LINKED;
        cairn_islands_unlink(physics, pair->bodies[0], pair->bodies[1]);
    }
    for (uint32_t side = 0; side < 2 && (flags & (CAIRN_VERDICT_WAKE | CAIRN_VERDICT_DRIVEN));
         side++) {
        cairn_islands_wake(physics, pair->bodies[side]);
        physics->seats.items[pair->bodies[side]].flags |= CAIRN_SEAT_DRIVEN;
    }
}

static void destroy_pair(cairn_physics *physics, cairn_roster_entry *entry)
{
    if (!(physics->pairs.all.items[entry->index].flags & CAIRN_PAIR_DEAD)) {
        cairn_pair_destroy(physics, entry->index);
    }
    cairn_pair_unlist(physics, entry->index);
    entry->key = CAIRN_ROSTER_DROPPED;
}

static void carry_out(cairn_physics *physics, uint32_t place, const cairn_verdict *verdict)
{
    cairn_narrowphase *narrowphase = physics->narrowphase;
    const uint32_t index = physics->pairs.roster.items[place].index;
    cairn_pair *pair = &physics->pairs.all.items[index];
    if (verdict->flags & CAIRN_VERDICT_DESTROY) {
        destroy_pair(physics, &physics->pairs.roster.items[place]);
        return;
    }
    if (verdict->flags & CAIRN_VERDICT_REPLACE) {
        const cairn_spill *spill = &narrowphase->reviewers[verdict->reviewer].spill;
        cairn_pair_set_contacts(&physics->pairs, pair,
                                verdict->spill_count > 0 ? spill->items + verdict->spill_first
                                                         : NULL,
                                verdict->spill_count);
    }
    if (verdict->flags & CAIRN_VERDICT_END_TOUCH) {
        cairn_pair_end_touch(physics, pair);
    }
    if (verdict->flags & CAIRN_VERDICT_BEGIN_TOUCH) {
        cairn_pair_begin_touch(physics, pair);
    }
    if (verdict->flags & CAIRN_VERDICT_MAY_TOUCH) {
        cairn_array_push(&narrowphase->may_touch, index);
    }
    change_links(physics, pair, verdict->flags);
    if (verdict->flags & CAIRN_VERDICT_UNLIST) {
        cairn_array_push(&narrowphase->resting, place);
    } else if (pair->flags & CAIRN_PAIR_LINKED) {
        list_touches(physics, pair, verdict->roles);
    }
}

static void carry_out_all(cairn_physics *physics, uint32_t count)
{
    cairn_narrowphase *narrowphase = physics->narrowphase;
    const cairn_verdict *verdicts = narrowphase->verdicts.memory;
    for (uint32_t i = 0; i < count; i++) {
        const cairn_verdict *verdict = &verdicts[i];
        if (verdict->flags & ~CAIRN_VERDICT_MAY_TOUCH) {
            carry_out(physics, narrowphase->first + i, verdict);
        } else if (verdict->touch.point_count > 0) {
            cairn_array_push(&physics->touches, verdict->touch);
            if (verdict->roles != 0) {
                mark_roles(physics, &verdict->touch, verdict->roles);
            }
            if (verdict->flags != 0) {
                cairn_array_push(&narrowphase->may_touch,
                                 physics->pairs.roster.items[narrowphase->first + i].index);
            }
        }
    }
    for (uint32_t i = 0; i < narrowphase->threads; i++) {
        narrowphase->reviewers[i].spill.count = 0;
    }
}

/* Only now is it known which of the pairs that were found at rest have been woken since. */
static void drop_resting_pairs(cairn_physics *physics)
{
    cairn_index_array *resting = &physics->narrowphase->resting;
    const cairn_seat *seats = physics->seats.items;
    for (uint32_t i = 0; i < resting->count; i++) {
        cairn_roster_entry *entry = &physics->pairs.roster.items[resting->items[i]];
        const cairn_pair *pair = &physics->pairs.all.items[entry->index];
        if (!((seats[pair->bodies[0]].flags | seats[pair->bodies[1]].flags) & CAIRN_SEAT_AWAKE)) {
            cairn_pair_unlist(physics, entry->index);
            entry->key = CAIRN_ROSTER_DROPPED;
        } else if (pair->flags & CAIRN_PAIR_LINKED) {
            list_touches(physics, pair, 0);
        }
    }
    resting->count = 0;
}

void cairn_narrowphase_update(cairn_physics *physics)
{
    cairn_narrowphase *narrowphase = physics->narrowphase;
    cairn_roster *roster = &physics->pairs.roster;
    const uint32_t spare_before = physics->pairs.spare.count;
    physics->touches.count = 0;
    narrowphase->may_touch.count = 0;
    cairn_roster_settle(roster);
    /* An island that wakes lists its pairs, so go on until there are no more. */
    for (narrowphase->first = 0; narrowphase->first < roster->count;) {
        const uint32_t count = roster->count - narrowphase->first;
        cairn_scratch_take(&narrowphase->verdicts, count, sizeof(cairn_verdict));
        cairn_workers_run(physics->workers, review_pairs, physics, count, PAIR_GRAIN);
        carry_out_all(physics, count);
        narrowphase->first += count;
        cairn_roster_sort_from(roster, narrowphase->first);
    }
    if (narrowphase->resting.count > 0 || physics->pairs.spare.count != spare_before) {
        drop_resting_pairs(physics);
        cairn_roster_compact(roster);
    }
}

static bool have_met(const cairn_pairs *pairs, const cairn_pair *pair)
{
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = pairs->contacts.items[index].next) {
        const cairn_contact *contact = &pairs->contacts.items[index];
        if (contact->impulse > 0 || (cairn_contact_gap(contact) <= 0 && !contact->swept)) {
            return true;
        }
    }
    return false;
}

void cairn_narrowphase_begin_touches(cairn_physics *physics)
{
    const cairn_index_array *may_touch = &physics->narrowphase->may_touch;
    for (uint32_t i = 0; i < may_touch->count; i++) {
        cairn_pair *pair = &physics->pairs.all.items[may_touch->items[i]];
        if (have_met(&physics->pairs, pair)) {
            cairn_pair_begin_touch(physics, pair);
        }
    }
}
