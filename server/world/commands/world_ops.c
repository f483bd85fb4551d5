/* Commands about the whole world. */
#include "server/world/clients/export.h"
#include "server/world/commands/command.h"
#include "server/world/simulation/checked.h"
#include "server/world/state.h"

enum {
    MAX_EXPORTS = 4, /* under way at once: each holds a copy of the world */
    WORK_PER_STATUS = 100,
    COUNTS_PER_WORK = 8, /* of bodies and joints, for a client that sees only some */
    WAKINGS_PER_WORK = 8,
};

/* ---- set_gravity ---- */

static bool read_gravity(void *gravity, cairn_fields in, const cairn_parse_context *context)
{
    cairn_physics_settings settings = cairn_physics_default_settings();
    (void)context;
    const bool read = cairn_read_vector(in, "gravity", &settings.gravity) &&
                      cairn_physics_check_settings(&settings, in.error);
    *(cairn_vec3 *)gravity = settings.gravity;
    return read;
}

static bool check_gravity(void *gravity, cairn_call *call)
{
    const uint64_t bodies = call->world->sim->bodies.count + call->txn.added_bodies;
    (void)gravity;
    return cairn_call_charge(call, bodies / WAKINGS_PER_WORK, "gravity");
}

static void perform_gravity(void *gravity, cairn_call *call)
{
    cairn_physics *physics = call->world->sim->physics;
    cairn_physics_settings settings = cairn_physics_get_settings(physics);
    settings.gravity = *(const cairn_vec3 *)gravity;
    cairn_was_checked(cairn_physics_set_settings(physics, &settings, call->error), call->error);
}

/* ---- status ---- */

static bool check_status(void *arguments, cairn_call *call)
{
    const cairn_simulation *sim = call->world->sim;
    (void)arguments;
    return cairn_budget_spend(&call->budget, WORK_PER_STATUS, "op", call->error) &&
           (!cairn_sight_hides_any(call->sight, sim) ||
            cairn_call_charge(call, (sim->bodies.count + sim->joints.count) / COUNTS_PER_WORK,
                              "op"));
}

/* Its counts are of what the caller can see. */
static cairn_world_figures figures_in_sight(const cairn_call *call)
{
    const cairn_simulation *sim = call->world->sim;
    cairn_world_figures figures = cairn_world_get_figures(call->world);
    if (!cairn_sight_hides_any(call->sight, sim)) {
        return figures;
    }
    for (uint32_t i = 0; i < sim->bodies.count; i++) {
        const cairn_simulation_body *body = &sim->bodies.items[i];
        if (!cairn_sight_shows(call->sight, sim, body->id)) {
            const cairn_body_def def = cairn_simulation_record(sim, body).def;
            figures.bodies--;
            *(def.state.asleep ? &figures.asleep : &figures.awake) -=
                def.properties.type == CAIRN_BODY_DYNAMIC;
        }
    }
    figures.joints = 0;
    for (uint32_t i = 0; i < sim->joints.count; i++) {
        figures.joints += cairn_sight_shows_joint(call->sight, sim, &sim->joints.items[i]);
    }
    return figures;
}

