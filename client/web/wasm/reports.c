/* The calls that give maps. Their keys are those of src/types.ts. */
#include "client/lib/messages/command.h"
#include "client/lib/messages/values.h"
#include "client/web/wasm/module.h"

static void put_number(cairn_map_writer *map, const char *key, double value)
{
    cairn_write_real(cairn_map_writer_key(map, key), value);
}

static void put_count(cairn_map_writer *map, const char *key, uint64_t value)
{
    cairn_write_uint(cairn_map_writer_key(map, key), value);
}

static void put_flag(cairn_map_writer *map, const char *key, bool value)
{
    cairn_write_bool(cairn_map_writer_key(map, key), value);
}

static void put_text(cairn_map_writer *map, const char *key, const char *text)
{
    cairn_write_string(cairn_map_writer_key(map, key), text);
}

/* These two leave out what is absent. */
static void put_id(cairn_map_writer *map, const char *key, cairn_id id)
{
    if (id != CAIRN_NO_ID) {
        put_count(map, key, id);
    }
}

static void put_value(cairn_map_writer *map, const char *key, cairn_client_value value)
{
    if (value.size > 0) {
        cairn_buffer_append(cairn_map_writer_key(map, key), value.data, value.size);
    }
}

static const cairn_bytes *finish(cairn_web_client *web, const cairn_map_writer *map)
{
    cairn_map_writer_end(map);
    return cairn_web_result(web);
}

uint32_t cairn_web_status_key(const cairn_web_client *web)
{
    const cairn_client *client = web->client;
    return client->connection.follower.failures << 16 | (uint32_t)client->health.code << 8 |
           (uint32_t)client->health.state << 1 | cairn_client_is_ready(client);
}

const char *cairn_web_code_name(cairn_client_code code)
{
    return cairn_client_code_name(code);
}

const cairn_bytes *cairn_web_info(cairn_web_client *web)
{
    const cairn_client_info *info = cairn_client_get_info(web->client);
    cairn_map_writer map = cairn_map_writer_begin(&web->output);
    put_text(&map, "state", cairn_client_state_name(info->state));
    put_text(&map, "code", cairn_client_code_name(info->code));
    put_text(&map, "reason", info->reason);
    put_flag(&map, "ready", cairn_client_is_ready(web->client));
    put_value(&map, "welcome", info->welcome);
    put_number(&map, "retryIn", info->retry_in);
    put_count(&map, "attempts", info->attempts);
    put_count(&map, "reconnects", info->reconnects);
    put_count(&map, "epoch", info->epoch);
    put_count(&map, "tick", info->tick);
    put_number(&map, "sendRate", info->send_rate);
    put_count(&map, "bytesReceived", info->bytes_received);
    put_number(&map, "bytesPerSecond", info->bytes_per_second);
    put_number(&map, "roundTrip", info->round_trip);
    put_number(&map, "delay", info->delay);
    put_number(&map, "jitter", info->jitter);
    put_number(&map, "buffered", info->buffered);
    put_count(&map, "stalls", info->stalls);
    put_number(&map, "droppedSeconds", info->dropped_seconds);
    return finish(web, &map);
}

const cairn_bytes *cairn_web_play(cairn_web_client *web)
{
    const cairn_client_play *play = cairn_client_get_play(web->client);
    cairn_map_writer map = cairn_map_writer_begin(&web->output);
    put_id(&map, "body", play->body);
    put_id(&map, "ground", play->ground);
    put_flag(&map, "predicted", play->predicted);
    cairn_map_writer_vector(&map, "serverPosition", &play->server_position);
    cairn_map_writer_vector(&map, "velocity", &play->velocity);
    put_count(&map, "inputs", play->inputs);
    put_number(&map, "inputLatency", play->input_latency);
    put_count(&map, "corrections", play->corrections);
    put_number(&map, "largestCorrection", play->largest_correction);
    return finish(web, &map);
}

const cairn_bytes *cairn_web_next_reply(cairn_web_client *web)
{
    const cairn_client_reply *reply = cairn_client_next_reply(web->client);
    if (!reply) {
        return cairn_web_result(web);
    }
    cairn_map_writer map = cairn_map_writer_begin(&web->output);
    put_count(&map, "request", reply->request);
    put_text(&map, "code", cairn_client_code_name(reply->code));
    put_text(&map, "message", reply->message);
    put_value(&map, "result", reply->result);
    return finish(web, &map);
}

const cairn_bytes *cairn_web_next_event(cairn_web_client *web, bool shown)
{
    const cairn_client_event *event =
        shown ? cairn_client_next_shown_event(web->client) : cairn_client_next_event(web->client);
    if (!event) {
        return cairn_web_result(web);
    }
    cairn_map_writer map = cairn_map_writer_begin(&web->output);
    if (event->type == CAIRN_CLIENT_EVENT_LOST) {
        put_text(&map, "type", "lost");
        put_count(&map, "count", event->lost_count);
    } else {
        put_number(&map, "time", event->time);
        cairn_map_writer_end_with(&map, event->encoded);
    }
    return finish(web, &map);
}

const cairn_bytes *cairn_web_raycast(cairn_web_client *web)
{
    const cairn_client_value given = cairn_web_argument(web);
    cairn_client_cast cast = CAIRN_CLIENT_CAST_INIT;
    cast.origin = cairn_encoded_vector(given, "origin");
    cast.direction = cairn_encoded_vector(given, "direction");
    cast.distance = cairn_encoded_number(given, "distance");
    cast.ignore = cairn_encoded_unsigned(given, "ignore");
    cast.mask =
        (uint32_t)cairn_client_value_unsigned(cairn_client_value_get(given, "mask"), cast.mask);
    cast.types = (uint32_t)cairn_encoded_unsigned(given, "types");
    cast.sensors = cairn_client_value_bool(cairn_client_value_get(given, "sensors"), false);
    const cairn_client_hit *hit = NULL;
    const cairn_client_code code = cairn_client_cast_shown(web->client, &cast, &hit);
    cairn_map_writer map = cairn_map_writer_begin(&web->output);
    put_text(&map, "code", cairn_client_code_name(code));
    if (hit) {
        put_count(&map, "body", hit->body);
        cairn_map_writer_vector(&map, "point", &hit->point);
        cairn_map_writer_vector(&map, "normal", &hit->normal);
        put_number(&map, "distance", hit->distance);
    }
    return finish(web, &map);
}
