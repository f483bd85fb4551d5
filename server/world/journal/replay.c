#include "server/world/journal/replay.h"

#include "common/os/file.h"
#include "proto/stream/play.h"
#include "server/world/checkpoint/restore.h"

#include <string.h>

/* ---- Starting ---- */

static bool read_settings(cairn_fields in, cairn_world_config *config)
{
    for (const cairn_option *limit = CAIRN_WORLD_LIMIT_OPTIONS; limit->name; limit++) {
        uint64_t *value = (void *)((char *)&config->limits + limit->offset);
        if (!cairn_read_whole(in, limit->name, 1, UINT64_MAX, value)) {
            return false;
        }
    }
    return cairn_read_whole(in, "epoch", 0, CAIRN_MAX_COUNTER, &config->epoch) &&
           cairn_read_real(in, "tick-rate", CAIRN_MIN_TICK_RATE, CAIRN_MAX_TICK_RATE,
                           &config->tick_rate) &&
           cairn_read_real(in, "send-rate", 0, CAIRN_MAX_TICK_RATE, &config->send_rate) &&
           cairn_read_real(in, "history", 0, CAIRN_MAX_COMMAND_SECONDS, &config->history) &&
           cairn_read_bool(in, "no-sleep", &config->no_sleep);
}

bool cairn_replay_start(cairn_replay *replay, cairn_bytes checkpoint,
                        const cairn_journal_tail *tail, cairn_world_config config,
                        cairn_error *error)
{
    *replay = (cairn_replay){.rest = cairn_buffer_bytes(&tail->entries)};
    cairn_bytes head = tail->head;
    cairn_entry entry;
    if (!cairn_entry_take(&head, &entry)) {
        return cairn_refuse(error, "the journal does not begin with its settings");
    }
    const cairn_fields settings = {cairn_entry_value(&entry, 0), error};
    const bool is_read = read_settings(settings, &config) || cairn_fault_within(error, "settings");
    replay->is_other_engine =
        !cairn_value_is_string(cairn_field(settings, "engine"), CAIRN_VERSION);
    replay->tick_rate = config.tick_rate;
    cairn_document_free(&entry.document);
    if (!is_read || !(replay->world = cairn_checkpoint_restore_payload(
                          checkpoint, CAIRN_CLIENTS_SAVED, &config, error))) {
        return false;
    }
    replay->world->recorder = &replay->recorder;
    return true;
}

static bool open_beside(cairn_replay *replay, cairn_journal_tail *tail, const char *path,
                        cairn_world_config config, cairn_error *error)
{
    cairn_buffer file = {0};
    cairn_bytes payload;
    if (!cairn_file_read(path, CAIRN_MAX_STATE_FILE_SIZE, &file, error)) {
        return false;
    }
    cairn_buffer target = {0};
    cairn_path_follow_links(&target, path);
    const bool is_open =
        cairn_checkpoint_unwrap(cairn_buffer_bytes(&file), &payload, error) &&
        cairn_journal_tail_read(tail, cairn_buffer_text(&target), cairn_checkpoint_mark(payload), 0,
                                error) &&
        (tail->is_found ||
         cairn_refuse(error,
                      "no journal beside it continues it (see cairn-server --keep-journal)")) &&
        cairn_replay_start(replay, payload, tail, config, error);
    if (!is_open) {
        cairn_error_prefix(error, "%s: ", path);
    }
    cairn_buffer_free(&target);
    cairn_buffer_free(&file);
    return is_open;
}

