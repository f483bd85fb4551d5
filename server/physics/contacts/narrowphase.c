#include "server/physics/contacts/narrowphase.h"

#include "server/physics/contacts/pair_update.h"
#include "server/physics/contacts/sensor.h"
#include "server/physics/islands/awake_set.h"

#include <string.h>

enum {
    CHUNK_GRAIN = 2,
    MAX_NEW_CHUNKS = 128, /* at once, which bounds the memory of their contacts */
    TOUCH_GRAIN = 256
};

/* The part of a thread's output list that one chunk wrote. */
typedef struct slice {
    uint32_t begin, end;
} slice;

/* A chunk of the active pairs. Chunks are read back in order, whichever thread had each. */
typedef struct chunk {
    const cairn_narrowphase_output *output;
    slice active_contacts, changes, may_touch;
} chunk;

struct cairn_narrowphase {
    CAIRN_ARRAY(chunk) chunks; /* of the entries from `first` on */
    uint32_t first;
    CAIRN_ARRAY(cairn_pair_change) changes;
    cairn_index_array may_touch;
    cairn_index_array resting; /* entries to drop, unless the step wakes one of their bodies */
    uint32_t threads;
    cairn_narrowphase_output output[];
};

cairn_narrowphase *cairn_narrowphase_create(uint32_t threads)
{
    cairn_narrowphase *narrowphase =
        cairn_allocate(1, sizeof *narrowphase + threads * sizeof(cairn_narrowphase_output));
    narrowphase->threads = threads;
    return narrowphase;
}

void cairn_narrowphase_destroy(cairn_narrowphase *narrowphase)
{
    for (uint32_t i = 0; i < narrowphase->threads; i++) {
        cairn_array_free(&narrowphase->output[i].active_contacts);
        cairn_array_free(&narrowphase->output[i].changes);
        cairn_array_free(&narrowphase->output[i].new_contacts);
        cairn_array_free(&narrowphase->output[i].may_touch);
    }
    cairn_array_free(&narrowphase->chunks);
    cairn_array_free(&narrowphase->changes);
    cairn_array_free(&narrowphase->may_touch);
    cairn_array_free(&narrowphase->resting);
    free(narrowphase);
}

static void update_chunks(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    const cairn_physics *physics = context;
    cairn_narrowphase *narrowphase = physics->narrowphase;
    cairn_narrowphase_output *output = &narrowphase->output[worker];
    for (uint32_t i = begin; i < end; i++) {
        const uint32_t first = narrowphase->first + i * CAIRN_PAIR_CHUNK;
        const uint32_t left = physics->pairs.active.count - first;
        chunk done = {output,
                      {output->active_contacts.count},
                      {output->changes.count},
                      {output->may_touch.count}};
        cairn_pairs_update(physics, first,
                           first + (left < CAIRN_PAIR_CHUNK ? left : CAIRN_PAIR_CHUNK), output);
        done.active_contacts.end = output->active_contacts.count;
        done.changes.end = output->changes.count;
        done.may_touch.end = output->may_touch.count;
        narrowphase->chunks.items[i] = done;
    }
}

static void collect(cairn_physics *physics, const chunk *done)
{
    cairn_active_contacts *active_contacts = &physics->active_contacts;
    const uint32_t count = done->active_contacts.end - done->active_contacts.begin;
    if (count > 0) {
        cairn_array_reserve(active_contacts, (size_t)active_contacts->count + count);
        memcpy(active_contacts->items + active_contacts->count,
               done->output->active_contacts.items + done->active_contacts.begin,
               count * sizeof(cairn_active_contact));
        active_contacts->count += count;
    }
    for (uint32_t i = done->may_touch.begin; i < done->may_touch.end; i++) {
        cairn_array_push(&physics->narrowphase->may_touch, done->output->may_touch.items[i]);
    }
    for (uint32_t i = done->changes.begin; i < done->changes.end; i++) {
        const cairn_pair_change change = done->output->changes.items[i];
        if (change.flags & CAIRN_CHANGE_REPLACE) {
            cairn_pairs *pairs = &physics->pairs;
            cairn_pair_set_contacts(
                pairs, &pairs->all.items[pairs->active.items[change.place].index],
                change.contact_count > 0 ? done->output->new_contacts.items + change.first_contact
                                         : NULL,
                change.contact_count);
        }
        cairn_array_push(&physics->narrowphase->changes, change);
    }
}

