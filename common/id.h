/* The number by which users know a body, a joint or a client. */
#pragma once

#include <stdint.h>

/* Positive, and never reused within an epoch. */
typedef uint64_t cairn_id;

#define CAIRN_NO_ID ((cairn_id)0)
