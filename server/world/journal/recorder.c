#include "server/world/journal/recorder.h"

#include "common/containers/hash.h"
#include "proto/stream/play.h"
#include "server/world/definition/map_builder.h"

#include <string.h>

enum {
    KEPT_CAPACITY = 64 * 1024 /* bytes; a larger buffer is given back */
};

static void write_head(cairn_buffer *out, cairn_entry_kind kind, uint32_t values)
{
    cairn_write_array(out, 1 + values);
    cairn_write_uint(out, kind);
}

void cairn_journal_recorder_end_steps(cairn_journal_recorder *recorder)
{
    const cairn_step_run *steps = &recorder->steps;
    if (steps->count > 0) {
        write_head(&recorder->entries, steps->kind, 2);
        cairn_write_uint(&recorder->entries, steps->count);
        cairn_write_uint(&recorder->entries, steps->digest);
        recorder->has_changes |= steps->is_eventful;
        recorder->steps = (cairn_step_run){0};
    }
}

cairn_buffer *cairn_journal_recorder_begin(cairn_journal_recorder *recorder, cairn_entry_kind kind,
                                           uint32_t values)
{
    cairn_journal_recorder_end_steps(recorder);
    write_head(&recorder->entries, kind, values);
    return &recorder->entries;
}

static cairn_step_run *count_step(cairn_journal_recorder *recorder, cairn_entry_kind kind)
{
    if (recorder->steps.kind != kind) {
        const bool script_ran = recorder->steps.is_eventful;
        cairn_journal_recorder_end_steps(recorder);
        recorder->steps.kind = kind;
        recorder->steps.is_eventful = script_ran;
    }
    recorder->steps.count++;
    return &recorder->steps;
}

void cairn_journal_recorder_add_step(cairn_journal_recorder *recorder, cairn_entry_kind kind,
                                     const cairn_physics_stats *stats)
{
    if (!recorder) {
        return;
    }
    cairn_step_run *steps = count_step(recorder, kind);
    steps->is_eventful |= kind == CAIRN_ENTRY_FORCED_STEPS;
    if (stats->awake_bodies > 0 || stats->farthest_move > 0) {
        uint32_t bits = 0;
        memcpy(&bits, &stats->farthest_move, sizeof bits);
        steps->digest =
            (uint32_t)cairn_hash_word(steps->digest, (uint64_t)stats->awake_bodies << 32 | bits);
        steps->is_eventful = true;
    }
}

void cairn_journal_recorder_add_paused_step(cairn_journal_recorder *recorder)
{
    if (recorder) {
        count_step(recorder, CAIRN_ENTRY_STEPS)->is_eventful = true;
    }
}

void cairn_journal_recorder_note_script(cairn_journal_recorder *recorder)
{
    if (recorder) {
        recorder->steps.is_eventful = true;
    }
}

/* As binary, or the entry would be nested one deeper than a command may be. */
static void add_scratch_as_command(cairn_journal_recorder *recorder, cairn_caller caller)
{
    const cairn_sight *sight = caller.sight;
    const bool is_narrow = sight && (sight->layers != CAIRN_ALL_LAYERS || sight->radius > 0);
    cairn_buffer *out = cairn_journal_recorder_begin(recorder, CAIRN_ENTRY_COMMAND, 3 + is_narrow);
    cairn_write_uint(out, caller.client);
    cairn_write_bool(out, caller.can_command);
    cairn_write_binary(out, cairn_buffer_bytes(&recorder->scratch));
    if (is_narrow) {
        cairn_sight_write(out, sight);
    }
    out->failed |= recorder->scratch.failed;
    cairn_buffer_clear(&recorder->scratch);
    recorder->has_changes = true;
}

void cairn_journal_recorder_add_command(cairn_journal_recorder *recorder, cairn_caller caller,
                                        const msgpack_object *command)
{
    if (recorder) {
        cairn_write_value(&recorder->scratch, command);
        add_scratch_as_command(recorder, caller);
    }
}

