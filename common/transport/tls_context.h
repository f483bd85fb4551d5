/* What tls.c and tls_context.c share. */
#pragma once

#include "common/transport/tls.h"

#include <openssl/ssl.h>
#include <stdatomic.h>

struct cairn_tls_context {
    SSL_CTX *settings;
    BIO_METHOD *bio_method; /* OpenSSL makes these only at run time, and connections point to it */
    atomic_uint references;
};

/* OpenSSL's words for the first error in this thread's queue, which is emptied. */
const char *cairn_tls_take_error(void);
