/* Makes a world from a checkpoint: reads what capture.c writes beyond the simulation. */
#include "server/world/checkpoint/restore.h"

#include "common/os/file.h"

static bool restore_scene(cairn_world *world, cairn_fields in)
{
    cairn_scene *scene = &world->scene;
    const msgpack_object *files = cairn_field(in, "files");
    cairn_bytes name;
    cairn_bytes content;
    for (uint32_t i = 0; i < cairn_value_length(files); i += 2) {
        if (!cairn_saved_bytes(cairn_value_at(files, i), &name) ||
            !cairn_saved_bytes(cairn_value_at(files, i + 1), &content)) {
            return cairn_refuse(in.error, "files: do not fit the rest");
        }
        cairn_assets_add(&scene->assets, (cairn_text){(const char *)name.data, name.size}, content);
    }
    if (!cairn_saved_bytes(cairn_field(in, "scene"), &content)) {
        return cairn_refuse(in.error, "scene: missing");
    }
    if (!cairn_read_bool(in, "from_client", &scene->is_from_client)) {
        return false;
    }
    cairn_buffer_append(&scene->source, content.data, content.size);
    cairn_work_budget budget = CAIRN_UNLIMITED_BUDGET;
    const cairn_parse_context context = cairn_world_parse_context(world, &budget);
    return cairn_scene_read(scene, &context, in.error) || cairn_fault_within(in.error, "scene");
}

static bool restore_epoch(cairn_world *world, cairn_fields in)
{
    double rate = world->config.tick_rate;
    if (!cairn_read_real(in, "tick_rate", CAIRN_MIN_TICK_RATE, CAIRN_MAX_TICK_RATE, &rate) ||
        !cairn_read_whole(in, "epoch", 0, CAIRN_MAX_COUNTER, &world->epoch) ||
        !cairn_read_whole(in, "joints_revision", 0, CAIRN_MAX_COUNTER,
                          &world->sim->joints_revision) ||
        !cairn_read_bool(in, "paused", &world->paused)) {
        return false;
    }
    if (rate != world->config.tick_rate) {
        cairn_world_leave_epoch(world);
    }
    return true;
}

static bool restore_slots(cairn_world *world, cairn_fields in)
{
    const msgpack_object *list = cairn_field(in, "slots");
    for (uint32_t i = 0; i < cairn_value_length(list); i += 2) {
        cairn_text name;
        cairn_bytes payload;
        if (!cairn_value_to_text(cairn_value_at(list, i), &name) ||
            !cairn_saved_bytes(cairn_value_at(list, i + 1), &payload)) {
            return cairn_refuse(in.error, "slots: do not fit the rest");
        }
        cairn_saved_slots_put(&world->slots, name, payload)->is_scripted = true;
    }
    return true;
}

/* Brings a reset that was under way to the same slice. */
static bool restore_reset(cairn_world *world, cairn_fields in)
{
    uint64_t slices = 0;
    bool fits = cairn_read_whole(in, "reset_slices", 0, UINT32_MAX, &slices) &&
                cairn_read_whole(in, "reset_client", 0, UINT64_MAX, &world->next_builder);
    for (cairn_work work = 0; fits && slices > 0; slices--) {
        fits = cairn_world_rebuild(world, &work, in.error) == CAIRN_COMMAND_UNFINISHED ||
               cairn_refuse(in.error, "reset_slices: do not fit the rest");
    }
    return fits;
}

cairn_world *cairn_checkpoint_restore_payload(cairn_bytes payload, cairn_restored_clients clients,
                                              const cairn_world_config *config, cairn_error *error)
{
    cairn_world *world = cairn_world_create_bare(config, error);
    if (!world) {
        return NULL;
    }
    cairn_saved_world saved;
    const cairn_fields in = {&saved.document.root, error};
    const bool restored =
        cairn_saved_world_parse(payload, &saved, error) && restore_scene(world, in) &&
        cairn_restore_simulation(world, &saved, clients, error) && restore_epoch(world, in) &&
        restore_slots(world, in) && (clients == CAIRN_CLIENTS_GONE || restore_reset(world, in));
    cairn_document_free(&saved.document);
    if (!restored) {
        /* Callers take `not_found` for a missing file, and would overwrite this one. */
        error->code = error->code == CAIRN_ERROR_NOT_FOUND ? CAIRN_ERROR_BAD_REQUEST : error->code;
        cairn_error_prefix(error, "cannot restore the checkpoint: ");
        cairn_world_destroy(world);
        return NULL;
    }
    return world;
}

cairn_world *cairn_checkpoint_restore(cairn_bytes file, const cairn_world_config *config,
                                      cairn_error *error)
{
    cairn_bytes payload;
    return cairn_checkpoint_unwrap(file, &payload, error)
               ? cairn_checkpoint_restore_payload(payload, CAIRN_CLIENTS_GONE, config, error)
               : NULL;
}

uint64_t cairn_checkpoint_mark(cairn_bytes payload)
{
    cairn_saved_world saved;
    cairn_error ignored;
    uint64_t mark = 0;
    if (cairn_saved_world_parse(payload, &saved, &ignored)) {
        cairn_value_to_uint(cairn_value_find(&saved.document.root, "mark"), &mark);
    }
    cairn_document_free(&saved.document);
    return mark;
}

cairn_world *cairn_checkpoint_resume(const char *path, const cairn_world_config *config,
                                     cairn_error *error)
{
    cairn_buffer file = {0};
    if (!cairn_file_read(path, CAIRN_MAX_STATE_FILE_SIZE, &file, error)) {
        return NULL;
    }
    cairn_world *world = cairn_checkpoint_restore(cairn_buffer_bytes(&file), config, error);
    if (!world) {
        cairn_error_prefix(error, "%s: ", path);
    } else if (!cairn_checkpoint_is_last(path, cairn_buffer_bytes(&file))) {
        cairn_world_leave_epoch(world);
    }
    cairn_buffer_free(&file);
    return world;
}
