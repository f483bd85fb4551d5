/* Certificates for tests, made by the openssl program. */
#pragma once

#include "common/transport/tls.h"
#include "tests/support/scratch.h"

typedef struct cairn_test_certificate {
    const char *path, *key_path;
} cairn_test_certificate;

/* Writes NAME.pem and NAME.key, which are signed by themselves. `names` is such as "IP:127.0.0.1"
 * or "DNS:localhost". With negative `days` it has expired. */
cairn_test_certificate cairn_test_certify(cairn_scratch *scratch, const char *name,
                                          const char *names, int days);

/* A client's context that trusts only this file. The caller releases it. */
cairn_tls_context *cairn_test_trust(const char *ca_path);
