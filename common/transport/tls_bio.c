#include "common/transport/tls_bio.h"

#include <errno.h>

enum {
    /* Bytes: more than a handshake's. Only a peer that provokes alerts and reads none gets here. */
    MAX_UNSENT = 256 * 1024,
};

static int bio_write(BIO *bio, const char *bytes, size_t size, size_t *written)
{
    cairn_tls_bio *self = BIO_get_data(bio);
    cairn_buffer_append(&self->unsent, bytes, size);
    if (self->unsent.failed || self->unsent.size > MAX_UNSENT) {
        self->failure = ENOBUFS;
        return 0;
    }
    *written = size;
    return 1;
}

static int bio_read(BIO *bio, char *bytes, size_t capacity, size_t *size)
{
    cairn_tls_bio *self = BIO_get_data(bio);
    capacity = capacity < self->allowance ? capacity : self->allowance;
    const cairn_io_result got = capacity > 0 ? self->below.type->read(&self->below, bytes, capacity)
                                             : (cairn_io_result){CAIRN_IO_OK, 0};
    self->allowance -= got.size;
    BIO_clear_retry_flags(bio);
    if (got.status == CAIRN_IO_FAILED) {
        self->failure = errno;
    } else if (got.status == CAIRN_IO_EOF) {
        self->has_input_ended = true;
    } else if (got.size == 0) {
        BIO_set_retry_read(bio);
    }
    *size = got.size;
    return got.size > 0;
}

static long bio_control(BIO *bio, int command, long number, void *pointer)
{
    (void)number, (void)pointer;
    const cairn_tls_bio *self = BIO_get_data(bio);
    return command == BIO_CTRL_FLUSH || (command == BIO_CTRL_EOF && self->has_input_ended);
}

BIO_METHOD *cairn_tls_bio_create_method(void)
{
    BIO_METHOD *method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "cairn transport");
    if (method) {
        BIO_meth_set_write_ex(method, bio_write);
        BIO_meth_set_read_ex(method, bio_read);
        BIO_meth_set_ctrl(method, bio_control);
    }
    return method;
}