/* Updates the pairs from `first` on, `max_chunks` at a time, and collects the changes in order. */
static void update_remaining(cairn_physics *physics, uint32_t max_chunks)
{
    cairn_narrowphase *narrowphase = physics->narrowphase;
    const uint32_t end = physics->pairs.active.count;
    narrowphase->changes.count = 0;
    for (; narrowphase->first < end; narrowphase->first += max_chunks * CAIRN_PAIR_CHUNK) {
        const uint32_t wanted =
            (end - narrowphase->first + CAIRN_PAIR_CHUNK - 1) / CAIRN_PAIR_CHUNK;
        const uint32_t chunks = wanted < max_chunks ? wanted : max_chunks;
        cairn_array_resize(&narrowphase->chunks, chunks);
        cairn_workers_run(physics->workers, update_chunks, physics, chunks, CHUNK_GRAIN);
        for (uint32_t i = 0; i < chunks; i++) {
            collect(physics, &narrowphase->chunks.items[i]);
        }
        for (uint32_t i = 0; i < narrowphase->threads; i++) {
            cairn_narrowphase_output *output = &narrowphase->output[i];
            output->active_contacts.count = output->changes.count = 0;
            output->new_contacts.count = output->may_touch.count = 0;
        }
    }
    narrowphase->first = end;
}

static void change_links(cairn_physics *physics, cairn_pair *pair, uint32_t flags)
{
    if (flags & CAIRN_CHANGE_LINK) {
        pair->flags |= CAIRN_PAIR_LINKED;
        cairn_islands_link(physics, pair->bodies[0], pair->bodies[1]);
    }
    if (flags & CAIRN_CHANGE_UNLINK) {
        pair->flags &= ~(uint32_t)CAIRN_PAIR_LINKED;
        cairn_islands_unlink(physics, pair->bodies[0], pair->bodies[1]);
    }
    if (flags & CAIRN_CHANGE_WAKE) {
        cairn_islands_wake(physics, pair->bodies[0]);
        cairn_islands_wake(physics, pair->bodies[1]);
    }
}

static void destroy_pair(cairn_physics *physics, cairn_sorted_entry *entry)
{
    if (!(physics->pairs.all.items[entry->index].flags & CAIRN_PAIR_DEAD)) {
        cairn_pair_destroy(physics, entry->index);
    }
    cairn_pair_deactivate(physics, entry->index);
    entry->key = CAIRN_DROPPED_KEY;
}

static void apply_change(cairn_physics *physics, cairn_pair_change change)
{
    cairn_sorted_entry *entry = &physics->pairs.active.items[change.place];
    cairn_pair *pair = &physics->pairs.all.items[entry->index];
    if (change.flags & CAIRN_CHANGE_DESTROY) {
        destroy_pair(physics, entry);
        return;
    }
    if (change.flags & CAIRN_CHANGE_END_TOUCH) {
        cairn_pair_end_touch(physics, pair);
    }
    if (change.flags & CAIRN_CHANGE_BEGIN_TOUCH) {
        cairn_pair_begin_touch(physics, pair);
    }
    change_links(physics, pair, change.flags);
    if (change.flags & CAIRN_CHANGE_DEACTIVATE) {
        cairn_array_push(&physics->narrowphase->resting, change.place);
    } else if (pair->flags & CAIRN_PAIR_LINKED) {
        cairn_pair_list_active_contacts(physics, pair, &physics->active_contacts);
    }
}

