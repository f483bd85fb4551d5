#include "client/lib/messages/requests.h"

#include "client/lib/messages/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Made when the command is sent, so that no reply is ever lost for want of memory. */
typedef struct cairn_request {
    struct cairn_request *next;
    bool wants_reply;
    bool sets_subscription;
    cairn_buffer subscription;
    cairn_client_reply reply;
    void *storage; /* what the reply points to */
    size_t storage_size;
    union {
        cairn_client_motion motion;
        cairn_client_hit hit;
        cairn_client_world_status status;
    } typed;
} request;

static void push(cairn_request_list *list, request *item)
{
    item->next = NULL;
    *(list->last ? &list->last->next : &list->first) = item;
    list->last = item;
    list->count++;
}

/* `before` is NULL for the first. */
static request *unlink_after(cairn_request_list *list, request *before)
{
    request **link = before ? &before->next : &list->first;
    request *item = *link;
    *link = item->next;
    list->last = item->next ? list->last : before;
    list->count--;
    return item;
}

static void destroy(request *item)
{
    if (item) {
        cairn_buffer_free(&item->subscription);
        free(item->storage);
        free(item);
    }
}

cairn_client_code cairn_requests_begin(cairn_requests *requests, cairn_bytes command,
                                       bool wants_reply, uint64_t *number)
{
    if (requests->pending.count + requests->answered.count >= CAIRN_MAX_REQUESTS) {
        return CAIRN_CLIENT_LIMIT;
    }
    request *item = calloc(1, sizeof *item);
    if (!item) {
        return CAIRN_CLIENT_NO_MEMORY;
    }
    const cairn_client_value map = cairn_value_of_bytes(command);
    if (cairn_encoded_text_is(map, "op", "subscribe")) {
        cairn_buffer_append(&item->subscription, command.data, command.size);
    }
    if (item->subscription.failed) {
        destroy(item);
        return CAIRN_CLIENT_NO_MEMORY;
    }
    item->sets_subscription =
        item->subscription.size > 0 || cairn_encoded_text_is(map, "op", "unsubscribe");
    item->wants_reply = wants_reply;
    item->reply = (cairn_client_reply){.request = ++requests->last_number, .message = ""};
    push(&requests->pending, item);
    *number = item->reply.request;
    return CAIRN_CLIENT_OK;
}

static bool make_storage(cairn_requests *requests, request *item, size_t size)
{
    item->storage = size <= requests->limit - requests->bytes ? malloc(size) : NULL;
    item->storage_size = item->storage ? size : 0;
    requests->bytes += item->storage_size;
    return item->storage != NULL;
}

/* `tree` is the same result, in which a key is found without a walk over a long one. */
static void read_typed_result(request *item, const msgpack_object *tree)
{
    const cairn_client_value result = item->reply.result;
    bool is_hit = false;
    if (cairn_value_to_bool(cairn_value_find(tree, "hit"), &is_hit) && is_hit) {
        item->typed.hit = (cairn_client_hit){
            cairn_encoded_unsigned(result, "body"), cairn_encoded_vector(result, "point"),
            cairn_encoded_vector(result, "normal"), cairn_encoded_number(result, "distance")};
        item->reply.hit = &item->typed.hit;
    } else if (cairn_value_find(tree, "position") && !cairn_value_find(tree, "shape")) {
        item->typed.motion = (cairn_client_motion){
            cairn_encoded_unsigned(result, "id"),
            cairn_encoded_vector(result, "position"),
            cairn_encoded_rotation(result, "rotation"),
            cairn_encoded_vector(result, "velocity"),
            cairn_encoded_vector(result, "angular_velocity"),
            cairn_client_value_bool(cairn_client_value_get(result, "asleep"), false)};
        item->reply.motion = &item->typed.motion;
    } else if (cairn_value_find(tree, "tick") && cairn_value_find(tree, "awake")) {
        item->typed.status =
            (cairn_client_world_status){cairn_encoded_unsigned(result, "tick"),
                                        cairn_encoded_unsigned(result, "bodies"),
                                        cairn_encoded_unsigned(result, "awake"),
                                        cairn_encoded_unsigned(result, "clients"),
                                        cairn_encoded_unsigned(result, "stalls"),
                                        cairn_encoded_number(result, "dropped_seconds")};
        item->reply.status = &item->typed.status;
    }
}

/* The ids that a result lists, or the one that it is made of. */
static uint32_t find_ids(const msgpack_object *result, const msgpack_object **ids)
{
    const msgpack_object *list = cairn_value_find(result, "ids");
    list = list ? list : cairn_value_find(result, "bodies");
    *ids = cairn_value_at(list, 0);
    if (cairn_value_is(*ids, MSGPACK_OBJECT_POSITIVE_INTEGER)) {
        return cairn_value_length(list);
    }
    *ids = cairn_value_find(result, "id");
    return *ids && result->via.map.size == 1 ? 1 : 0;
}

