#include "client/lib/replica/replica.h"

#include "client/lib/replica/definition.h"

#include <inttypes.h>

/* Metres. Far beyond any world, and small enough that no curve can overflow a float. */
#define MAX_COORDINATE 1e9

/* Applying one state. Segments name bodies by their places before any removal, so the rows of known
 * bodies come first, then removals, then additions, then the rows of those. */
typedef struct apply_context {
    cairn_client_replica *replica;
    const cairn_changes *changes;
    const cairn_budget *budget;
    cairn_update *update;
    cairn_state_interval interval;
    cairn_error *error;
} apply_context;

static bool out_of_memory(const apply_context *in)
{
    return cairn_fail(in->error, CAIRN_ERROR_NO_MEMORY, "out of memory");
}

static bool add_edit(const apply_context *in, cairn_edit edit)
{
    if (!cairn_array_try_push(&in->update->edits, edit)) {
        return out_of_memory(in);
    }
    if (edit.definition) {
        cairn_definition_retain(edit.definition);
    }
    return true;
}

bool cairn_pose_is_same(const cairn_pose *a, const cairn_pose *b)
{
    return a->position.x == b->position.x && a->position.y == b->position.y &&
           a->position.z == b->position.z && a->rotation.x == b->rotation.x &&
           a->rotation.y == b->rotation.y && a->rotation.z == b->rotation.z &&
           a->rotation.w == b->rotation.w;
}

bool cairn_pose_is_plausible(const cairn_pose *pose)
{
    const cairn_position p = pose->position;
    return fabs(p.x) + fabs(p.y) + fabs(p.z) <= MAX_COORDINATE &&
           fabsf(quat_dot(pose->rotation, pose->rotation) - 1) < 0.1f;
}

static bool check_row(const apply_context *in, const cairn_row *row)
{
    return cairn_pose_is_plausible(&row->pose) ||
           cairn_fail(in->error, CAIRN_ERROR_BAD_REQUEST, "body %" PRIu64 " has an absurd pose",
                      row->id);
}

static void store_row(const apply_context *in, cairn_known_body *body, const cairn_row *row)
{
    body->pose = row->pose;
    body->asleep = row->flags & CAIRN_ROW_ASLEEP;
    body->listed = in->interval.state;
    in->update->timing.moving |= !body->asleep && !body->fixed;
}

static bool is_jump(const apply_context *in, const cairn_known_body *body, const cairn_row *row,
                    cairn_vec3 displacement)
{
    return row->flags & CAIRN_ROW_TELEPORTED || in->interval.seconds == 0 ||
           (in->changes->full &&
            !cairn_motion_is_plausible(&body->motion, &in->interval, displacement));
}

static bool move_body(const apply_context *in, uint32_t index, const cairn_row *row)
{
    cairn_known_body *body = &in->replica->bodies.items[index];
    const bool asleep = row->flags & CAIRN_ROW_ASLEEP;
    const bool moved =
        row->flags & CAIRN_ROW_TELEPORTED || !cairn_pose_is_same(&body->pose, &row->pose);
    cairn_curve *curve = &cairn_motion_next_segment(&in->interval)->curve;
    cairn_curve_set(curve, &body->pose, &row->pose, body->center,
                    vec3_scale(row->spin, in->interval.seconds));
    if (moved && !is_jump(in, body, row, curve->displacement)) {
        body->earlier_rotation = body->pose.rotation;
        cairn_motion_add_segment(&body->motion, &in->interval, index, asleep);
    } else if (moved || asleep != body->asleep) {
        if (moved) {
            cairn_motion_break(&body->motion, &in->interval);
        }
        if (!add_edit(in, (cairn_edit){CAIRN_EDIT_PLACE, index, .pose = row->pose, .asleep = asleep,
                                       .teleported = moved})) {
            return false;
        }
    }
    store_row(in, body, row);
    return true;
}

