#include "common/transport/transport.h"

#include <criterion/criterion.h>
#include <sys/socket.h>

static const cairn_transport_type *const TCP = &CAIRN_TRANSPORT_TCP;

static void connect_pair(cairn_transport *a, cairn_transport *b)
{
    int sockets[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets), 0);
    *a = (cairn_transport){.type = TCP, .socket = sockets[0]};
    *b = (cairn_transport){.type = TCP, .socket = sockets[1]};
}

Test(tcp, gathers_pieces_and_tells_no_input_from_its_end)
{
    cairn_transport a;
    cairn_transport b;
    connect_pair(&a, &b);
    char sent[] = "abcde";
    char text[8] = "";
    const cairn_io_result nothing = TCP->read(&b, text, sizeof text);
    cr_assert(nothing.status == CAIRN_IO_OK && nothing.size == 0);
    cr_assert_eq(TCP->write(&a, (struct iovec[]){{sent, 2}, {sent + 2, 3}}, 2).size, 5);
    TCP->shutdown(&a);
    cr_assert_eq(TCP->read(&b, text, sizeof text).size, 5);
    cr_assert_str_eq(text, "abcde");
    cr_assert_eq(TCP->read(&b, text, sizeof text).status, CAIRN_IO_EOF);
    TCP->close(&a);
    TCP->close(&b);
}

Test(tcp, tells_a_full_socket_from_a_closed_one)
{
    cairn_transport a;
    cairn_transport b;
    connect_pair(&a, &b);
    char block[4096] = "";
    struct iovec piece = {block, sizeof block};
    cairn_io_result result;
    do {
        result = TCP->write(&a, &piece, 1);
    } while (result.size > 0);
    cr_assert_eq(result.status, CAIRN_IO_OK);
    TCP->close(&b);
    cr_assert_eq(TCP->write(&a, &piece, 1).status, CAIRN_IO_FAILED);
    TCP->close(&a);
}