/* Only now is it known which of the pairs that were found at rest have been woken since. */
static void drop_resting_pairs(cairn_physics *physics)
{
    cairn_index_array *resting = &physics->narrowphase->resting;
    const cairn_body_node *nodes = physics->nodes.items;
    for (uint32_t i = 0; i < resting->count; i++) {
        cairn_sorted_entry *entry = &physics->pairs.active.items[resting->items[i]];
        const cairn_pair *pair = &physics->pairs.all.items[entry->index];
        if (!((nodes[pair->bodies[0]].flags | nodes[pair->bodies[1]].flags) &
              CAIRN_BODY_IS_AWAKE)) {
            cairn_pair_deactivate(physics, entry->index);
            entry->key = CAIRN_DROPPED_KEY;
        } else if (pair->flags & CAIRN_PAIR_LINKED) {
            cairn_pair_list_active_contacts(physics, pair, &physics->active_contacts);
        }
    }
    resting->count = 0;
}

void cairn_narrowphase_update(cairn_physics *physics)
{
    cairn_narrowphase *narrowphase = physics->narrowphase;
    cairn_sorted_list *active = &physics->pairs.active;
    const uint32_t free_before = physics->pairs.free_list.count;
    physics->active_contacts.count = 0;
    narrowphase->may_touch.count = 0;
    const bool many_new = active->count - active->sorted > MAX_NEW_CHUNKS * CAIRN_PAIR_CHUNK;
    cairn_sorted_list_sort(active);
    /* An island that wakes activates its pairs, so go on until there are no more. */
    for (narrowphase->first = 0; narrowphase->first < active->count;) {
        update_remaining(physics, many_new ? MAX_NEW_CHUNKS : active->count / CAIRN_PAIR_CHUNK + 1);
        for (uint32_t i = 0; i < narrowphase->changes.count; i++) {
            apply_change(physics, narrowphase->changes.items[i]);
        }
        cairn_sorted_list_sort_from(active, narrowphase->first);
    }
    if (narrowphase->resting.count > 0 || physics->pairs.free_list.count != free_before) {
        drop_resting_pairs(physics);
        cairn_sorted_list_compact(active);
    }
}

static bool have_met(const cairn_physics *physics, const cairn_pair *pair)
{
    if (!cairn_is_dynamic(physics, pair->bodies[0]) &&
        !cairn_is_dynamic(physics, pair->bodies[1])) {
        return true; /* the solver cannot have changed their paths */
    }
    const cairn_pairs *pairs = &physics->pairs;
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = pairs->contacts.items[index].next) {
        const cairn_contact *contact = &pairs->contacts.items[index];
        if (contact->impulse > 0 || (cairn_contact_gap(contact) <= 0 && !contact->swept)) {
            return true;
        }
    }
    return false;
}

static void drop_untouched(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const cairn_physics *physics = context;
    uint32_t *indices = physics->narrowphase->may_touch.items;
    for (uint32_t i = begin; i < end; i++) {
        const cairn_pair *pair = &physics->pairs.all.items[indices[i]];
        const bool joined =
            (pair->flags & CAIRN_PAIR_BREAKABLE) &&
            cairn_joints_between(physics, pair->bodies[0], pair->bodies[1]) != CAIRN_NOT_JOINTED;
        const bool met = pair->flags & CAIRN_PAIR_SENSOR ? cairn_sensor_was_crossed(physics, pair)
                                                         : have_met(physics, pair);
        if (joined || !met) {
            indices[i] = CAIRN_NO_INDEX;
        }
    }
}

void cairn_narrowphase_begin_touches(cairn_physics *physics)
{
    const cairn_index_array *may_touch = &physics->narrowphase->may_touch;
    cairn_workers_run(physics->workers, drop_untouched, physics, may_touch->count, TOUCH_GRAIN);
    for (uint32_t i = 0; i < may_touch->count; i++) {
        if (may_touch->items[i] != CAIRN_NO_INDEX) {
            cairn_pair_begin_touch(physics, &physics->pairs.all.items[may_touch->items[i]]);
        }
    }
}
