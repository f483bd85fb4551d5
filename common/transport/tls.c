#include "common/transport/tls_bio.h"
#include "common/transport/tls_context.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <string.h>

enum {
    RECORD_SIZE = SSL3_RT_MAX_PLAIN_LENGTH,
};

typedef struct session {
    cairn_tls_bio bio;
    SSL *ssl;
    cairn_tls_context *context;
    cairn_io_status input; /* how the input has ended, or OK */
    bool needs_input;      /* what OpenSSL has read ahead is less than a record */
    bool is_closing;       /* the output ends when `unsent` has gone */
} session;

static cairn_io_status flush(session *self)
{
    const cairn_io_status status = cairn_transport_send(&self->bio.below, &self->bio.unsent);
    if (status != CAIRN_IO_OK) {
        cairn_buffer_clear(&self->bio.unsent); /* or its caller would wait to write it for ever */
    }
    if (self->is_closing && self->bio.unsent.size == 0) {
        self->is_closing = false;
        self->bio.below.type->shutdown(&self->bio.below);
    }
    return status;
}

static cairn_io_status fail(const session *self)
{
    ERR_clear_error();
    errno = self->bio.failure != 0 ? self->bio.failure : EPROTO;
    return CAIRN_IO_FAILED;
}

static bool has_pending_input(const cairn_transport *transport)
{
    const session *self = transport->state;
    return self->input != CAIRN_IO_OK || (!self->needs_input && SSL_has_pending(self->ssl));
}

/* SSL_get_error would need the thread's error queue to be cleared before every read. */
static cairn_io_status status_after_no_data(const SSL *ssl)
{
    if (SSL_get_shutdown(ssl) & SSL_RECEIVED_SHUTDOWN) {
        return CAIRN_IO_EOF;
    }
    return SSL_want_read(ssl) && BIO_should_read(SSL_get_rbio(ssl)) ? CAIRN_IO_OK : CAIRN_IO_FAILED;
}

/* An end that follows some bytes is reported by the next call. */
static cairn_io_result tls_read(cairn_transport *transport, void *buffer, size_t capacity)
{
    session *self = transport->state;
    size_t total = 0;
    self->bio.allowance = capacity + SSL3_RT_MAX_PACKET_SIZE;
    while (self->input == CAIRN_IO_OK && total < capacity &&
           (total == 0 || has_pending_input(transport))) {
        size_t size = 0;
        self->needs_input =
            !SSL_read_ex(self->ssl, (char *)buffer + total, capacity - total, &size);
        total += size;
        if (self->needs_input) {
            self->input = status_after_no_data(self->ssl);
            break;
        }
    }
    const cairn_io_status status = self->input == CAIRN_IO_FAILED ? fail(self) : self->input;
    if (status == CAIRN_IO_EOF) {
        ERR_clear_error(); /* of a fatal alert */
    }
    return (cairn_io_result){total > 0 ? CAIRN_IO_OK : status, total};
}

/* The plain text of the next record, from the caller's bytes after the first `skipped`. Short
 * pieces are gathered in `room`, since each record costs a tag and a system call. */
static cairn_bytes next_record(const struct iovec *pieces, size_t count, size_t skipped,
                               uint8_t room[RECORD_SIZE])
{
    size_t size = 0;
    for (size_t i = 0; i < count && size < RECORD_SIZE; i++) {
        if (skipped >= pieces[i].iov_len) {
            skipped -= pieces[i].iov_len;
            continue;
        }
        const uint8_t *start = (const uint8_t *)pieces[i].iov_base + skipped;
        const size_t left = pieces[i].iov_len - skipped;
        const size_t part = left < RECORD_SIZE - size ? left : RECORD_SIZE - size;
        if (size == 0 && (part == RECORD_SIZE || i + 1 == count)) {
            return (cairn_bytes){start, part};
        }
        memcpy(room + size, start, part);
        size += part;
        skipped = 0;
    }
    return (cairn_bytes){room, size};
}

/* Stops at the first record that the socket does not take whole, so it holds at most one. */
static cairn_io_result tls_write(cairn_transport *transport, struct iovec *pieces, size_t count)
{
    session *self = transport->state;
    cairn_io_result result = {CAIRN_IO_OK, 0};
    uint8_t room[RECORD_SIZE];
    while ((result.status = flush(self)) == CAIRN_IO_OK && self->bio.unsent.size == 0) {
        const cairn_bytes record = next_record(pieces, count, result.size, room);
        size_t written = 0;
        if (record.size == 0) {
            break;
        }
        if (!SSL_write_ex(self->ssl, record.data, record.size, &written)) {
            return (cairn_io_result){fail(self), result.size};
        }
        result.size += written;
    }
    return result;
}

static bool has_pending_output(const cairn_transport *transport)
{
    const session *self = transport->state;
    return self->bio.unsent.size > 0 || self->bio.below.type->has_pending_output(&self->bio.below);
}

