/* Writes the map of a checkpoint. The restore files read it, key for key. */
#include "server/world/checkpoint/format.h"

#include "server/world/state.h"

/* Gives each distinct pointer an index, in order of first use. */
typedef struct intern_table {
    cairn_index_map numbers;
    CAIRN_ARRAY(const void *) members;
} intern_table;

static uint32_t intern(intern_table *list, const void *member)
{
    uint32_t number = cairn_index_map_get(&list->numbers, (uintptr_t)member);
    if (number == CAIRN_NO_INDEX) {
        number = list->members.count;
        cairn_index_map_put(&list->numbers, (uintptr_t)member, number);
        cairn_array_push(&list->members, member);
    }
    return number;
}

static void free_intern_table(intern_table *list)
{
    cairn_index_map_free(&list->numbers);
    cairn_array_free(&list->members);
}

static void write_metadata(cairn_buffer *out, const cairn_metadata *metadata, intern_table *shapes)
{
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_uint(cairn_map_key(&map, "form"), intern(shapes, metadata->shape));
    cairn_map_put_name(&map, "name", metadata->name);
    cairn_map_put_name(&map, "owner", metadata->owner);
    cairn_metadata_write_layers(&map, metadata);
    cairn_map_put_name(&map, "color", metadata->color);
    if (metadata->data.size > 0) {
        cairn_map_put_packed(&map, "data", metadata->data);
    }
    if (metadata->transient) {
        cairn_write_bool(cairn_map_key(&map, "transient"), true);
    }
    cairn_map_close(&map);
}

/* `bodies` is a flat list, of an id, an index into `labels` and a number for each. */
static void write_bodies(cairn_map_builder *map, const cairn_simulation *sim)
{
    intern_table metadata_list = {0};
    intern_table shapes = {0};
    cairn_write_array(cairn_map_key(map, "bodies"), 3 * sim->bodies_by_id.count);
    for (uint32_t slot = 0; slot < sim->bodies.count; slot++) {
        const cairn_simulation_body *body = &sim->bodies.items[slot];
        if (body->id != CAIRN_NO_ID) {
            cairn_write_uint(map->out, body->id);
            cairn_write_uint(map->out, intern(&metadata_list, body->metadata));
            cairn_write_uint(map->out, body->number);
        }
    }
    cairn_write_array(cairn_map_key(map, "labels"), metadata_list.members.count);
    for (uint32_t i = 0; i < metadata_list.members.count; i++) {
        write_metadata(map->out, metadata_list.members.items[i], &shapes);
    }
    cairn_write_array(cairn_map_key(map, "forms"), shapes.members.count);
    for (uint32_t i = 0; i < shapes.members.count; i++) {
        const cairn_shared_shape *shape = shapes.members.items[i];
        cairn_buffer_append(map->out, shape->source.data, shape->source.size);
    }
    free_intern_table(&metadata_list);
    free_intern_table(&shapes);
}

static void write_joints(cairn_buffer *out, const cairn_simulation *sim)
{
    cairn_write_array(out, sim->joint_count);
    for (uint32_t i = 0; i < sim->joints.count; i++) {
        const cairn_simulation_joint *joint = &sim->joints.items[i];
        if (!joint->gone) {
            cairn_map_builder map = cairn_map_open(out);
            cairn_write_uint(cairn_map_key(&map, "id"), joint->id);
            cairn_map_put_name(&map, "name", cairn_text_of(joint->name));
            cairn_map_close(&map);
        }
    }
}

static void write_forces(cairn_buffer *out, const cairn_simulation *sim)
{
    cairn_write_array(out, sim->forces.count);
    for (uint32_t i = 0; i < sim->forces.count; i++) {
        const cairn_timed_force *timed = &sim->forces.items[i];
        cairn_map_builder map = cairn_map_open(out);
        cairn_write_bool(cairn_map_key(&map, "scripted"), timed->client == CAIRN_SCRIPT_CLIENT);
        cairn_write_uint(cairn_map_key(&map, "client"), timed->client);
        cairn_write_uint(cairn_map_key(&map, "body"), timed->body);
        cairn_write_vec3(cairn_map_key(&map, "force"), timed->force);
        cairn_write_vec3(cairn_map_key(&map, "torque"), timed->torque);
        cairn_write_real(cairn_map_key(&map, "seconds"), timed->seconds);
        if (timed->has_point) {
            cairn_write_vec3(cairn_map_key(&map, "point"), timed->point);
        }
        cairn_map_close(&map);
    }
}

