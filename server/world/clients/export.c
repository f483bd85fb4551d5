#include "server/world/clients/export.h"

#include "server/world/definition/joint.h"

#include <string.h>

enum {
    SLICE_BYTES = 256 * 1024, /* some 2,000 bodies, or a millisecond */
    BYTES_PER_WORK = 256,
    COPIES_PER_WORK = 4,
};

typedef struct named_joint {
    cairn_joint_record record;
    char *name; /* owned; may be NULL */
} named_joint;

struct cairn_export {
    CAIRN_ARRAY(cairn_body_record) bodies; /* by rising id; they own their metadata */
    CAIRN_ARRAY(named_joint) joints;
    CAIRN_ARRAY(cairn_timed_move) moves;
    uint32_t bodies_done, joints_done, moves_done;
    bool began_joints;
    cairn_buffer out;
};

static void copy_simulation(cairn_export *export, const cairn_simulation *sim,
                            const cairn_sight *sight)
{
    cairn_index_array slots = cairn_simulation_slots_in_order(sim);
    cairn_array_reserve(&export->bodies, slots.count);
    for (uint32_t i = 0; i < slots.count; i++) {
        const cairn_simulation_body *body = &sim->bodies.items[slots.items[i]];
        if (cairn_sight_shows(sight, sim, body->id)) {
            cairn_metadata_retain(body->metadata);
            cairn_array_push(&export->bodies, cairn_simulation_record(sim, body));
        }
    }
    cairn_array_free(&slots);
    for (uint32_t i = 0; i < sim->moves.count; i++) {
        if (cairn_sight_shows(sight, sim, sim->moves.items[i].body)) {
            cairn_array_push(&export->moves, sim->moves.items[i]);
        }
    }
    for (uint32_t i = 0; i < sim->joints.count; i++) {
        const cairn_simulation_joint *joint = &sim->joints.items[i];
        if (cairn_sight_shows_joint(sight, sim, joint)) {
            char *name = joint->name ? cairn_duplicate(joint->name, strlen(joint->name) + 1) : NULL;
            cairn_array_push(
                &export->joints,
                (named_joint){cairn_simulation_joint_record(sim, joint->handle), name});
        }
    }
}

cairn_export *cairn_export_begin(const cairn_simulation *sim, const cairn_player_settings *players,
                                 const cairn_sight *sight, cairn_work *work)
{
    cairn_export *export = cairn_allocate(1, sizeof *export);
    const cairn_world_settings settings = {cairn_physics_get_settings(sim->physics), sim->bounds};
    copy_simulation(export, sim, sight);
    *work += (sim->bodies_by_id.count + sim->joint_count) / COPIES_PER_WORK;
    const bool has_players =
        cairn_player_settings_have_avatar(players) &&
        (!sight || cairn_layers_show(sight->layers, players->avatar.metadata->layers));
    cairn_write_map(&export->out, 4U + has_players + (export->moves.count > 0));
    cairn_write_string(&export->out, "version");
    cairn_write_uint(&export->out, CAIRN_SCENE_VERSION);
    cairn_write_string(&export->out, "world");
    cairn_world_settings_write(&export->out, &settings);
    if (has_players) {
        cairn_write_string(&export->out, "players");
        cairn_player_settings_write(&export->out, players);
    }
    cairn_write_string(&export->out, "bodies");
    cairn_write_array(&export->out, export->bodies.count);
    return export;
}

static int compare_with_id(const void *id, const void *body)
{
    const cairn_id a = *(const cairn_id *)id;
    const cairn_id b = ((const cairn_body_record *)body)->def.properties.tag;
    return (a > b) - (a < b);
}

/* A body with no name goes by the id that it will get, which is its place in the list. */
static void write_reference(cairn_export *export, cairn_id id)
{
    const cairn_body_record *body =
        bsearch(&id, export->bodies.items, export->bodies.count, sizeof *body, compare_with_id);
    cairn_name storage;
    const cairn_text name = cairn_identity_name(body->identity, &storage);
    if (name.size > 0) {
        cairn_write_text(&export->out, name);
    } else {
        cairn_write_uint(&export->out, (uint64_t)(body - export->bodies.items) + 1);
    }
}

static void write_joint(cairn_export *export, const named_joint *joint)
{
    cairn_map_builder map = cairn_map_open(&export->out);
    cairn_map_put_name(&map, "name", cairn_text_of(joint->name));
    cairn_map_key(&map, "a");
    write_reference(export, joint->record.a);
    if (joint->record.b != CAIRN_NO_ID) {
        cairn_map_key(&map, "b");
        write_reference(export, joint->record.b);
    }
    cairn_joint_write_keys(&map, &joint->record.def);
    cairn_map_close(&map);
}

/* As a script's entry. Without it the body would keep its velocity for ever. */
static void write_next_move(cairn_export *export)
{
    if (export->moves_done == 0) {
        cairn_write_string(&export->out, "script");
        cairn_write_array(&export->out, export->moves.count);
    }
    const cairn_timed_move *move = &export->moves.items[export->moves_done++];
    cairn_map_builder map = cairn_map_open(&export->out);
    cairn_write_uint(cairn_map_key(&map, "at"), 0);
    cairn_write_string(cairn_map_key(&map, "op"), "move_to");
    cairn_map_key(&map, "body");
    write_reference(export, move->body);
    cairn_timed_move_write_keys(&map, move);
    cairn_map_close(&map);
}

/* False if there was nothing left to write. */
static bool write_next(cairn_export *export)
{
    if (export->bodies_done < export->bodies.count) {
        cairn_map_builder map = cairn_map_open(&export->out);
        cairn_body_write_keys(&map, &export->bodies.items[export->bodies_done++]);
        cairn_map_close(&map);
    } else if (!export->began_joints) {
        cairn_write_string(&export->out, "joints");
        cairn_write_array(&export->out, export->joints.count);
        export->began_joints = true;
    } else if (export->joints_done < export->joints.count) {
        write_joint(export, &export->joints.items[export->joints_done++]);
    } else if (export->moves_done < export->moves.count) {
        write_next_move(export);
    } else {
        return false;
    }
    return true;
}

bool cairn_export_continue(cairn_export *export, cairn_work *work)
{
    const size_t start = export->out.size;
    bool has_more = true;
    while (has_more && export->out.size - start < SLICE_BYTES) {
        has_more = write_next(export);
    }
    if (export->out.failed) {
        cairn_out_of_memory();
    }
    *work += (export->out.size - start) / BYTES_PER_WORK;
    return !has_more;
}

cairn_bytes cairn_export_bytes(const cairn_export *export)
{
    return cairn_buffer_bytes(&export->out);
}

void cairn_export_free(cairn_export *export)
{
    for (uint32_t i = 0; i < export->bodies.count; i++) {
        cairn_metadata_release(export->bodies.items[i].identity.metadata);
    }
    for (uint32_t i = 0; i < export->joints.count; i++) {
        free(export->joints.items[i].name);
    }
    cairn_array_free(&export->bodies);
    cairn_array_free(&export->joints);
    cairn_array_free(&export->moves);
    cairn_buffer_free(&export->out);
    free(export);
}
