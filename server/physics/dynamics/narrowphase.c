#include "server/physics/dynamics/narrowphase.h"

#include "server/physics/dynamics/review.h"

#include <string.h>

enum {
    RUN_GRAIN = 2,
    MOST_NEW_RUNS = 128, /* at once, which bounds the memory of their contacts */
    MEETING_GRAIN = 256
};

/* Where one list of a run's findings lies among its thread's. */
typedef struct slice {
    uint32_t begin, end;
} slice;

/* A run of the roster. Runs are read back in order, so it does not matter which thread had which.
 */
typedef struct run {
    const cairn_findings *findings;
    slice touches, verdicts, may_touch;
} run;

struct cairn_narrowphase {
    CAIRN_ARRAY(run) runs; /* of the entries from `first` on */
    uint32_t first;
    CAIRN_ARRAY(cairn_verdict) verdicts;
    cairn_index_array may_touch;
    cairn_index_array resting; /* entries to drop, unless the step wakes one of their bodies */
    uint32_t threads;
    cairn_findings findings[];
};

cairn_narrowphase *cairn_narrowphase_create(uint32_t threads)
{
    cairn_narrowphase *narrowphase =
        cairn_allocate(1, sizeof *narrowphase + threads * sizeof(cairn_findings));
    narrowphase->threads = threads;
    return narrowphase;
}

void cairn_narrowphase_destroy(cairn_narrowphase *narrowphase)
{
    for (uint32_t i = 0; i < narrowphase->threads; i++) {
        cairn_array_free(&narrowphase->findings[i].touches);
        cairn_array_free(&narrowphase->findings[i].verdicts);
        cairn_array_free(&narrowphase->findings[i].spill);
        cairn_array_free(&narrowphase->findings[i].may_touch);
    }
    cairn_array_free(&narrowphase->runs);
    cairn_array_free(&narrowphase->verdicts);
    cairn_array_free(&narrowphase->may_touch);
    cairn_array_free(&narrowphase->resting);
    free(narrowphase);
}

static void review_runs(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const cairn_physics *physics = context;
    cairn_narrowphase *narrowphase = physics->narrowphase;
    cairn_findings *findings = &narrowphase->findings[worker];
    for (uint32_t i = begin; i < end; i++) {
        const uint32_t first = narrowphase->first + i * CAIRN_REVIEW_RUN;
        const uint32_t left = physics->pairs.roster.count - first;
        run done = {findings,
                    {findings->touches.count},
                    {findings->verdicts.count},
                    {findings->may_touch.count}};
        cairn_pairs_review(physics, first,
                           first + (left < CAIRN_REVIEW_RUN ? left : CAIRN_REVIEW_RUN), findings);
        done.touches.end = findings->touches.count;
        done.verdicts.end = findings->verdicts.count;
        done.may_touch.end = findings->may_touch.count;
        narrowphase->runs.items[i] = done;
    }
}

static void collect(cairn_physics *physics, const run *done)
{
    cairn_touches *touches = &physics->touches;
    const uint32_t count = done->touches.end - done->touches.begin;
    if (count > 0) {
        cairn_array_reserve(touches, (size_t)touches->count + count);
        memcpy(touches->items + touches->count, done->findings->touches.items + done->touches.begin,
               count * sizeof(cairn_touch));
        touches->count += count;
    }
    for (uint32_t i = done->may_touch.begin; i < done->may_touch.end; i++) {
        cairn_array_push(&physics->narrowphase->may_touch, done->findings->may_touch.items[i]);
    }
    for (uint32_t i = done->verdicts.begin; i < done->verdicts.end; i++) {
        const cairn_verdict verdict = done->findings->verdicts.items[i];
        if (verdict.flags & CAIRN_VERDICT_REPLACE) {
            cairn_pairs *pairs = &physics->pairs;
            cairn_pair_set_contacts(
                pairs, &pairs->all.items[pairs->roster.items[verdict.place].index],
                verdict.spill_count > 0 ? done->findings->spill.items + verdict.spill_first : NULL,
                verdict.spill_count);
        }
        cairn_array_push(&physics->narrowphase->verdicts, verdict);
    }
}

