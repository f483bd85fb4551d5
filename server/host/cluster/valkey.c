#include "server/host/cluster/valkey.h"

#include "common/transport/lookup.h"

#include <hiredis/async.h>
#include <inttypes.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include <hiredis/adapters/libuv.h>

extern const char CAIRN_DIRECTORY_SCRIPT[];

/* Seconds. */
static const double TIMEOUT = 2;
static const double RETRY_INTERVAL = 0.2;

enum {
    SHA1_DIGITS = 40,
    FIXED_WORDS = 5 /* EVALSHA, the digest, the number of keys, the op and the id */
};

struct cairn_valkey {
    cairn_valkey_config config;
    uv_loop_t *loop;
    cairn_lookup *lookup;
    uint32_t failures;        /* each attempt after one takes the name's next address */
    cairn_address endpoint;   /* in numbers, or hiredis would block to look it up */
    redisAsyncContext *calls; /* these two are NULL once hiredis has freed them */
    redisAsyncContext *news;
    char digest[SHA1_DIGITS + 1]; /* of the script; empty until the link is up */
    uint32_t unanswered;
    double now, heard_at, retry_at;
    cairn_error failure; /* the first; the next tick ends the link */
};

typedef struct pending_call {
    cairn_valkey_callback *done;
    void *context;
} pending_call;

static void note_failure(cairn_valkey *valkey, cairn_error_code code, const char *cause)
{
    if (valkey->failure.code == CAIRN_ERROR_NONE) {
        cairn_error_set(&valkey->failure, code, "%s", cause);
    }
}

bool cairn_valkey_is_up(const cairn_valkey *valkey)
{
    return valkey->digest[0] && valkey->failure.code == CAIRN_ERROR_NONE;
}

static bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* NULL unless it is a success. */
static const redisReply *check_reply(const redisAsyncContext *connection, const redisReply *reply)
{
    cairn_valkey *valkey = connection->data;
    valkey->heard_at = valkey->now;
    if (!reply) {
        note_failure(valkey, CAIRN_ERROR_IO, connection->err ? connection->errstr : "closed");
    } else if (reply->type != REDIS_REPLY_ERROR) {
        return reply;
    } else if (has_prefix(reply->str, "NOAUTH")) {
        note_failure(valkey, CAIRN_ERROR_FORBIDDEN,
                     "it needs a password (--cluster-password-file)");
    } else if (has_prefix(reply->str, "VOLUME ")) {
        note_failure(valkey, CAIRN_ERROR_FORBIDDEN, reply->str + strlen("VOLUME "));
    } else {
        note_failure(valkey, CAIRN_ERROR_IO, reply->str);
    }
    return NULL;
}

/* ---- Connecting ---- */

static void on_end(const redisAsyncContext *connection, int status)
{
    (void)status;
    cairn_valkey *valkey = connection->data;
    check_reply(connection, NULL);
    valkey->calls = valkey->calls == connection ? NULL : valkey->calls;
    valkey->news = valkey->news == connection ? NULL : valkey->news;
}

static void on_connect(const redisAsyncContext *connection, int status)
{
    if (status != REDIS_OK) {
        on_end(connection, status);
    }
}

/* The text of a refusal is left out, since it may quote the password. */
static void on_authenticated(redisAsyncContext *connection, void *answer, void *unused)
{
    (void)unused;
    const redisReply *reply = answer;
    if (reply && reply->type == REDIS_REPLY_ERROR) {
        note_failure(connection->data, CAIRN_ERROR_FORBIDDEN,
                     "it refused the password, or has none");
    }
}

static redisAsyncContext *dial(cairn_valkey *valkey)
{
    redisAsyncContext *connection = redisAsyncConnect(valkey->endpoint.host, valkey->endpoint.port);
    if (!connection) {
        cairn_out_of_memory();
    }
    if (connection->err || redisLibuvAttach(connection, valkey->loop) != REDIS_OK) {
        note_failure(valkey, CAIRN_ERROR_IO,
                     connection->err ? connection->errstr : "cannot watch the socket");
        redisAsyncFree(connection);
        return NULL;
    }
    connection->data = valkey;
    redisAsyncSetConnectCallback(connection, on_connect);
    redisAsyncSetDisconnectCallback(connection, on_end);
    const cairn_token *password = &valkey->config.password;
    if (password->size > 0) {
        redisAsyncCommand(connection, on_authenticated, NULL, "AUTH %b", password->text,
                          password->size);
    }
    return connection;
}

