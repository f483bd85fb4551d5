/* What commands do to a world as a whole: new epochs, resets and its figures. */
#include "server/world/state.h"

#include "server/world/players/avatars.h"

void cairn_world_leave_epoch(cairn_world *world)
{
    world->epoch = world->config.epoch > world->epoch ? world->config.epoch : world->epoch + 1;
}

static bool begin_simulation(cairn_world *world, cairn_error *error)
{
    cairn_world_settings settings = world->scene.settings;
    settings.physics.sleep.enabled = settings.physics.sleep.enabled && !world->config.no_sleep;
    cairn_physics *physics = cairn_physics_create(cairn_world_machine(world), error);
    if (!physics) {
        return false;
    }
    world->next.sim = cairn_simulation_create(physics, settings.bounds);
    return cairn_physics_set_settings(physics, &settings.physics, error);
}

void cairn_world_install_simulation(cairn_world *world, cairn_simulation *sim)
{
    if (world->sim) {
        sim->joints_revision = world->sim->joints_revision + 1;
        const cairn_physics_stats stats = cairn_physics_get_stats(world->sim->physics);
        world->earlier_divergences += stats.divergences;
        world->earlier_crowded += stats.crowded;
        world->earlier_throttled += stats.throttled;
        cairn_world_leave_epoch(world);
    }
    cairn_simulation_destroy(world->sim);
    world->sim = sim;
    cairn_physics_limit_crowding(sim->physics, world->config.limits.crowding);
    cairn_physics_limit_solver_work(sim->physics, world->config.limits.solver_work);
    world->granted_steps = 0;
    world->roster.spawns = 0;
    cairn_script_schedule_rewind(&world->schedule, &world->scene.script);
    cairn_event_bus_attach(&world->events, sim);
    /* The old ids now mean other bodies. */
    world->abandoned.count = 0;
    for (uint32_t i = 0; i < world->clients.list.count; i++) {
        world->clients.list.items[i].transients.count = 0;
    }
}

void cairn_world_start_history(cairn_world *world)
{
    const cairn_world_config *config = &world->config;
    const bool is_served = config->send_rate > 0;
    cairn_history_start(&world->history, world->sim,
                        (cairn_history_settings){
                            is_served || world->scene.rewinds ? config->history : 0,
                            config->tick_rate, is_served ? config->send_rate : config->tick_rate});
}

void cairn_world_open_simulation(cairn_world *world)
{
    cairn_avatars_restart(world);
    cairn_world_start_history(world);
}

cairn_work cairn_world_restart_work(const cairn_world *world)
{
    enum {
        WORK_PER_RESTART = 1000, /* to replace the engine, and start each stream again */
        RESENT_BYTES_PER_WORK = 32,
    };
    const cairn_work work = WORK_PER_RESTART + world->sim->definition_bytes / RESENT_BYTES_PER_WORK;
    const cairn_work most = world->config.limits.command_work;
    return work < most ? work : most;
}

cairn_command_status cairn_world_rebuild(cairn_world *world, cairn_work *work, cairn_error *error)
{
    cairn_scene_build *build = &world->next;
    world->next_slices = build->sim ? world->next_slices + 1 : 1;
    if ((!build->sim && !begin_simulation(world, error)) ||
        !cairn_scene_build_slice(build, &world->scene, &world->config.limits, work, error)) {
        cairn_simulation_destroy(build->sim);
        *build = (cairn_scene_build){0};
        return CAIRN_COMMAND_REFUSED;
    }
    if (!cairn_scene_build_is_whole(build, &world->scene)) {
        return CAIRN_COMMAND_UNFINISHED;
    }
    cairn_world_install_simulation(world, build->sim);
    cairn_world_open_simulation(world);
    *build = (cairn_scene_build){0};
    return CAIRN_COMMAND_DONE;
}

cairn_world_figures cairn_world_get_figures(const cairn_world *world)
{
    const cairn_physics_stats stats = cairn_physics_get_stats(world->sim->physics);
    return (cairn_world_figures){.tick = world->sim->tick,
                                 .epoch = world->epoch,
                                 .paused = world->paused,
                                 .bodies = stats.bodies,
                                 .awake = stats.awake_bodies,
                                 .asleep = stats.dynamic_bodies - stats.awake_bodies,
                                 .joints = world->sim->joint_count,
                                 .subscribers = world->events.subscribers.count,
                                 .players = world->roster.present,
                                 .slots = world->slots.list.count,
                                 .saved_bytes = world->slots.bytes,
                                 .events_lost = world->events.lost + world->message_events.lost,
                                 .crowded = world->earlier_crowded + stats.crowded,
                                 .throttled = world->earlier_throttled + stats.throttled,
                                 .divergences = world->earlier_divergences + stats.divergences,
                                 .last_diverged_body = stats.last_diverged_body};
}