void cairn_journal_recorder_add_batch(cairn_journal_recorder *recorder, cairn_caller caller,
                                      const msgpack_object *commands)
{
    if (recorder) {
        cairn_map_builder map = cairn_map_open(&recorder->scratch);
        cairn_write_string(cairn_map_key(&map, "op"), "batch");
        cairn_write_value(cairn_map_key(&map, "commands"), commands);
        cairn_map_close(&map);
        add_scratch_as_command(recorder, caller);
    }
}

void cairn_journal_recorder_add_input(cairn_journal_recorder *recorder, cairn_id client,
                                      const cairn_input *input, cairn_text body_name)
{
    if (!recorder) {
        return;
    }
    cairn_buffer *out =
        cairn_journal_recorder_begin(recorder, CAIRN_ENTRY_INPUT, 5 + input->has_facing);
    cairn_write_uint(out, client);
    cairn_write_uint(out, input->body);
    cairn_write_text(out, body_name);
    cairn_write_vec3(out, input->direction);
    cairn_write_bool(out, input->jump);
    if (input->has_facing) {
        cairn_write_float(out, input->facing);
    }
    recorder->has_changes = true;
}

void cairn_journal_recorder_add_join(cairn_journal_recorder *recorder, cairn_newcomer newcomer)
{
    if (!recorder) {
        return;
    }
    cairn_buffer *out =
        cairn_journal_recorder_begin(recorder, CAIRN_ENTRY_JOIN, newcomer.player ? 3 : 1);
    cairn_write_uint(out, newcomer.client);
    if (newcomer.player) {
        cairn_write_string(out, newcomer.player);
        cairn_write_text(out, cairn_text_of(newcomer.ops));
        recorder->has_changes = true;
    }
}

/* A restart drops every client anyway, so a departure needs no sync. */
void cairn_journal_recorder_add_departure(cairn_journal_recorder *recorder, cairn_id client)
{
    if (recorder) {
        cairn_write_uint(cairn_journal_recorder_begin(recorder, CAIRN_ENTRY_DEPARTURE, 1), client);
    }
}

void cairn_journal_recorder_add_slot(cairn_journal_recorder *recorder, cairn_text name,
                                     cairn_bytes payload)
{
    if (recorder) {
        cairn_buffer *out = cairn_journal_recorder_begin(recorder, CAIRN_ENTRY_SLOT, 2);
        cairn_write_text(out, name);
        cairn_write_binary(out, payload);
    }
}

void cairn_journal_recorder_add_settings(cairn_journal_recorder *recorder,
                                         const cairn_world_config *config)
{
    cairn_map_builder map =
        cairn_map_open(cairn_journal_recorder_begin(recorder, CAIRN_ENTRY_SETTINGS, 1));
    cairn_write_string(cairn_map_key(&map, "engine"), CAIRN_VERSION);
    cairn_write_uint(cairn_map_key(&map, "epoch"), config->epoch);
    cairn_write_real(cairn_map_key(&map, "tick-rate"), config->tick_rate);
    cairn_write_real(cairn_map_key(&map, "send-rate"), config->send_rate);
    cairn_write_real(cairn_map_key(&map, "history"), config->history);
    cairn_write_bool(cairn_map_key(&map, "no-sleep"), config->no_sleep);
    for (const cairn_option *limit = CAIRN_WORLD_LIMIT_OPTIONS; limit->name; limit++) {
        uint64_t value = 0;
        memcpy(&value, (const char *)&config->limits + limit->offset, sizeof value);
        cairn_write_uint(cairn_map_key(&map, limit->name), value);
    }
    cairn_map_close(&map);
}

void cairn_journal_recorder_clear(cairn_journal_recorder *recorder)
{
    if (recorder->entries.capacity > KEPT_CAPACITY) {
        cairn_journal_recorder_free(recorder);
    }
    cairn_buffer_clear(&recorder->entries);
    recorder->has_changes = false;
}

void cairn_journal_recorder_free(cairn_journal_recorder *recorder)
{
    cairn_buffer_free(&recorder->entries);
    cairn_buffer_free(&recorder->scratch);
}