static void write_moves(cairn_buffer *out, const cairn_simulation *sim)
{
    cairn_write_array(out, sim->moves.count);
    for (uint32_t i = 0; i < sim->moves.count; i++) {
        cairn_map_builder map = cairn_map_open(out);
        cairn_write_uint(cairn_map_key(&map, "body"), sim->moves.items[i].body);
        cairn_timed_move_write_keys(&map, &sim->moves.items[i]);
        cairn_map_close(&map);
    }
}

static void write_grabs(cairn_buffer *out, const cairn_simulation *sim)
{
    cairn_write_array(out, sim->grabs.count);
    for (uint32_t i = 0; i < sim->grabs.count; i++) {
        const cairn_grab *grab = &sim->grabs.items[i];
        cairn_map_builder map = cairn_map_open(out);
        cairn_write_bool(cairn_map_key(&map, "scripted"), grab->client == CAIRN_SCRIPT_CLIENT);
        cairn_write_uint(cairn_map_key(&map, "client"), grab->client);
        cairn_write_uint(cairn_map_key(&map, "slot"), grab->joint.slot);
        cairn_map_close(&map);
    }
}

/* A flat list: for each pending script entry, its index and how often it has run. */
static void write_schedule(cairn_buffer *out, const cairn_script_schedule *schedule)
{
    cairn_write_array(out, 2 * schedule->count);
    for (uint32_t i = 0; i < schedule->count; i++) {
        cairn_write_uint(out, schedule->items[i].entry);
        cairn_write_uint(out, schedule->items[i].runs);
    }
}

/* `files` is a flat list, of a name and a content for each. */
static void write_scene(cairn_map_builder *map, const cairn_scene *scene)
{
    cairn_write_binary(cairn_map_key(map, "scene"), cairn_buffer_bytes(&scene->source));
    if (scene->is_from_client) {
        cairn_write_bool(cairn_map_key(map, "from_client"), true);
    }
    cairn_write_array(cairn_map_key(map, "files"), 2 * scene->assets.files.count);
    for (uint32_t i = 0; i < scene->assets.files.count; i++) {
        cairn_write_binary(map->out, cairn_buffer_bytes(&scene->assets.files.items[i].name));
        cairn_write_binary(map->out, cairn_buffer_bytes(&scene->assets.files.items[i].content));
    }
}

static void write_ids(cairn_buffer *out, const cairn_id *ids, uint32_t count)
{
    cairn_write_array(out, count);
    for (uint32_t i = 0; i < count; i++) {
        cairn_write_uint(out, ids[i]);
    }
}

static void write_players(cairn_buffer *out, const cairn_roster *roster)
{
    cairn_write_array(out, roster->players.count);
    for (uint32_t i = 0; i < roster->players.count; i++) {
        const cairn_world_player *player = &roster->players.items[i];
        cairn_map_builder map = cairn_map_open(out);
        cairn_map_put_name(&map, "name", cairn_player_name(player));
        cairn_write_uint(cairn_map_key(&map, "client"), player->client);
        cairn_write_uint(cairn_map_key(&map, "steered"), player->steered);
        cairn_write_uint(cairn_map_key(&map, "expires"), player->expires);
        cairn_write_uint(cairn_map_key(&map, "grants"), player->grants);
        cairn_map_close(&map);
    }
}

static void write_clients(cairn_buffer *out, const cairn_world_clients *clients)
{
    cairn_write_array(out, clients->list.count);
    for (uint32_t i = 0; i < clients->list.count; i++) {
        const cairn_world_client *entry = &clients->list.items[i];
        cairn_map_builder map = cairn_map_open(out);
        cairn_write_uint(cairn_map_key(&map, "client"), entry->client);
        write_ids(cairn_map_key(&map, "transients"), entry->transients.items,
                  entry->transients.count);
        cairn_map_close(&map);
    }
}