static void perform_status(void *arguments, cairn_call *call)
{
    const cairn_world_config *config = &call->world->config;
    const cairn_world_figures figures = figures_in_sight(call);
    cairn_map_builder map = cairn_map_open(call->result);
    (void)arguments;
    cairn_write_uint(cairn_map_key(&map, "tick"), figures.tick);
    cairn_write_real(cairn_map_key(&map, "time"), (double)figures.tick / config->tick_rate);
    cairn_write_real(cairn_map_key(&map, "tick_rate"), config->tick_rate);
    cairn_write_bool(cairn_map_key(&map, "paused"), figures.paused);
    cairn_write_uint(cairn_map_key(&map, "epoch"), figures.epoch);
    cairn_write_uint(cairn_map_key(&map, "bodies"), figures.bodies);
    cairn_write_uint(cairn_map_key(&map, "awake"), figures.awake);
    cairn_write_uint(cairn_map_key(&map, "asleep"), figures.asleep);
    cairn_write_uint(cairn_map_key(&map, "joints"), figures.joints);
    cairn_write_uint(cairn_map_key(&map, "joints_revision"), call->world->sim->joints_revision);
    cairn_write_uint(cairn_map_key(&map, "players"), figures.players);
    cairn_write_uint(cairn_map_key(&map, "slots"), figures.slots);
    cairn_write_uint(cairn_map_key(&map, "saved_bytes"), figures.saved_bytes);
    cairn_write_uint(cairn_map_key(&map, "divergences"), figures.divergences);
    cairn_write_uint(cairn_map_key(&map, "crowded"), figures.crowded);
    cairn_write_uint(cairn_map_key(&map, "throttled"), figures.throttled);
    cairn_write_vec3(cairn_map_key(&map, "gravity"),
                     cairn_physics_get_settings(call->world->sim->physics).gravity);
    if (config->write_status) {
        map.count += config->write_status(config->context, call->result);
    }
    cairn_map_close(&map);
}

/* ---- pause and resume ---- */

static void perform_pause(void *arguments, cairn_call *call)
{
    (void)arguments;
    call->world->paused = true;
    call->world->granted_steps = 0;
}

static void perform_resume(void *arguments, cairn_call *call)
{
    (void)arguments;
    call->world->paused = false;
    call->world->granted_steps = 0;
}

/* ---- reset and export ---- */

static cairn_command_status proceed_reset(void *arguments, cairn_call *call)
{
    cairn_world *world = call->world;
    (void)arguments;
    cairn_world_clients_open(&world->clients, call->client);
    world->next_builder = call->client;
    const cairn_command_status status = cairn_world_rebuild(world, &call->extra_work, call->error);
    if (status == CAIRN_COMMAND_DONE) {
        call->extra_work += cairn_world_restart_work(world);
    }
    return status;
}

static cairn_command_status proceed_export(void *arguments, cairn_call *call)
{
    cairn_world_clients *clients = &call->world->clients;
    cairn_world_client *entry = cairn_world_clients_open(clients, call->client);
    (void)arguments;
    if (!entry->export) {
        if (clients->exports == MAX_EXPORTS) {
            cairn_error_set(call->error, CAIRN_ERROR_LIMIT,
                            ": %d exports are under way, which is the limit", MAX_EXPORTS);
            return CAIRN_COMMAND_REFUSED;
        }
        entry->export = cairn_export_begin(call->world->sim, &call->world->scene.players,
                                           call->sight, &call->extra_work);
        clients->exports++;
    }
    const bool is_whole = cairn_export_continue(entry->export, &call->extra_work);
    const cairn_bytes scene = cairn_export_bytes(entry->export);
    const bool fits =
        cairn_limit_check("", scene.size, "bytes or more", call->world->config.limits.export_bytes,
                          "max-export-bytes", call->error);
    if (fits && !is_whole) {
        return CAIRN_COMMAND_UNFINISHED;
    }
    if (fits) {
        cairn_buffer_append(call->result, scene.data, scene.size);
    }
    cairn_world_clients_end_command(clients, call->client);
    return fits ? CAIRN_COMMAND_DONE : CAIRN_COMMAND_REFUSED;
}

const cairn_op CAIRN_WORLD_OPS[] = {
    {"status", .view_only = true, .check = check_status, .perform = perform_status},
    {"set_gravity", "gravity", .size = sizeof(cairn_vec3), .read = read_gravity,
     .check = check_gravity, .perform = perform_gravity},
    {"pause", .perform = perform_pause},
    {"resume", .perform = perform_resume},
    {"reset", .proceed = proceed_reset},
    {"export", .view_only = true, .proceed = proceed_export},
    {0},
};