static bool move_known_bodies(apply_context *in)
{
    const uint32_t rows = in->changes->rows.count;
    const uint32_t known = in->replica->bodies.count;
    if (known > 0 && !cairn_array_try_reserve(&in->update->segments, rows)) {
        return out_of_memory(in);
    }
    uint32_t index = 0;
    for (uint32_t i = 0; i < rows; i++, index++) {
        const cairn_row *row = &in->changes->rows.items[i];
        /* Rows come in order of id, and so do most bodies. */
        if (index >= known || in->replica->bodies.items[index].id != row->id) {
            index = cairn_index_map_get(&in->replica->indices, row->id);
        }
        if (!check_row(in, row) || (index != CAIRN_NO_INDEX && !move_body(in, index, row))) {
            return false;
        }
    }
    return true;
}

static void drop_definition(cairn_client_replica *replica, const cairn_known_body *body)
{
    replica->definition_bytes -= cairn_definition_size(body->definition);
    cairn_definition_release(body->definition);
}

static bool remove_body(const apply_context *in, uint32_t index)
{
    cairn_client_replica *replica = in->replica;
    cairn_known_body *body = &replica->bodies.items[index];
    const cairn_id last = replica->bodies.items[replica->bodies.count - 1].id;
    if (!cairn_index_map_try_put(&replica->indices, last, index)) {
        return out_of_memory(in);
    }
    cairn_motion_break(&body->motion, &in->interval);
    cairn_index_map_remove(&replica->indices, body->id);
    drop_definition(replica, body);
    cairn_array_swap_remove(&replica->bodies, index);
    return add_edit(in, (cairn_edit){.kind = CAIRN_EDIT_REMOVE, .index = index});
}

static bool remove_bodies(const apply_context *in)
{
    const cairn_client_replica *replica = in->replica;
    for (uint32_t i = 0; i < in->changes->removed.count; i++) {
        const uint32_t index =
            cairn_index_map_get(&replica->indices, in->changes->removed.items[i]);
        if (index != CAIRN_NO_INDEX && !remove_body(in, index)) {
            return false;
        }
    }
    for (uint32_t i = in->changes->full ? replica->bodies.count : 0; i-- > 0;) {
        if (replica->bodies.items[i].listed != in->interval.state && !remove_body(in, i)) {
            return false;
        }
    }
    return true;
}

/* NULL if memory ran out. The body has no definition yet. */
static cairn_known_body *append_body(const apply_context *in, cairn_id id)
{
    cairn_client_replica *replica = in->replica;
    const uint32_t index = replica->bodies.count;
    if (!cairn_array_try_reserve(&replica->bodies, (size_t)index + 1) ||
        !cairn_index_map_try_put(&replica->indices, id, index)) {
        return NULL;
    }
    replica->bodies.items[replica->bodies.count++] = (cairn_known_body){
        .id = id,
        .pose.rotation = CAIRN_QUAT_IDENTITY,
        /* Until its row is read, `segment` is the index of its edit. */
        .motion = {.state = in->interval.state, .segment = in->update->edits.count},
    };
    return &replica->bodies.items[index];
}

static bool define_body(const apply_context *in, cairn_id id, cairn_bytes encoded)
{
    cairn_client_replica *replica = in->replica;
    const uint32_t index = cairn_index_map_get(&replica->indices, id);
    const bool is_new = index == CAIRN_NO_INDEX;
    if (!is_new && cairn_definition_is(replica->bodies.items[index].definition, encoded)) {
        return true;
    }
    const size_t limit = in->budget->definitions;
    const size_t room = limit > replica->definition_bytes ? limit - replica->definition_bytes : 0;
    cairn_client_definition *definition =
        cairn_definition_parse(encoded, in->budget, room, in->error);
    if (!definition) {
        cairn_error_prefix(in->error, "body %" PRIu64 ": ", id);
        return false;
    }
    cairn_known_body *body = is_new ? append_body(in, id) : &replica->bodies.items[index];
    if (!body) {
        cairn_definition_release(definition);
        return out_of_memory(in);
    }
    if (!is_new) {
        drop_definition(replica, body);
    }
    body->definition = definition;
    body->center = cairn_definition_center(definition);
    body->fixed = definition->type == CAIRN_CLIENT_STATIC;
    replica->definition_bytes += cairn_definition_size(definition);
    in->update->definition_bytes += cairn_definition_size(definition);
    return add_edit(in, (cairn_edit){is_new ? CAIRN_EDIT_ADD : CAIRN_EDIT_REDEFINE, index, id,
                                     body->pose, .definition = definition});
}

