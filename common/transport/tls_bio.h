/* OpenSSL's way to the transport below TLS. Its own BIO for sockets would raise SIGPIPE. This one
 * also takes every write, so OpenSSL never asks for one to be repeated, and the caller's bytes are
 * free at once. */
#pragma once

#include "common/transport/transport.h"

#include <openssl/bio.h>

/* The data of such a BIO. */
typedef struct cairn_tls_bio {
    cairn_transport below;
    cairn_buffer unsent; /* encrypted; its owner sends it */
    int failure;         /* an errno, or 0 */
    bool has_input_ended;
    /* Bytes that it may still read before it says that it would block. OpenSSL reads on through
     * records that hold no data, so a flood of those would otherwise keep the thread. */
    size_t allowance;
} cairn_tls_bio;

/* NULL if there is no memory. */
BIO_METHOD *cairn_tls_bio_create_method(void);
