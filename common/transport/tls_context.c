#include "common/transport/tls_context.h"

#include "common/transport/tls_bio.h"

#include <openssl/err.h>
#include <stdlib.h>
#include <string.h>

const char *cairn_tls_take_error(void)
{
    const unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return reason ? reason : "an unknown error";
}

static cairn_tls_context *create(const SSL_METHOD *method, cairn_error *error)
{
    ERR_clear_error();
    cairn_tls_context *context = calloc(1, sizeof *context);
    if (!context) {
        cairn_error_set(error, CAIRN_ERROR_NO_MEMORY, "no memory for TLS");
        return NULL;
    }
    atomic_init(&context->references, 1);
    SSL_CTX *settings = context->settings = SSL_CTX_new(method);
    context->bio_method = cairn_tls_bio_create_method();
    if (!settings || !context->bio_method ||
        !SSL_CTX_set_min_proto_version(settings, TLS1_2_VERSION) ||
        !SSL_CTX_set_cipher_list(settings, "ECDHE+AESGCM:ECDHE+CHACHA20")) { /* for TLS 1.2 */
        cairn_error_set(error, CAIRN_ERROR_IO, "cannot set TLS up: %s", cairn_tls_take_error());
        cairn_tls_context_release(context);
        return NULL;
    }
    /* Each message carries its length, so a stream that is cut short deceives nobody. */
    SSL_CTX_set_options(settings, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(settings, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_read_ahead(settings, 1);
    SSL_CTX_set_session_cache_mode(settings, SSL_SESS_CACHE_OFF); /* tickets need no memory */
    SSL_CTX_set_num_tickets(settings, 1);
    return context;
}

/* `content` is what the file should hold. */
static bool refuse_file(const char *path, const char *content, cairn_error *error)
{
    const unsigned long code = ERR_peek_error();
    const char *cause = cairn_tls_take_error();
    if (ERR_SYSTEM_ERROR(code)) {
        return cairn_fail(error, CAIRN_ERROR_IO, "cannot read %s: %s", path, cause);
    }
    return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s holds no usable %s in PEM format (%s)",
                      path, content, cause);
}

/* Without this, OpenSSL would ask on the terminal. */
static int refuse_passphrase(char *passphrase, int capacity, int is_writing, void *was_asked)
{
    (void)is_writing;
    memset(passphrase, 0, (size_t)capacity);
    if (was_asked) {
        *(bool *)was_asked = true;
    }
    return -1;
}

/* The key goes first: a certificate that does not match then only drops it, and one check finds
 * every mismatch. */
static bool load_identity(SSL_CTX *settings, const char *certificate_path, const char *key_path,
                          cairn_error *error)
{
    bool is_encrypted = false;
    SSL_CTX_set_default_passwd_cb(settings, refuse_passphrase);
    SSL_CTX_set_default_passwd_cb_userdata(settings, &is_encrypted);
    const bool has_key = SSL_CTX_use_PrivateKey_file(settings, key_path, SSL_FILETYPE_PEM) == 1;
    SSL_CTX_set_default_passwd_cb_userdata(settings, NULL);
    if (is_encrypted) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "the key in %s needs a passphrase: `openssl pkey` removes it", key_path);
    }
    if (!has_key) {
        return refuse_file(key_path, "private key", error);
    }
    if (SSL_CTX_use_certificate_chain_file(settings, certificate_path) != 1) {
        return refuse_file(certificate_path, "certificate", error);
    }
    return SSL_CTX_check_private_key(settings) == 1 ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "the key in %s is not that of the first certificate in %s", key_path,
                      certificate_path);
}

static cairn_tls_context *keep_if(bool is_loaded, cairn_tls_context *context)
{
    ERR_clear_error();
    if (!is_loaded) {
        cairn_tls_context_release(context);
    }
    return is_loaded ? context : NULL;
}

cairn_tls_context *cairn_tls_server_context(const char *certificate_path, const char *key_path,
                                            cairn_error *error)
{
    cairn_tls_context *context = create(TLS_server_method(), error);
    return keep_if(context && load_identity(context->settings, certificate_path, key_path, error),
                   context);
}

/* On Windows, OpenSSL's default paths are those of the machine that built it. */
static bool load_system_trust(SSL_CTX *settings)
{
#ifdef _WIN32
    return SSL_CTX_load_verify_store(settings, "org.openssl.winstore:") == 1;
#else
    return SSL_CTX_set_default_verify_paths(settings) == 1;
#endif
}

static bool load_trust(SSL_CTX *settings, const char *ca_path, cairn_error *error)
{
    SSL_CTX_set_verify(settings, SSL_VERIFY_PEER, NULL);
    /* Whatever the file holds is trusted, even if it is not a root. */
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(settings), X509_V_FLAG_PARTIAL_CHAIN);
    if (ca_path) {
        return SSL_CTX_load_verify_file(settings, ca_path) == 1 ||
               refuse_file(ca_path, "certificate", error);
    }
    return load_system_trust(settings) ||
           cairn_fail(error, CAIRN_ERROR_IO, "cannot load the system's certificates: %s",
                      cairn_tls_take_error());
}

bool cairn_tls_client_context(const cairn_url *server, const char *ca_path,
                              cairn_tls_context **context, cairn_error *error)
{
    *context = NULL;
    if (!server->is_tls) {
        return !ca_path ||
               cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "a CA file is for TLS, so the server's address must be tls://%s",
                          cairn_url_format(server).text);
    }
    cairn_tls_context *made = create(TLS_client_method(), error);
    *context = keep_if(made && load_trust(made->settings, ca_path, error), made);
    return *context != NULL;
}

void cairn_tls_context_prefer_x25519(cairn_tls_context *context)
{
    char groups[] = "X25519:P-256:P-384:P-521"; /* OpenSSL's macro would cast a const away */
    if (!SSL_CTX_set1_groups_list(context->settings, groups)) {
        ERR_clear_error();
    }
}

bool cairn_tls_context_has_expired(const cairn_tls_context *context)
{
    const X509 *certificate = SSL_CTX_get0_certificate(context->settings);
    return X509_cmp_current_time(X509_get0_notAfter(certificate)) < 0;
}

void cairn_tls_context_release(cairn_tls_context *context)
{
    if (context && atomic_fetch_sub(&context->references, 1) == 1) {
        SSL_CTX_free(context->settings);
        BIO_meth_free(context->bio_method);
        free(context);
    }
}
