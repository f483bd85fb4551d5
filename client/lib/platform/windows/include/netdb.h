/* Winsock has struct addrinfo here. */
#pragma once

#include <ws2tcpip.h>
