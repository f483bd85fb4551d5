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

/* The way from OpenSSL to the transport below. NULL if there is no memory. */
BIO_METHOD *cairn_tls_create_bio_method(void);

/* OpenSSL's words for the first error in this thread's queue, which is emptied. */
const char *cairn_tls_take_error(void);