bool cairn_replay_open(cairn_replay *replay, cairn_journal_tail *tail, const char *path,
                       cairn_world_config config, cairn_error *error)
{
    *replay = (cairn_replay){0};
    if (cairn_checkpoint_may_replace(path, error)) {
        return open_beside(replay, tail, path, config, error);
    }
    cairn_bytes payload;
    if (!cairn_journal_tail_read_kept(tail, path, &payload, error)) {
        return false;
    }
    if (tail->is_found) {
        return cairn_replay_start(replay, payload, tail, config, error);
    }
    cairn_journal_tail_free(tail);
    const char *suffix = NULL;
    for (const char *at = path; (at = strstr(at, CAIRN_SEGMENT_SUFFIXES[CAIRN_SEGMENT_MAIN]));
         at++) {
        suffix = at;
    }
    cairn_buffer beside = {0};
    cairn_buffer_printf(&beside, "%.*s", suffix ? (int)(suffix - path) : 0, path);
    error->code = CAIRN_ERROR_NOT_FOUND;
    const bool is_open =
        suffix && open_beside(replay, tail, cairn_buffer_text(&beside), config, error);
    cairn_buffer_free(&beside);
    if (!is_open && error->code == CAIRN_ERROR_NOT_FOUND) {
        cairn_error_set(
            error, CAIRN_ERROR_NOT_FOUND,
            "%s: it was not written with --keep-journal, so it needs its checkpoint beside it",
            path);
    }
    return is_open;
}

void cairn_replay_free(cairn_replay *replay)
{
    cairn_world_destroy(replay->world);
    cairn_journal_recorder_free(&replay->recorder);
}

/* ---- Entries. Each function is false if its entry makes no sense. ---- */

static bool read_client(const cairn_entry *entry, cairn_id *client)
{
    return cairn_value_to_uint(cairn_entry_value(entry, 0), client) && *client != CAIRN_NO_ID;
}

static bool play_command(cairn_replay *replay, const cairn_entry *entry)
{
    cairn_sight sight = {CAIRN_ALL_LAYERS};
    cairn_caller caller = {.sight = &sight};
    cairn_bytes packed;
    cairn_document command;
    cairn_error ignored;
    if (!read_client(entry, &caller.client) ||
        !cairn_value_to_bool(cairn_entry_value(entry, 1), &caller.can_command) ||
        !cairn_saved_bytes(cairn_entry_value(entry, 2), &packed) ||
        !cairn_sight_narrow(&sight, cairn_entry_value(entry, 3), &ignored) ||
        !cairn_document_parse(packed, CAIRN_DOCUMENT_ANY_SIZE, &command, &ignored)) {
        return false;
    }
    cairn_buffer result = {0};
    replay->commands++;
    replay->world->is_replaying = true;
    replay->refusals += cairn_world_execute(replay->world, caller, &command.root, &result).status ==
                        CAIRN_COMMAND_REFUSED;
    replay->world->is_replaying = false;
    cairn_buffer_free(&result);
    cairn_document_free(&command);
    return true;
}

static bool play_input(cairn_world *world, const cairn_entry *entry)
{
    cairn_id client = CAIRN_NO_ID;
    cairn_text body_name;
    double facing = 0;
    cairn_input input = {.has_facing = cairn_value_to_real(cairn_entry_value(entry, 5), &facing)};
    input.facing = (float)facing;
    if (!read_client(entry, &client) ||
        !cairn_value_to_uint(cairn_entry_value(entry, 1), &input.body) ||
        !cairn_value_to_text(cairn_entry_value(entry, 2), &body_name) ||
        !cairn_value_to_vec3(cairn_entry_value(entry, 3), &input.direction) ||
        !cairn_value_to_bool(cairn_entry_value(entry, 4), &input.jump)) {
        return false;
    }
    cairn_world_apply_input(world, client, &input, body_name);
    return true;
}

/* NULL unless the value is a string. */
static const char *to_string(const msgpack_object *value, cairn_buffer *storage)
{
    cairn_text text;
    if (!cairn_value_to_text(value, &text)) {
        return NULL;
    }
    cairn_buffer_printf(storage, "%.*s", (int)text.size, text.data);
    return cairn_buffer_text(storage);
}