static cairn_client_code refusal_code(cairn_client_value reply)
{
    static const cairn_client_code known[] = {CAIRN_CLIENT_BAD_REQUEST, CAIRN_CLIENT_NOT_FOUND,
                                              CAIRN_CLIENT_NAME_TAKEN,  CAIRN_CLIENT_FORBIDDEN,
                                              CAIRN_CLIENT_LIMIT,       CAIRN_CLIENT_UNSUPPORTED,
                                              CAIRN_CLIENT_STALE};
    const cairn_client_value error = cairn_client_value_get(reply, "error");
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (cairn_encoded_text_is(error, "code", cairn_client_code_name(known[i]))) {
            return known[i];
        }
    }
    return CAIRN_CLIENT_SERVER_ERROR;
}

static void keep_reply(cairn_requests *requests, request *item, const cairn_reply *read,
                       cairn_bytes payload)
{
    cairn_client_reply *reply = &item->reply;
    const msgpack_object *listed = NULL;
    const size_t id_count = read->ok ? find_ids(read->result, &listed) : 0;
    const size_t text_size = strlen(read->refusal.message) + 1;
    reply->tick = read->tick;
    if (!make_storage(requests, item, id_count * sizeof(uint64_t) + payload.size + text_size)) {
        reply->code = CAIRN_CLIENT_LIMIT;
        reply->message = "the reply does not fit the client's memory limit";
        return;
    }
    uint64_t *ids = item->storage;
    for (size_t i = 0; i < id_count; i++) {
        ids[i] = 0;
        cairn_value_to_uint(&listed[i], &ids[i]);
    }
    uint8_t *bytes = memcpy(ids + id_count, payload.data, payload.size);
    reply->ids = id_count > 0 ? ids : NULL;
    reply->id_count = id_count;
    reply->encoded = (cairn_client_value){bytes, payload.size};
    reply->message = memcpy(bytes + payload.size, read->refusal.message, text_size);
    reply->code = read->ok ? CAIRN_CLIENT_OK : refusal_code(reply->encoded);
    if (read->ok) {
        reply->result = cairn_client_value_get(reply->encoded, "result");
        read_typed_result(item, read->result);
    }
}

static bool is_worth_keeping(const cairn_requests *requests, const request *item, bool ok)
{
    return item->wants_reply || (!ok && requests->answered.count < CAIRN_MAX_UNASKED_REFUSALS);
}

bool cairn_requests_answer(cairn_requests *requests, const cairn_message *message,
                           cairn_bytes payload, cairn_error *error)
{
    cairn_reply read;
    if (!cairn_reply_read(message, &read, error)) {
        return false;
    }
    if (!requests->pending.first || requests->pending.first->reply.request != read.request) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "the reply to request %" PRIu64 " is out of turn", read.request);
    }
    request *item = unlink_after(&requests->pending, NULL);
    if (read.ok && item->sets_subscription) {
        cairn_buffer_free(&requests->subscription);
        requests->subscription = item->subscription;
        item->subscription = (cairn_buffer){0};
    }
    if (is_worth_keeping(requests, item, read.ok)) {
        keep_reply(requests, item, &read, payload);
        push(&requests->answered, item);
    } else {
        destroy(item);
    }
    return true;
}

void cairn_requests_abandon(cairn_requests *requests, const char *reason)
{
    const size_t size = strlen(reason) + 1;
    while (requests->pending.first) {
        request *item = unlink_after(&requests->pending, NULL);
        if (!is_worth_keeping(requests, item, false)) {
            destroy(item);
            continue;
        }
        item->reply.code = CAIRN_CLIENT_DISCONNECTED;
        item->reply.message = make_storage(requests, item, size)
                                  ? memcpy(item->storage, reason, size)
                                  : "the connection was lost";
        push(&requests->answered, item);
    }
}

bool cairn_requests_is_pending(const cairn_requests *requests, uint64_t number)
{
    const request *first = requests->pending.first;
    return first && first->reply.request <= number && number <= requests->last_number;
}

const cairn_client_reply *cairn_requests_take(cairn_requests *requests, uint64_t number)
{
    destroy(requests->lent);
    requests->lent = NULL;
    request *before = NULL;
    for (request *item = requests->answered.first; item; before = item, item = item->next) {
        if (number == 0 || item->reply.request == number) {
            requests->lent = unlink_after(&requests->answered, before);
            requests->bytes -= item->storage_size;
            return &item->reply;
        }
    }
    return NULL;
}

void cairn_requests_free(cairn_requests *requests)
{
    while (requests->pending.first) {
        destroy(unlink_after(&requests->pending, NULL));
    }
    while (requests->answered.first) {
        destroy(unlink_after(&requests->answered, NULL));
    }
    destroy(requests->lent);
    cairn_buffer_free(&requests->subscription);
}
