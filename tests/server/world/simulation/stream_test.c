#include "tests/server/world/rig.h"

#include "common/math/random.h"
#include "proto/stream/changes.h"

#include <string.h>

enum {
    MAX_ID = 1024
};

static void take(rig *test, cairn_changes *changes)
{
    cairn_changes_clear(changes);
    cairn_world_take_changes(test->world, changes);
}

static void expect_definition(const cairn_changes *changes, const char *path, const char *expected)
{
    cairn_document document;
    cairn_error error;
    cr_assert_eq(changes->added.count, 1);
    cr_assert(cairn_document_parse(cairn_changes_definition(changes, 0), CAIRN_DOCUMENT_ANY_SIZE,
                                   &document, &error));
    rig_expect_json(rig_at(&document.root, path), expected);
    cairn_document_free(&document);
}

Test(stream, lists_everything_once_and_then_nothing_for_sleepers)
{
    rig test = rig_open("{'bodies': [" COLUMN "]}");
    cairn_changes changes = {0};
    take(&test, &changes);
    cr_assert(changes.full && changes.added.count == 4 && changes.rows.count == 4);
    rig_step(&test, 90);
    take(&test, &changes);
    cr_assert(!changes.full && changes.tick == 90 && changes.rows.count == 3);
    cr_assert_eq(changes.rows.items[0].flags, CAIRN_ROW_ASLEEP);
    rig_step(&test, 5);
    take(&test, &changes);
    cr_assert_eq(changes.rows.count, 0);
    rig_do(&test, "{'op': 'reset'}");
    take(&test, &changes);
    cr_assert(changes.full && changes.epoch == 2 && changes.added.count == 4);
    cairn_changes_free(&changes);
    rig_close(&test);
}

Test(stream, flags_a_teleport_once_and_repeats_a_definition_that_viewers_would_see_change)
{
    rig test = rig_open("{'bodies': [{'name': 'a', 'type': 'static', 'data': [7], " CUBE "}]}");
    cairn_changes changes = {0};
    take(&test, &changes);
    expect_definition(&changes, "",
                      "{'id': 1, 'name': 'a', 'type': 'static', " CUBE ", 'data': [7]}");
    rig_do(&test, "{'op': 'teleport', 'body': 1, 'position': [1, 0, 0]}");
    rig_do(&test, "{'op': 'set', 'body': 1, 'friction': 0}");
    take(&test, &changes);
    cr_assert(changes.added.count == 0 && changes.rows.count == 1);
    cr_assert_eq(changes.rows.items[0].flags, CAIRN_ROW_TELEPORTED);
    rig_do(&test, "{'op': 'set', 'body': 1, 'color': '#ff0000'}");
    take(&test, &changes);
    expect_definition(&changes, "color", "'#ff0000'");
    cr_assert_eq(changes.rows.items[0].flags, 0);
    cairn_changes_free(&changes);
    rig_close(&test);
}

typedef struct replica {
    cairn_row rows[MAX_ID]; /* by id; an id of zero is no body */
    uint32_t count;
} replica;

static void apply(replica *copy, const cairn_changes *changes)
{
    for (uint32_t i = 0; i < changes->removed.count; i++, copy->count--) {
        cr_assert_neq(copy->rows[changes->removed.items[i]].id, 0);
        copy->rows[changes->removed.items[i]].id = 0;
    }
    for (uint32_t i = 0; i < changes->added.count; i++) {
        const cairn_id id = changes->added.items[i].id;
        copy->count += copy->rows[id].id == 0;
        copy->rows[id].id = id;
    }
    for (uint32_t i = 0; i < changes->rows.count; i++) {
        cr_assert_neq(copy->rows[changes->rows.items[i].id].id, 0);
        copy->rows[changes->rows.items[i].id] = changes->rows.items[i];
    }
}

static void expect_in_replica(void *context, const cairn_world_body *body)
{
    const cairn_row *row = &((const replica *)context)->rows[body->id];
    cr_assert(row->id == body->id && !(row->flags & CAIRN_ROW_ASLEEP) == !body->asleep &&
              vec3_is_zero(position_sub(row->pose.position, body->pose.position)) &&
              row->pose.rotation.x == body->pose.rotation.x);
}

Test(stream, changes_keep_a_replica_equal_under_churn)
{
    rig test = rig_open("{'world': {'bounds': {'min': [-4, -4, -4]}}, 'bodies': [" GROUND "]}");
    replica *copy = cairn_allocate(1, sizeof *copy);
    cairn_changes changes = {0};
    cairn_random random = {5};
    uint32_t last_id = 1;
    for (int round = 0; round < MAX_ID - 2; round++) {
        const uint32_t recent = last_id + 1 - cairn_random_below(&random, 8);
        const uint32_t id = recent > 1 && recent <= last_id ? recent : MAX_ID;
        const int x = (int)cairn_random_below(&random, 40) - 6;
        const uint32_t choice = cairn_random_below(&random, 6);
        if (choice == 0) {
            rig_do(&test, "{'op': 'spawn', 'body': {'position': [%d, 0.6, 0], " CUBE "}}", x);
            last_id++;
        } else if (choice == 1) {
            rig_try(&test, "{'op': 'remove', 'body': %u}", id);
        } else if (choice == 2) {
            rig_try(&test, "{'op': 'teleport', 'body': %u, 'position': [%d, 1, 0]}", id, x);
        } else if (choice == 3) {
            rig_try(&test, "{'op': 'set', 'body': %u, 'data': %d}", id, x);
        } else if (choice == 4) {
            rig_step(&test, 4);
        } else {
            take(&test, &changes);
            apply(copy, &changes);
            cr_assert_eq(copy->count, cairn_world_get_figures(test.world).bodies);
            cairn_world_visit_bodies(test.world, expect_in_replica, copy);
        }
    }
    free(copy);
    cairn_changes_free(&changes);
    rig_close(&test);
}
