/* The certificate that a port shows to new connections. Any thread may use it or renew it. */
#pragma once

#include "common/log/log.h"
#include "common/transport/tls.h"

typedef struct cairn_certificate cairn_certificate;

/* The paths must outlive it. NULL on failure. */
cairn_certificate *cairn_certificate_load(const char *path, const char *key_path, cairn_log *log,
                                          cairn_error *error);

/* Reads the files again. If they are bad, or have expired, the old certificate stays in use. */
bool cairn_certificate_renew(cairn_certificate *certificate, cairn_error *error);

/* As cairn_tls_wrap does for a server. */
bool cairn_certificate_wrap(cairn_certificate *certificate, cairn_transport *transport,
                            cairn_error *error);

/* Accepts NULL. */
void cairn_certificate_destroy(cairn_certificate *certificate);
