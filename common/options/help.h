/* Describes a program from its table. `defaults` is its settings, before any flag is stored. */
#pragma once

#include "common/containers/buffer.h"
#include "common/options/options.h"

/* With a subcommand, only what concerns that one. */
void cairn_help_append_text(cairn_buffer *out, const cairn_program *program,
                            const cairn_subcommand *subcommand, const void *defaults);

/* In roff, for section 1 of the manual. */
void cairn_help_append_man_page(cairn_buffer *out, const cairn_program *program,
                                const void *defaults);
