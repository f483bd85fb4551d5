/* POSIX's waits, over Winsock's struct pollfd. They take one socket or none, and set no `revents`.
 */
#pragma once

#include <time.h>
#include <winsock2.h>

int cairn_windows_poll(const struct pollfd *wanted, size_t count, struct timespec limit);

#define ppoll(wanted, count, limit, signals) cairn_windows_poll(wanted, count, *(limit))
#define poll(wanted, count, milliseconds)                                                          \
    cairn_windows_poll(wanted, count,                                                              \
                       (struct timespec){(milliseconds) / 1000, (milliseconds) % 1000 * 1000000L})