static bool play_join(cairn_replay *replay, const cairn_entry *entry)
{
    cairn_buffer player = {0};
    cairn_buffer ops = {0};
    cairn_newcomer newcomer = {.player = to_string(cairn_entry_value(entry, 1), &player),
                               .ops = to_string(cairn_entry_value(entry, 2), &ops)};
    const bool is_sound = read_client(entry, &newcomer.client);
    cairn_id avatar = CAIRN_NO_ID;
    cairn_error ignored;
    replay->refusals += is_sound && !cairn_world_join(replay->world, newcomer, &avatar, &ignored);
    cairn_buffer_free(&player);
    cairn_buffer_free(&ops);
    return is_sound;
}

static bool play_departure(cairn_world *world, const cairn_entry *entry)
{
    cairn_id client = CAIRN_NO_ID;
    if (!read_client(entry, &client)) {
        return false;
    }
    cairn_world_client_left(world, client);
    return true;
}

static bool play_slot(cairn_world *world, const cairn_entry *entry)
{
    cairn_text name;
    cairn_bytes payload;
    return cairn_value_to_text(cairn_entry_value(entry, 0), &name) &&
           cairn_saved_bytes(cairn_entry_value(entry, 1), &payload) &&
           cairn_saved_slots_put(&world->slots, name, payload);
}

static bool begin_steps(cairn_replay *replay, const cairn_entry *entry)
{
    uint64_t count = 0;
    uint64_t digest = 0;
    const bool is_sound = cairn_value_to_uint(cairn_entry_value(entry, 0), &count) &&
                          cairn_value_to_uint(cairn_entry_value(entry, 1), &digest);
    replay->steps = (cairn_step_run){entry->kind, is_sound && !replay->skips_steps ? count : 0,
                                     (uint32_t)digest};
    replay->recorder.steps = (cairn_step_run){0};
    return is_sound;
}

static bool play(cairn_replay *replay, const cairn_entry *entry)
{
    replay->reserved_steps = 0;
    switch (entry->kind) {
    case CAIRN_ENTRY_STEPS:
    case CAIRN_ENTRY_FORCED_STEPS:
        return begin_steps(replay, entry);
    case CAIRN_ENTRY_RESERVATION:
        return cairn_value_to_uint(cairn_entry_value(entry, 0), &replay->reserved_steps);
    case CAIRN_ENTRY_COMMAND:
        return play_command(replay, entry);
    case CAIRN_ENTRY_INPUT:
        return play_input(replay->world, entry);
    case CAIRN_ENTRY_JOIN:
        return play_join(replay, entry);
    case CAIRN_ENTRY_DEPARTURE:
        return play_departure(replay->world, entry);
    case CAIRN_ENTRY_SLOT:
        return play_slot(replay->world, entry);
    case CAIRN_ENTRY_GAP:
        replay->met_gap = true;
        return true;
    default:
        return true;
    }
}

static bool play_until_steps(cairn_replay *replay)
{
    while (replay->steps.count == 0 && replay->rest.size > 0 && !replay->met_gap &&
           !replay->met_nonsense) {
        cairn_entry entry = {0};
        replay->met_nonsense = !cairn_entry_take(&replay->rest, &entry) || !play(replay, &entry);
        cairn_document_free(&entry.document);
        cairn_journal_recorder_clear(&replay->recorder);
    }
    return replay->steps.count > 0;
}

bool cairn_replay_step(cairn_replay *replay)
{
    if (!play_until_steps(replay)) {
        return false;
    }
    if (replay->steps.kind == CAIRN_ENTRY_FORCED_STEPS) {
        cairn_world_force_step(replay->world);
    } else {
        cairn_world_step(replay->world);
    }
    if (--replay->steps.count == 0 && !replay->has_diverged &&
        replay->recorder.steps.digest != replay->steps.digest) {
        replay->has_diverged = true;
        replay->diverged_tick = replay->world->sim->tick;
    }
    return true;
}