static void tls_shutdown(cairn_transport *transport)
{
    session *self = transport->state;
    if (SSL_get_shutdown(self->ssl) & SSL_SENT_SHUTDOWN) {
        return;
    }
    if (self->input != CAIRN_IO_FAILED && SSL_is_init_finished(self->ssl) &&
        SSL_shutdown(self->ssl) < 0) {
        ERR_clear_error();
    }
    self->is_closing = true;
    flush(self); /* the next write meets a failure again */
}

static void free_session(session *self)
{
    SSL_free(self->ssl);
    cairn_tls_context_release(self->context);
    cairn_buffer_free(&self->bio.unsent);
    free(self);
}

/* The closing alert gets one try. */
static void tls_close(cairn_transport *transport)
{
    session *self = transport->state;
    tls_shutdown(transport);
    self->bio.below.type->close(&self->bio.below);
    free_session(self);
}

static const cairn_transport_type TLS = {tls_read,          tls_write,    has_pending_output,
                                         has_pending_input, tls_shutdown, tls_close};

/* A certificate names neither an address's zone nor the root's dot. An address is not sent as the
 * server's name (RFC 6066, section 3). */
static bool expect_host(SSL *ssl, const char *host)
{
    char name[CAIRN_HOST_SIZE];
    size_t length = strcspn(host, "%");
    length -= length > 1 && host[length - 1] == '.';
    snprintf(name, sizeof name, "%.*s", (int)length, host);
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name)) {
        return true;
    }
    SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return length > 0 && SSL_set1_host(ssl, name) && SSL_set_tlsext_host_name(ssl, name);
}

static bool start_session(session *self, const char *host)
{
    self->ssl = SSL_new(self->context->settings);
    BIO *bio = self->ssl ? BIO_new(self->context->bio_method) : NULL;
    if (!bio) {
        return false;
    }
    BIO_set_data(bio, &self->bio);
    BIO_set_init(bio, 1);
    SSL_set_bio(self->ssl, bio, bio);
    if (!host) {
        SSL_set_accept_state(self->ssl);
        return true;
    }
    SSL_set_connect_state(self->ssl);
    return expect_host(self->ssl, host);
}

bool cairn_tls_wrap(cairn_transport *transport, cairn_tls_context *context, const char *host,
                    cairn_error *error)
{
    session *self = calloc(1, sizeof *self);
    if (!self) {
        return cairn_fail(error, CAIRN_ERROR_NO_MEMORY, "no memory for TLS");
    }
    self->bio.below = *transport;
    self->context = context;
    atomic_fetch_add(&context->references, 1);
    if (!start_session(self, host)) {
        free_session(self);
        return cairn_fail(error, CAIRN_ERROR_IO, "cannot begin TLS: %s", cairn_tls_take_error());
    }
    *transport = (cairn_transport){&TLS, transport->socket, self};
    return true;
}

static void explain_distrust(long verdict, cairn_error *error)
{
    const bool is_unknown = verdict == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT ||
                            verdict == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN ||
                            verdict == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY;
    const bool is_misnamed =
        verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH;
    cairn_error_set(error, CAIRN_ERROR_FORBIDDEN, "the server's certificate is not trusted: %s%s",
                    X509_verify_cert_error_string(verdict),
                    is_unknown    ? " (a CA file can name whom to trust)"
                    : is_misnamed ? " (connect to a name or an address that it lists)"
                                  : "");
}

static void explain_failure(const session *self, cairn_error *error)
{
    const int reason = ERR_GET_REASON(ERR_peek_error());
    const char *cause = cairn_tls_take_error();
    const long verdict = SSL_get_verify_result(self->ssl);
    if (verdict != X509_V_OK) {
        explain_distrust(verdict, error);
    } else if (reason == 0) {
        cairn_error_set(error, CAIRN_ERROR_IO, "the TLS handshake was cut short: %s",
                        self->bio.failure != 0 ? strerror(self->bio.failure)
                                               : "the other end closed");
    } else if (reason == SSL_R_WRONG_VERSION_NUMBER && !SSL_is_server(self->ssl)) {
        cairn_error_set(error, CAIRN_ERROR_UNSUPPORTED,
                        "the server does not speak TLS: leave tls:// out of its address");
    } else {
        cairn_error_set(error, CAIRN_ERROR_UNSUPPORTED, "the TLS handshake failed: %s", cause);
    }
}

cairn_tls_status cairn_tls_handshake(cairn_transport *transport, cairn_error *error)
{
    session *self = transport->state;
    ERR_clear_error();
    self->bio.allowance = SSL3_RT_MAX_PACKET_SIZE;
    const int result = SSL_do_handshake(self->ssl);
    const bool is_sound = result == 1 || SSL_get_error(self->ssl, result) == SSL_ERROR_WANT_READ;
    /* After a failure, this sends the alert that tells the other end why. */
    if (flush(self) != CAIRN_IO_OK) {
        self->bio.failure = errno;
    }
    if (!is_sound || self->bio.failure != 0) {
        self->input = CAIRN_IO_FAILED;
        explain_failure(self, error);
        return CAIRN_TLS_FAILED;
    }
    return result == 1 ? CAIRN_TLS_ESTABLISHED : CAIRN_TLS_WAITING;
}