static void on_published(redisAsyncContext *connection, void *reply, void *unused)
{
    (void)unused;
    const cairn_valkey *valkey = connection->data;
    if (reply) {
        valkey->config.on_news(valkey->config.context);
    }
}

static void on_script_loaded(redisAsyncContext *connection, void *answer, void *unused)
{
    (void)unused;
    cairn_valkey *valkey = connection->data;
    const redisReply *reply = check_reply(connection, answer);
    valkey->unanswered--;
    if (reply && reply->type == REDIS_REPLY_STRING && (valkey->news = dial(valkey))) {
        snprintf(valkey->digest, sizeof valkey->digest, "%s", reply->str);
        redisAsyncCommand(valkey->news, on_published, NULL, "SUBSCRIBE cairn:inbox:%s",
                          valkey->config.id);
        valkey->config.on_news(valkey->config.context);
    } else {
        note_failure(valkey, CAIRN_ERROR_IO, "it did not load the script");
    }
}

static void dial_calls(cairn_valkey *valkey, const struct addrinfo *endpoints)
{
    uint32_t count = 0;
    for (const struct addrinfo *each = endpoints; each; each = each->ai_next) {
        count++;
    }
    for (uint32_t skip = valkey->failures % count; skip > 0; skip--) {
        endpoints = endpoints->ai_next;
    }
    valkey->endpoint = cairn_address_of(endpoints->ai_addr);
    cairn_error ignored; /* the last password stays */
    cairn_token_reload(valkey->config.password_file, &valkey->config.password, &ignored);
    if ((valkey->calls = dial(valkey))) {
        valkey->heard_at = valkey->now;
        valkey->unanswered++;
        redisAsyncCommand(valkey->calls, on_script_loaded, NULL, "SCRIPT LOAD %s",
                          CAIRN_DIRECTORY_SCRIPT);
    }
}

static void advance_attempt(cairn_valkey *valkey)
{
    if (!valkey->lookup && !(valkey->lookup = cairn_lookup_start(&valkey->config.address))) {
        cairn_out_of_memory();
    }
    if (!cairn_lookup_poll(valkey->lookup)) {
        return;
    }
    cairn_error error;
    const struct addrinfo *endpoints = cairn_lookup_result(valkey->lookup, &error);
    if (endpoints) {
        dial_calls(valkey, endpoints);
    } else {
        note_failure(valkey, CAIRN_ERROR_IO, error.message);
    }
    cairn_lookup_release(valkey->lookup);
    valkey->lookup = NULL;
}

/* The adapter of hiredis 0.14 drops the errors that libuv reports, such as a refused connect. */
static void check_socket(cairn_valkey *valkey, const redisAsyncContext *connection)
{
    int cause = 0;
    if (connection &&
        getsockopt(connection->c.fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause}) ==
            0 &&
        cause != 0) {
        note_failure(valkey, CAIRN_ERROR_IO, strerror(cause));
    }
}

void cairn_valkey_close(cairn_valkey *valkey)
{
    note_failure(valkey, CAIRN_ERROR_IO, "closed");
    if (valkey->calls) {
        redisAsyncFree(valkey->calls);
    }
    if (valkey->news) {
        redisAsyncFree(valkey->news);
    }
    valkey->calls = valkey->news = NULL;
    valkey->digest[0] = '\0';
}

void cairn_valkey_tick(cairn_valkey *valkey, double now)
{
    valkey->now = now;
    check_socket(valkey, valkey->calls);
    check_socket(valkey, valkey->news);
    if (valkey->unanswered > 0 && now - valkey->heard_at > TIMEOUT) {
        note_failure(valkey, CAIRN_ERROR_IO, "it does not answer");
    }
    if (valkey->failure.code != CAIRN_ERROR_NONE) {
        const cairn_error cause = valkey->failure;
        valkey->failures += !valkey->digest[0];
        cairn_valkey_close(valkey);
        valkey->failure.code = CAIRN_ERROR_NONE;
        valkey->retry_at = now + RETRY_INTERVAL;
        valkey->config.on_loss(valkey->config.context, &cause);
    } else if (!valkey->calls && now >= valkey->retry_at) {
        advance_attempt(valkey);
    }
}

