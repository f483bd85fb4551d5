#include "server/host/admin.h"

#include "proto/schema/fields.h"
#include "proto/value/writer.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *name;
    cairn_keys keys;
} OPS[CAIRN_ADMIN_OP_COUNT] = {
    [CAIRN_ADMIN_CREATE] = {"create_world", {"world scene", NULL, "op epoch"}},
    [CAIRN_ADMIN_REMOVE] = {"remove_world", {"world", NULL, "op epoch"}},
    [CAIRN_ADMIN_LIST] = {"worlds", {NULL, "after", "op epoch"}},
};

cairn_world_name cairn_world_name_of(cairn_text text)
{
    cairn_world_name name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)text.size, text.data);
    return name;
}

cairn_admin_op cairn_admin_op_of(const msgpack_object *command)
{
    const msgpack_object *name = cairn_value_find(command, "op");
    cairn_admin_op op = 0;
    while (op < CAIRN_ADMIN_OP_COUNT && !cairn_value_is_word(name, OPS[op].name)) {
        op++;
    }
    return op;
}

static bool check_right(const cairn_backend_request *request, const char *op, cairn_error *error)
{
    if (request->role != CAIRN_ROLE_CONTROL) {
        return cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                          "op: %s needs control, which this client does not have", op);
    }
    return !request->is_confined ||
           cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                      "op: %s needs a token with no \"world\" claim, and this client's has one",
                      op);
}

static bool check_epoch(cairn_fields in, uint64_t epoch)
{
    uint64_t given = epoch;
    return cairn_read_whole(in, "epoch", 0, UINT64_MAX, &given) &&
           (given == epoch ||
            cairn_fail(in.error, CAIRN_ERROR_STALE,
                       "epoch: is %" PRIu64 ", but this client's world is in epoch %" PRIu64, given,
                       epoch));
}

static bool read_world(cairn_fields in, const char *key, cairn_world_name *name)
{
    const msgpack_object *value = cairn_field(in, key);
    cairn_text text = cairn_text_of(NULL);
    if (value && !cairn_value_to_text(value, &text)) {
        return cairn_refuse(in.error, "%s: must be a world's name, not %s", key,
                            cairn_value_kind(value));
    }
    const bool is_start = text.size == 0 && !cairn_text_equals(cairn_text_of(key), "world");
    if (!is_start && !cairn_world_name_check(text, in.error)) {
        cairn_error_prefix(in.error, "%s: ", key);
        return false;
    }
    *name = cairn_world_name_of(text);
    return true;
}

static bool read_scene(cairn_fields in, cairn_scene_source *scene)
{
    const msgpack_object *value = cairn_field(in, "scene");
    cairn_text name;
    if (cairn_value_is(value, MSGPACK_OBJECT_MAP)) {
        cairn_write_value(&scene->map, value);
        if (scene->map.failed) {
            cairn_out_of_memory();
        }
        return true;
    }
    if (!cairn_value_to_text(value, &name)) {
        return cairn_refuse(in.error, "scene: must be a map or a scene's name, not %s",
                            cairn_value_kind(value));
    }
    /* The rules for a world's name also keep this one within its folder. */
    if (!cairn_world_name_check(name, in.error)) {
        return cairn_refuse(in.error,
                            "scene: %s is no scene's name: give that of a built-in one or of one "
                            "in --scene-dir, with no folder",
                            cairn_quote(name).text);
    }
    scene->name = cairn_world_name_of(name);
    return true;
}

cairn_admin_command *cairn_admin_read(const cairn_backend_request *request,
                                      const msgpack_object *command, uint64_t epoch,
                                      cairn_error *error)
{
    const cairn_fields in = {command, error};
    cairn_admin_command read = {.op = cairn_admin_op_of(command)};
    if (check_right(request, OPS[read.op].name, error) &&
        cairn_fields_check(in, OPS[read.op].keys) && check_epoch(in, epoch) &&
        read_world(in, read.op == CAIRN_ADMIN_LIST ? "after" : "world", &read.world) &&
        (read.op != CAIRN_ADMIN_CREATE || read_scene(in, &read.scene))) {
        return cairn_duplicate(&read, sizeof read);
    }
    cairn_fault_finish(error, OPS[read.op].name);
    return NULL;
}

static void answer(const cairn_admin_command *command, cairn_bytes result,
                   const cairn_error *refusal)
{
    const cairn_backend_request resume = {.client = command->request->client,
                                          .kind = CAIRN_REQUEST_RESUME,
                                          .backend_flags = (uint8_t)(refusal ? refusal->code : 0)};
    if (refusal) {
        cairn_service_refuse(command->service, command->request, command->tick, refusal);
    } else {
        cairn_service_reply(command->service, command->request, command->tick, result,
                            command->op == CAIRN_ADMIN_LIST);
    }
    cairn_route_post(command->route, cairn_duplicate(&resume, sizeof resume));
}

void cairn_admin_finish(cairn_admin_command *command, cairn_bytes result,
                        const cairn_error *refusal)
{
    if (command->request) {
        answer(command, result, refusal);
    }
    cairn_route_release(command->route);
    cairn_buffer_free(&command->scene.map);
    free(command);
}

void cairn_world_page_write(cairn_buffer *out, const cairn_buffer *rows, uint32_t count,
                            bool has_more)
{
    cairn_write_map(out, 2);
    cairn_write_string(out, "worlds");
    cairn_write_array(out, count);
    cairn_buffer_append(out, rows->data, rows->size);
    cairn_write_string(out, "more");
    cairn_write_bool(out, has_more);
    if (rows->failed || out->failed) {
        cairn_out_of_memory();
    }
}

void cairn_world_summary_write(cairn_buffer *out, const cairn_world_summary *summary,
                               const char *server)
{
    const cairn_named_limit figures[] = {{"bodies", summary->bodies},
                                         {"awake", summary->awake},
                                         {"clients", summary->clients},
                                         {"tick", summary->tick}};
    cairn_write_map(out, 1 + (uint32_t)CAIRN_COUNT_OF(figures) + (server != NULL));
    cairn_write_string(out, "name");
    cairn_write_string(out, summary->name.text);
    for (size_t i = 0; i < CAIRN_COUNT_OF(figures); i++) {
        cairn_write_string(out, figures[i].name);
        cairn_write_uint(out, figures[i].value);
    }
    if (server) {
        cairn_write_string(out, "server");
        cairn_write_string(out, server);
    }
}
