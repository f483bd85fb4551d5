#include "client/view/session/joint_watch.h"

#include "client/view/scene/convert.h"
#include "proto/value/writer.h"

#include <string.h>

#define CHECK_SECONDS 1.0

static void ask(cairn_joint_watch *watch, cairn_client *client)
{
    cairn_buffer command = {0};
    cairn_write_map(&command, watch->last_id == CAIRN_NO_ID ? 1 : 2);
    cairn_write_string(&command, "op");
    cairn_write_string(&command, "joints");
    if (watch->last_id != CAIRN_NO_ID) {
        cairn_write_string(&command, "after");
        cairn_write_uint(&command, watch->last_id);
    }
    if (!command.failed) {
        cairn_client_send(client, (cairn_client_value){command.data, command.size},
                          &watch->request);
    }
    cairn_buffer_free(&command);
}

void cairn_joint_watch_drop(cairn_joint_watch *watch, cairn_id joint)
{
    for (uint32_t i = 0; i < watch->joints.count; i++) {
        if (watch->joints.items[i].id == joint) {
            cairn_array_swap_remove(&watch->joints, i);
            break;
        }
    }
}

void cairn_joint_watch_poll(cairn_joint_watch *watch, cairn_client *client, double now)
{
    if (watch->request == 0 && (watch->listing || now >= watch->next_check)) {
        watch->next_check = now + CHECK_SECONDS;
        ask(watch, client);
    }
}

static uint64_t unsigned_at(cairn_client_value map, const char *key)
{
    return cairn_client_value_unsigned(cairn_client_value_get(map, key), 0);
}

static cairn_quat rotation_at(cairn_client_value map, const char *key)
{
    const cairn_vec3 v = position_to_vec3(position_at(map, key));
    const double w =
        cairn_client_value_number(cairn_client_value_at(cairn_client_value_get(map, key), 3), 1);
    const cairn_quat rotation = {v.x, v.y, v.z, fabs(w) <= 1 ? (float)w : 1};
    return quat_dot(rotation, rotation) > 0.5f ? quat_normalize(rotation) : CAIRN_QUAT_IDENTITY;
}

static cairn_joint_look look_of(cairn_client_value joint)
{
    static const char *const types[] = {
        [CAIRN_JOINT_LOOK_KNOB] = "ball",     [CAIRN_JOINT_LOOK_PIN] = "hinge",
        [CAIRN_JOINT_LOOK_RAIL] = "slider",   [CAIRN_JOINT_LOOK_ROD] = "distance",
        [CAIRN_JOINT_LOOK_CROSS] = "generic", [CAIRN_JOINT_LOOK_STRUT] = "wheel"};
    size_t size = 0;
    const char *type = cairn_client_value_text(cairn_client_value_get(joint, "type"), &size);
    for (size_t i = 0; type && i < CAIRN_COUNT_OF(types); i++) {
        if (size == strlen(types[i]) && memcmp(type, types[i], size) == 0) {
            return (cairn_joint_look)i;
        }
    }
    return CAIRN_JOINT_LOOK_KNOB;
}

static void take_page(cairn_joint_watch *watch, cairn_client_value result)
{
    const cairn_client_value list = cairn_client_value_get(result, "joints");
    const size_t count = cairn_client_value_count(list);
    for (size_t i = 0; i < count && watch->arriving.count < CAIRN_MAX_SHOWN_JOINTS; i++) {
        const cairn_client_value item = cairn_client_value_at(list, i);
        const cairn_shown_joint joint = {.id = unsigned_at(item, "id"),
                                         .look = look_of(item),
                                         .a = unsigned_at(item, "a"),
                                         .b = unsigned_at(item, "b"),
                                         .anchor_a =
                                             position_to_vec3(position_at(item, "local_anchor_a")),
                                         .anchor_b = position_at(item, "local_anchor_b"),
                                         .axis = position_to_vec3(position_at(item, "local_axis")),
                                         .rotation_b = rotation_at(item, "local_rotation_b")};
        cairn_array_push(&watch->arriving, joint);
        watch->last_id = joint.id;
    }
    watch->listing = count > 0 && watch->arriving.count < CAIRN_MAX_SHOWN_JOINTS &&
                     cairn_client_value_bool(cairn_client_value_get(result, "more"), false);
    if (!watch->listing) {
        cairn_array_free(&watch->joints);
        watch->joints = watch->arriving;
        watch->arriving = (cairn_shown_joint_array){0};
    }
}

bool cairn_joint_watch_take(cairn_joint_watch *watch, const cairn_client_reply *reply)
{
    if (watch->request == 0 || reply->request != watch->request) {
        return false;
    }
    watch->request = 0;
    const uint64_t revision = unsigned_at(reply->result, "revision");
    if (reply->code != CAIRN_CLIENT_OK) {
        watch->listing = false;
        watch->next_check = reply->code == CAIRN_CLIENT_LIMIT ? watch->next_check : INFINITY;
    } else if (watch->last_id == CAIRN_NO_ID) {
        watch->revision = revision;
        watch->arriving.count = 0;
        take_page(watch, reply->result);
    } else if (watch->listing) {
        take_page(watch, reply->result);
    } else if (revision != watch->revision) {
        watch->last_id = CAIRN_NO_ID;
        watch->listing = true;
    }
    return true;
}

void cairn_joint_watch_clear(cairn_joint_watch *watch)
{
    cairn_array_free(&watch->joints);
    cairn_array_free(&watch->arriving);
    *watch = (cairn_joint_watch){0};
}