/* Reviews the entries from `first` on, `most_runs` at a time, and leaves the verdicts in order. */
static void review_rest(cairn_physics *physics, uint32_t most_runs)
{
    cairn_narrowphase *narrowphase = physics->narrowphase;
    const uint32_t end = physics->pairs.roster.count;
    narrowphase->verdicts.count = 0;
    for (; narrowphase->first < end; narrowphase->first += most_runs * CAIRN_REVIEW_RUN) {
        const uint32_t wanted =
            (end - narrowphase->first + CAIRN_REVIEW_RUN - 1) / CAIRN_REVIEW_RUN;
        const uint32_t runs = wanted < most_runs ? wanted : most_runs;
        cairn_array_resize(&narrowphase->runs, runs);
        cairn_workers_run(physics->workers, review_runs, physics, runs, RUN_GRAIN);
        for (uint32_t i = 0; i < runs; i++) {
            collect(physics, &narrowphase->runs.items[i]);
        }
        for (uint32_t i = 0; i < narrowphase->threads; i++) {
            cairn_findings *findings = &narrowphase->findings[i];
            findings->touches.count = findings->verdicts.count = 0;
            findings->spill.count = findings->may_touch.count = 0;
        }
    }
    narrowphase->first = end;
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
    if (flags & CAIRN_VERDICT_WAKE) {
        cairn_islands_wake(physics, pair->bodies[0]);
        cairn_islands_wake(physics, pair->bodies[1]);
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

static void carry_out(cairn_physics *physics, cairn_verdict verdict)
{
    cairn_roster_entry *entry = &physics->pairs.roster.items[verdict.place];
    cairn_pair *pair = &physics->pairs.all.items[entry->index];
    if (verdict.flags & CAIRN_VERDICT_DESTROY) {
        destroy_pair(physics, entry);
        return;
    }
    if (verdict.flags & CAIRN_VERDICT_END_TOUCH) {
        cairn_pair_end_touch(physics, pair);
    }
    if (verdict.flags & CAIRN_VERDICT_BEGIN_TOUCH) {
        cairn_pair_begin_touch(physics, pair);
    }
    change_links(physics, pair, verdict.flags);
    if (verdict.flags & CAIRN_VERDICT_UNLIST) {
        cairn_array_push(&physics->narrowphase->resting, verdict.place);
    } else if (pair->flags & CAIRN_PAIR_LINKED) {
        cairn_pair_list_touches(physics, pair, &physics->touches);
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
            cairn_pair_list_touches(physics, pair, &physics->touches);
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
    const bool many_new = roster->count - roster->sorted > MOST_NEW_RUNS * CAIRN_REVIEW_RUN;
    cairn_roster_settle(roster);
    /* An island that wakes lists its pairs, so go on until there are no more. */
    for (narrowphase->first = 0; narrowphase->first < roster->count;) {
        review_rest(physics, many_new ? MOST_NEW_RUNS : roster->count / CAIRN_REVIEW_RUN + 1);
        for (uint32_t i = 0; i < narrowphase->verdicts.count; i++) {
            carry_out(physics, narrowphase->verdicts.items[i]);
        }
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

static void strike_unmet(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const cairn_physics *physics = context;
    uint32_t *indices = physics->narrowphase->may_touch.items;
    for (uint32_t i = begin; i < end; i++) {
        const cairn_pair *pair = &physics->pairs.all.items[indices[i]];
        const bool joined =
            (pair->flags & CAIRN_PAIR_BRITTLE) &&
            cairn_joint_bond(physics, pair->bodies[0], pair->bodies[1]) != CAIRN_BOND_NONE;
        if (joined || !have_met(&physics->pairs, pair)) {
            indices[i] = CAIRN_NO_INDEX;
        }
    }
}

void cairn_narrowphase_begin_touches(cairn_physics *physics)
{
    const cairn_index_array *may_touch = &physics->narrowphase->may_touch;
    cairn_workers_run(physics->workers, strike_unmet, physics, may_touch->count, MEETING_GRAIN);
    for (uint32_t i = 0; i < may_touch->count; i++) {
        if (may_touch->items[i] != CAIRN_NO_INDEX) {
            cairn_pair_begin_touch(physics, &physics->pairs.all.items[may_touch->items[i]]);
        }
    }
}