static bool add_bodies(const apply_context *in)
{
    const cairn_changes *changes = in->changes;
    for (uint32_t i = 0; i < changes->added.count; i++) {
        if (!define_body(in, changes->added.items[i].id, cairn_changes_definition(changes, i))) {
            return false;
        }
    }
    return true;
}

static void place_new_bodies(const apply_context *in, uint32_t first_new)
{
    const cairn_client_replica *replica = in->replica;
    for (uint32_t i = 0; i < in->changes->rows.count && first_new < replica->bodies.count; i++) {
        const cairn_row *row = &in->changes->rows.items[i];
        const uint32_t index = cairn_index_map_get(&replica->indices, row->id);
        if (index != CAIRN_NO_INDEX && index >= first_new) {
            cairn_known_body *body = &replica->bodies.items[index];
            store_row(in, body, row);
            cairn_edit *edit = &in->update->edits.items[body->motion.segment];
            edit->pose = body->pose;
            edit->asleep = body->asleep;
        }
    }
}

static void forget_bodies(cairn_client_replica *replica)
{
    for (uint32_t i = 0; i < replica->bodies.count; i++) {
        drop_definition(replica, &replica->bodies.items[i]);
    }
    replica->bodies.count = 0;
    cairn_index_map_clear(&replica->indices);
}

bool cairn_client_replica_apply(cairn_client_replica *replica, const cairn_changes *changes,
                                const cairn_budget *budget, cairn_update *update,
                                cairn_update *previous, cairn_error *error)
{
    if (update->clear) {
        forget_bodies(replica);
    }
    const cairn_state_timing *before = &replica->newest;
    const cairn_state_interval interval = {
        .state = ++replica->states,
        .seconds = (float)(update->timing.at - update->timing.since),
        .previous_seconds = (float)(before->at - before->since),
        .adjoins = update->timing.since <= before->at,
        .update = update,
        .previous = update->clear ? NULL : previous,
    };
    apply_context in = {replica, changes, budget, update, interval, .error = error};
    if (!move_known_bodies(&in) || !remove_bodies(&in)) {
        return false;
    }
    const uint32_t first_new = replica->bodies.count;
    if (!add_bodies(&in)) {
        return false;
    }
    place_new_bodies(&in, first_new);
    cairn_motion_settle(&interval);
    update->timing.changed = update->clear || update->segments.count > 0 || update->edits.count > 0;
    /* A full state also lists bodies that are awake but still, and no state need follow for them.
     */
    update->timing.moving &= !changes->full || update->segments.count > 0;
    replica->newest = update->timing;
    return true;
}

bool cairn_client_replica_snapshot(const cairn_client_replica *replica, cairn_update *update)
{
    if (!cairn_array_try_reserve(&update->edits, replica->bodies.count)) {
        return false;
    }
    update->clear = true;
    for (uint32_t i = 0; i < replica->bodies.count; i++) {
        const cairn_known_body *body = &replica->bodies.items[i];
        update->edits.items[update->edits.count++] =
            (cairn_edit){CAIRN_EDIT_ADD,
                         i,
                         body->id,
                         body->pose,
                         cairn_definition_retain(body->definition),
                         .asleep = body->asleep};
    }
    return true;
}

void cairn_client_replica_free(cairn_client_replica *replica)
{
    forget_bodies(replica);
    cairn_array_free(&replica->bodies);
    cairn_index_map_free(&replica->indices);
}
