/* --focus, --radius and --budget: the part of a world that a client program asks for. */
#pragma once

#include "client/lib/include/cairn/client.h"
#include "common/options/options.h"

typedef struct cairn_focus_flags {
    const char *centre; /* NULL if not given */
    double radius;      /* metres; 0 if not given */
    uint64_t budget;    /* bytes a second; 0 if not given */
} cairn_focus_flags;

/* The rows of a table of options, for the `focus_flags` of `settings_type`. `usual` says where the
 * focus is without --focus. */
/* clang-format off */
#define CAIRN_FOCUS_OPTIONS(settings_type, usual)                                          \
    {"focus", "X,Y,Z|BODY", "Get only what is near this place, or this body.",                     \
     CAIRN_FIELD(settings_type, focus_flags.centre), .default_help = "with --radius, " usual},          \
    {"radius", "M", "How far from the focus bodies are wanted.",                                   \
     CAIRN_FIELD(settings_type, focus_flags.radius), .above_min = true,                                 \
     .default_help = "100 with --focus, or else the whole world"},                                 \
    {"budget", "BYTES", "Bytes a second. Far bodies come less often, to fit.",                     \
     CAIRN_FIELD(settings_type, focus_flags.budget), .min = 1, .default_help = "none"}
/* clang-format on */

/* Its radius is 0 if no focus was asked for, and it is at the origin if no centre was. It borrows
 * from the flags. */
bool cairn_focus_flags_read(const cairn_focus_flags *flags, cairn_client_focus *focus,
                            cairn_error *error);
