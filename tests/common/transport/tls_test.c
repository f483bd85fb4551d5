#include "common/transport/tls.h"

#include "common/math/random.h"
#include "tests/support/certificate.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/socket.h>

typedef struct pair {
    cairn_transport client, server;
    cairn_error error; /* the client's */
} pair;

/* Whether the client accepts the server. The contexts are gone before the handshake begins. */
static bool connect_pair(pair *ends, cairn_test_certificate shown, const char *trusted,
                         const char *host)
{
    int sockets[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets), 0);
    setsockopt(sockets[1], SOL_SOCKET, SO_SNDBUF, &(int){1}, sizeof(int));
    *ends = (pair){{&CAIRN_TRANSPORT_TCP, sockets[0]}, {&CAIRN_TRANSPORT_TCP, sockets[1]}};
    cairn_error error;
    cairn_tls_context *server = cairn_tls_server_context(shown.path, shown.key_path, &error);
    cairn_tls_context *client = cairn_test_trust(trusted);
    cr_assert(server && cairn_tls_wrap(&ends->server, server, NULL, &error) &&
              cairn_tls_wrap(&ends->client, client, host, &error));
    cairn_tls_context_release(server);
    cairn_tls_context_release(client);
    cairn_tls_status status;
    do {
        status = cairn_tls_handshake(&ends->client, &ends->error);
    } while (cairn_tls_handshake(&ends->server, &error) == CAIRN_TLS_WAITING);
    return status == CAIRN_TLS_ESTABLISHED;
}

static void close_pair(pair *ends)
{
    ends->client.type->close(&ends->client);
    ends->server.type->close(&ends->server);
}

Test(tls, a_client_checks_the_chain_the_dates_and_the_name_or_address)
{
    cairn_scratch scratch = {0};
    const cairn_test_certificate good =
        cairn_test_certify(&scratch, "good", "DNS:*.world.example,IP:127.0.0.1,IP:::1", 1);
    const cairn_test_certificate old = cairn_test_certify(&scratch, "old", "IP:127.0.0.1", -1);
    const struct {
        cairn_test_certificate shown;
        const char *trusted, *host, *cause;
    } cases[] = {
        {good, good.path, "127.0.0.1", NULL},
        {good, good.path, "::1%lo", NULL},
        {good, good.path, "EU.world.example.", NULL},
        {good, good.path, "a.b.world.example", "hostname mismatch"},
        {good, good.path, "localhost", "hostname mismatch"},
        {good, good.path, "127.0.0.2", "IP address mismatch"},
        {good, old.path, "127.0.0.1", "not trusted"},
        {good, NULL, "127.0.0.1", "CA file"},
        {old, old.path, "127.0.0.1", "expired"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        pair ends;
        const bool is_trusted =
            connect_pair(&ends, cases[i].shown, cases[i].trusted, cases[i].host);
        cr_assert_eq(is_trusted, !cases[i].cause, "case %zu: %s", i, ends.error.message);
        cr_assert(is_trusted || (ends.error.code == CAIRN_ERROR_FORBIDDEN &&
                                 strstr(ends.error.message, cases[i].cause)),
                  "case %zu: %s", i, ends.error.message);
        close_pair(&ends);
    }
    cairn_scratch_free(&scratch);
}

Test(tls, carries_every_byte_through_a_small_socket_and_then_ends)
{
    enum {
        SIZE = 1 << 20
    };
    cairn_scratch scratch = {0};
    const cairn_test_certificate own = cairn_test_certify(&scratch, "own", "IP:127.0.0.1", 1);
    pair ends;
    cr_assert(connect_pair(&ends, own, own.path, "127.0.0.1"));
    cairn_random random = {7};
    uint8_t *sent = malloc(SIZE);
    uint8_t *received = malloc(SIZE + 1);
    for (size_t i = 0; i < SIZE; i++) {
        sent[i] = (uint8_t)cairn_random_next(&random);
    }
    size_t written = 0;
    cairn_io_result got = {CAIRN_IO_OK, 0};
    for (size_t read = 0; got.status == CAIRN_IO_OK; read += got.size) {
        const size_t left = SIZE - written;
        const size_t first = cairn_random_below(&random, 20000) % (left + 1);
        struct iovec pieces[] = {{sent + written, first}, {sent + written + first, left - first}};
        written += ends.server.type->write(&ends.server, pieces, 2).size;
        if (written == SIZE) {
            ends.server.type->shutdown(&ends.server);
        }
        const size_t room = 1 + cairn_random_below(&random, 30000) % (SIZE + 1 - read);
        got = ends.client.type->read(&ends.client, received + read, room);
        cr_assert(got.status == CAIRN_IO_OK || (got.status == CAIRN_IO_EOF && read == SIZE));
    }
    cr_assert_eq(memcmp(sent, received, SIZE), 0);
    free(sent);
    free(received);
    close_pair(&ends);
    cairn_scratch_free(&scratch);
}

Test(tls, a_record_that_was_tampered_with_fails_and_a_closed_peer_raises_no_signal)
{
    cairn_scratch scratch = {0};
    const cairn_test_certificate own = cairn_test_certify(&scratch, "own", "IP:127.0.0.1", 1);
    pair ends;
    cr_assert(connect_pair(&ends, own, own.path, "127.0.0.1"));
    char bytes[64] = "\x17\x03\x03\x00\x3b";
    cr_assert_eq(send(ends.client.socket, bytes, sizeof bytes, 0), sizeof bytes);
    cr_assert_eq(ends.server.type->read(&ends.server, bytes, 64).status, CAIRN_IO_FAILED);
    ends.server.type->close(&ends.server);
    cr_assert_eq(ends.client.type->write(&ends.client, &(struct iovec){bytes, 1}, 1).status,
                 CAIRN_IO_FAILED);
    ends.client.type->close(&ends.client);
    cairn_scratch_free(&scratch);
}

Test(tls, a_bad_file_is_named_with_its_fault)
{
    cairn_scratch scratch = {0};
    const cairn_test_certificate a = cairn_test_certify(&scratch, "a", "IP:127.0.0.1", 1);
    const cairn_test_certificate b = cairn_test_certify(&scratch, "b", "IP:127.0.0.1", 1);
    const char *locked = cairn_scratch_path(&scratch, "locked.key");
    cairn_test_process done = cairn_test_run(CAIRN_ARGV(
        "openssl", "pkey", "-in", a.key_path, "-aes128", "-passout", "pass:word", "-out", locked));
    cairn_test_process_free(&done);
    const char *const cases[][3] = {
        {cairn_scratch_path(&scratch, "absent"), a.key_path, "absent: No such file"},
        {a.path, a.path, "a.pem holds no usable private key"},
        {a.key_path, a.key_path, "a.key holds no usable certificate"},
        {a.path, b.key_path, "b.key is not that of"},
        {a.path, locked, "locked.key needs a passphrase"},
    };
    cairn_error error;
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        cr_assert_null(cairn_tls_server_context(cases[i][0], cases[i][1], &error));
        cr_assert(strstr(error.message, cases[i][2]), "%s", error.message);
    }
    cairn_scratch_free(&scratch);
}
