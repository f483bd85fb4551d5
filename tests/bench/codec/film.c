#include "tests/bench/codec/film.h"

#include "server/world/world.h"

static void note_failure(void *failure, const cairn_script_report *report)
{
    if (report->error) {
        *(cairn_error *)failure = *report->error;
    }
}

static void take_frame(bench_film *film, cairn_world *world)
{
    cairn_changes changes = {0};
    cairn_world_take_changes(world, &changes);
    cairn_array_push(film, changes);
}

bool bench_film_shoot(bench_film *film, const char *scene, double seconds, cairn_error *error)
{
    cairn_error failure = {0};
    cairn_world_config config = cairn_world_default_config();
    config.tick_rate = FILM_TICK_RATE;
    config.context = &failure;
    config.on_script = note_failure;
    cairn_world *world = cairn_world_load(scene, &config, error);
    if (!world) {
        return false;
    }
    take_frame(film, world);
    while (film->count <= seconds * FILM_TICK_RATE) {
        cairn_world_force_step(world);
        take_frame(film, world);
    }
    cairn_world_destroy(world);
    *error = failure;
    return failure.code == CAIRN_ERROR_NONE;
}

void bench_film_free(bench_film *film)
{
    for (uint32_t i = 0; i < film->count; i++) {
        cairn_changes_free(&film->items[i]);
    }
    cairn_array_free(film);
}