/* The keys that a slot holds too. The engine's snapshot must follow the map. */
static void write_simulation(cairn_map_builder *map, const cairn_world *world)
{
    const cairn_simulation *sim = world->sim;
    cairn_write_real(cairn_map_key(map, "tick_rate"), world->config.tick_rate);
    cairn_write_uint(cairn_map_key(map, "tick"), sim->tick);
    cairn_write_uint(cairn_map_key(map, "granted_steps"), world->granted_steps);
    cairn_write_uint(cairn_map_key(map, "last_body"), sim->last_body);
    cairn_write_uint(cairn_map_key(map, "last_joint"), sim->last_joint);
    cairn_write_uint(cairn_map_key(map, "spawns"), world->roster.spawns);
    write_schedule(cairn_map_key(map, "schedule"), &world->schedule);
    write_bodies(map, sim);
    write_joints(cairn_map_key(map, "joints"), sim);
    write_forces(cairn_map_key(map, "pushes"), sim);
    write_moves(cairn_map_key(map, "moves"), sim);
    write_grabs(cairn_map_key(map, "grabs"), sim);
    write_players(cairn_map_key(map, "players"), &world->roster);
    write_clients(cairn_map_key(map, "clients"), &world->clients);
    write_ids(cairn_map_key(map, "abandoned"), world->abandoned.items, world->abandoned.count);
}

static void finish(const cairn_map_builder *map, const cairn_world *world)
{
    cairn_map_close(map);
    cairn_physics_save(world->sim->physics, map->out);
    if (map->out->failed) {
        cairn_out_of_memory();
    }
}

cairn_buffer cairn_checkpoint_capture_slot(const cairn_world *world)
{
    cairn_buffer payload = {0};
    cairn_map_builder map = cairn_map_open(&payload);
    write_simulation(&map, world);
    finish(&map, world);
    return payload;
}

static void write_joined(cairn_buffer *out, const cairn_roster *roster)
{
    cairn_write_array(out, roster->clients.count);
    for (uint32_t i = 0, cursor = 0; i < roster->clients.count; i++) {
        cairn_write_uint(out, cairn_index_map_next_key(&roster->clients, &cursor));
    }
}

/* A flat list, of a name and a payload for each. The script will not save them again. */
static void write_scripted_slots(cairn_buffer *out, const cairn_saved_slots *slots)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < slots->list.count; i++) {
        count += slots->list.items[i].is_scripted;
    }
    cairn_write_array(out, 2 * count);
    for (uint32_t i = 0; i < slots->list.count; i++) {
        const cairn_saved_slot *slot = &slots->list.items[i];
        if (slot->is_scripted) {
            cairn_write_text(out, cairn_saved_slot_name(slot));
            cairn_write_binary(out, cairn_buffer_bytes(&slot->payload));
        }
    }
}

cairn_checkpoint *cairn_checkpoint_capture(const cairn_world *world, cairn_checkpoint_kind kind)
{
    cairn_checkpoint *checkpoint = cairn_allocate(1, sizeof *checkpoint);
    checkpoint->kind = kind;
    cairn_map_builder map = cairn_map_open(&checkpoint->payload);
    cairn_write_uint(cairn_map_key(&map, "mark"), world->mark);
    cairn_write_uint(cairn_map_key(&map, "epoch"), world->epoch);
    cairn_write_bool(cairn_map_key(&map, "paused"), world->paused);
    cairn_write_uint(cairn_map_key(&map, "joints_revision"), world->sim->joints_revision);
    cairn_write_uint(cairn_map_key(&map, "reset_slices"), world->next.sim ? world->next_slices : 0);
    cairn_write_uint(cairn_map_key(&map, "reset_client"), world->next_builder);
    write_joined(cairn_map_key(&map, "joined"), &world->roster);
    write_scripted_slots(cairn_map_key(&map, "slots"), &world->slots);
    write_scene(&map, &world->scene);
    write_simulation(&map, world);
    finish(&map, world);
    return checkpoint;
}

void cairn_checkpoint_free(cairn_checkpoint *checkpoint)
{
    if (checkpoint) {
        cairn_buffer_free(&checkpoint->payload);
        free(checkpoint);
    }
}
