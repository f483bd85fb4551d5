/* Winsock has inet_pton here. */
#pragma once

#include <ws2tcpip.h>
