#include "common/transport/websocket.h"

#include "common/math/random.h"
#include "tests/support/route.h"

#include <criterion/criterion.h>
#include <string.h>

/* A transport that takes a random share of each write, and reads it as a client would. */
typedef struct narrow {
    cairn_random random;
    cairn_test_websocket client;
    bool is_shut_down;
} narrow;

static size_t any_size(cairn_random *random)
{
    return cairn_random_below(random, 1U << cairn_random_below(random, 19));
}

static cairn_io_result write_some(cairn_transport *transport, struct iovec *pieces, size_t count)
{
    narrow *self = transport->state;
    const size_t room = any_size(&self->random);
    size_t taken = 0;
    cr_assert_not(self->is_shut_down);
    for (size_t i = 0; i < count; i++) {
        const size_t size = pieces[i].iov_len < room - taken ? pieces[i].iov_len : room - taken;
        cairn_test_websocket_take(&self->client, (cairn_bytes){pieces[i].iov_base, size});
        taken += size;
    }
    return (cairn_io_result){CAIRN_IO_OK, taken};
}

static bool never(const cairn_transport *transport)
{
    (void)transport;
    return false;
}

static void shut_down(cairn_transport *transport)
{
    ((narrow *)transport->state)->is_shut_down = true;
}

static const cairn_transport_type NARROW = {NULL, write_some, never, never, shut_down, shut_down};

static void append_frame(cairn_buffer *frames, size_t size, cairn_random *random)
{
    const uint8_t prefix[] = {0, (uint8_t)(size >> 16), (uint8_t)(size >> 8), (uint8_t)size};
    cairn_buffer_append(frames, prefix, sizeof prefix);
    for (size_t i = 0; i < size; i++) {
        cairn_buffer_append(frames, &(uint8_t){(uint8_t)cairn_random_next(random)}, 1);
    }
}

/* Offers it in three pieces that end anywhere, and answers pings meanwhile. */
static void write_all(cairn_transport *transport, cairn_buffer *frames, cairn_random *random,
                      cairn_buffer *pings)
{
    for (size_t sent = 0; sent < frames->size;) {
        struct iovec pieces[3];
        for (size_t i = 0, at = sent; i < 3; at += pieces[i++].iov_len) {
            const size_t size = any_size(random);
            pieces[i] = (struct iovec){frames->data + at,
                                       size < frames->size - at ? size : frames->size - at};
        }
        sent += transport->type->write(transport, pieces, 3).size;
        if (cairn_random_below(random, 4) == 0) {
            const uint8_t ping = (uint8_t)pings->size;
            cairn_buffer_append(pings, &ping, 1);
            cairn_websocket_pong(transport, (cairn_bytes){&ping, 1});
        }
    }
}

Test(websocket, every_frame_becomes_one_message_however_writes_are_cut)
{
    static const size_t EDGES[] = {0, 125, 126, 65535, 65536};
    for (uint64_t seed = 0; seed < 200; seed++) {
        narrow below = {{seed}};
        cairn_transport transport = {&NARROW, -1, &below};
        cr_assert(cairn_websocket_wrap(&transport, (cairn_bytes){0}));
        cairn_buffer frames = {0};
        cairn_buffer pings = {0};
        for (size_t i = 0; i < 100; i++) {
            append_frame(&frames, i == 50 ? EDGES[seed % 5] : cairn_random_below(&below.random, 9),
                         &below.random);
        }
        write_all(&transport, &frames, &below.random, &pings);
        cairn_websocket_set_close_code(&transport, 4321);
        transport.type->shutdown(&transport);
        while (transport.type->has_pending_output(&transport)) {
            transport.type->write(&transport, NULL, 0);
        }
        const cairn_test_websocket *client = &below.client;
        cr_assert(below.is_shut_down && client->close_code == 4321, "seed %lu", seed);
        cr_assert(client->messages.size == frames.size && client->pongs.size == pings.size);
        cr_assert_eq(memcmp(client->messages.data, frames.data, frames.size), 0);
        cr_assert(pings.size == 0 || memcmp(client->pongs.data, pings.data, pings.size) == 0);
        transport.type->close(&transport);
        cairn_test_websocket_free(&below.client);
        cairn_buffer_free(&frames);
        cairn_buffer_free(&pings);
    }
}

Test(websocket, holds_few_pongs_for_a_client_that_does_not_read_but_always_the_latest)
{
    narrow below = {{1}};
    cairn_transport transport = {&NARROW, -1, &below};
    cr_assert(cairn_websocket_wrap(&transport, (cairn_bytes){0}));
    for (uint32_t i = 0; i <= 100000; i++) {
        cairn_websocket_pong(&transport, (cairn_bytes){(const uint8_t *)&i, sizeof i});
    }
    while (transport.type->has_pending_output(&transport)) {
        transport.type->write(&transport, NULL, 0);
    }
    const cairn_buffer *pongs = &below.client.pongs;
    cr_assert_lt(pongs->size, 4096);
    cr_assert_eq(memcmp(pongs->data + pongs->size - 4, &(uint32_t){100000}, 4), 0);
    transport.type->close(&transport);
    cairn_test_websocket_free(&below.client);
}