cairn_valkey *cairn_valkey_create(uv_loop_t *loop, const cairn_valkey_config *config)
{
    const cairn_valkey valkey = {.config = *config, .loop = loop};
    return cairn_duplicate(&valkey, sizeof valkey);
}

void cairn_valkey_destroy(cairn_valkey *valkey)
{
    if (valkey) {
        cairn_lookup_release(valkey->lookup);
        free(valkey);
    }
}

/* ---- Calls ---- */

void cairn_valkey_add_bytes(cairn_valkey_arguments *arguments, cairn_bytes bytes)
{
    if (!cairn_buffer_reserve(&arguments->bytes, bytes.size + 1)) { /* so that it is never NULL */
        cairn_out_of_memory();
    }
    cairn_buffer_append(&arguments->bytes, bytes.data, bytes.size);
    cairn_array_push(&arguments->sizes, bytes.size);
}

void cairn_valkey_add_text(cairn_valkey_arguments *arguments, const char *text)
{
    cairn_valkey_add_bytes(arguments, (cairn_bytes){(const uint8_t *)text, strlen(text)});
}

void cairn_valkey_add_number(cairn_valkey_arguments *arguments, uint64_t number)
{
    char text[sizeof "18446744073709551615"];
    snprintf(text, sizeof text, "%" PRIu64, number);
    cairn_valkey_add_text(arguments, text);
}

static void on_reply(redisAsyncContext *connection, void *reply, void *context)
{
    const pending_call call = *(pending_call *)context;
    free(context);
    ((cairn_valkey *)connection->data)->unanswered--;
    const redisReply *checked = check_reply(connection, reply);
    if (call.done) {
        call.done(call.context, checked);
    }
}

static bool send_call(cairn_valkey *valkey, const char *op, const cairn_valkey_arguments *arguments,
                      pending_call call)
{
    const char *const fixed[FIXED_WORDS] = {"EVALSHA", valkey->digest, "0", op, valkey->config.id};
    const uint32_t count = FIXED_WORDS + arguments->sizes.count;
    const char **words = cairn_allocate(count, sizeof *words);
    size_t *sizes = cairn_allocate(count, sizeof *sizes);
    for (uint32_t i = 0; i < FIXED_WORDS; i++) {
        words[i] = fixed[i];
        sizes[i] = strlen(fixed[i]);
    }
    const char *next = (const char *)arguments->bytes.data;
    for (uint32_t i = FIXED_WORDS; i < count; next += sizes[i++]) {
        words[i] = next;
        sizes[i] = arguments->sizes.items[i - FIXED_WORDS];
    }
    pending_call *pending = cairn_duplicate(&call, sizeof call);
    const bool is_sent = redisAsyncCommandArgv(valkey->calls, on_reply, pending, (int)count, words,
                                               sizes) == REDIS_OK;
    if (!is_sent) {
        free(pending);
    } else if (valkey->unanswered++ == 0) {
        valkey->heard_at = valkey->now;
    }
    free(words);
    free(sizes);
    return is_sent;
}

void cairn_valkey_call(cairn_valkey *valkey, const char *op, cairn_valkey_arguments *arguments,
                       cairn_valkey_callback *done, void *context)
{
    cairn_valkey_arguments none = {0};
    arguments = arguments ? arguments : &none;
    const bool is_sent = cairn_valkey_is_up(valkey) &&
                         send_call(valkey, op, arguments, (pending_call){done, context});
    cairn_buffer_free(&arguments->bytes);
    cairn_array_free(&arguments->sizes);
    if (!is_sent && done) {
        done(context, NULL);
    }
}

const redisReply *cairn_valkey_item(const redisReply *array, size_t index)
{
    static const redisReply NIL = {.type = REDIS_REPLY_NIL};
    return array->type == REDIS_REPLY_ARRAY && index < array->elements ? array->element[index]
                                                                       : &NIL;
}

const char *cairn_valkey_text(const redisReply *array, size_t index)
{
    const redisReply *item = cairn_valkey_item(array, index);
    return item->type == REDIS_REPLY_STRING ? item->str : "";
}
