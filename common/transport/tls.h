/* TLS 1.2 and 1.3 over another transport, by OpenSSL. No other header names OpenSSL. */
#pragma once

#include "common/os/address.h"
#include "common/transport/transport.h"

enum {
    CAIRN_TLS_HANDSHAKE_RECORD = 0x16 /* the first byte that a TLS client sends */
};

/* The certificates of one end. It never changes, and threads may share it. */
typedef struct cairn_tls_context cairn_tls_context;

/* Both files are PEM, and may be the same one. The first has the server's certificate, then any
 * intermediate ones. NULL on failure. */
cairn_tls_context *cairn_tls_server_context(const char *certificate_path, const char *key_path,
                                            cairn_error *error);

/* Sets `*context` to what a client of `server` needs, which is NULL without TLS. It trusts the
 * certificates in that PEM file alone or, with NULL, the system's. A file for a server without TLS
 * is refused: whoever gave it expects a check. */
bool cairn_tls_client_context(const cairn_url *server, const char *ca_path,
                              cairn_tls_context **context, cairn_error *error);

/* Makes a client offer X25519 first, as browsers do, whatever order the system's OpenSSL is set to.
 * Call it before the context is used. It does nothing where OpenSSL lacks that curve. */
void cairn_tls_context_prefer_x25519(cairn_tls_context *context);

/* For a server's context. */
bool cairn_tls_context_has_expired(const cairn_tls_context *context);

/* Accepts NULL. Each connection holds a reference of its own, and goes on. */
void cairn_tls_context_release(cairn_tls_context *context);

/* Puts TLS on top of a connected transport. A client gives the name or the address that the
 * server's certificate must have, and a server NULL. After a failure nothing has changed. */
bool cairn_tls_wrap(cairn_transport *transport, cairn_tls_context *context, const char *host,
                    cairn_error *error);

typedef enum cairn_tls_status {
    CAIRN_TLS_ESTABLISHED,
    CAIRN_TLS_WAITING, /* for input, or for room for its pending output */
    CAIRN_TLS_FAILED,
} cairn_tls_status;

/* Call this until it is established, before any read or write. One call never waits, but may take
 * milliseconds of arithmetic. The error's code is IO if the connection broke, FORBIDDEN if the
 * certificate is not trusted, and UNSUPPORTED if the two ends cannot agree. */
cairn_tls_status cairn_tls_handshake(cairn_transport *transport, cairn_error *error);
