/* The two messages of play: a player's `input`, and the server's `own` (docs/protocol.md). They are
 * written and read as those of message.h are. */
#pragma once

#include "proto/stream/message.h"

/* So that a number stays exact in a double. */
#define CAIRN_MAX_INPUT_SEQ ((uint64_t)1 << 53)

/* A `move` for one tick. */
typedef struct cairn_input {
    uint64_t seq;         /* from 1 */
    cairn_id body;        /* CAIRN_NO_ID for the player's avatar */
    cairn_vec3 direction; /* a share of the character's speed */
    float facing;         /* radians about y */
    bool has_facing;
    bool jump;
} cairn_input;

void cairn_input_write(cairn_buffer *out, const cairn_input *input);

/* The body may be given by name. `name` then gets it, and is otherwise empty. */
bool cairn_input_read(const cairn_message *message, cairn_input *input, cairn_text *name,
                      cairn_error *error);

/* How far the server has got in a player's inputs. */
typedef struct cairn_input_progress {
    uint64_t seq;     /* of the newest input that was applied; 0 before the first */
    uint32_t repeats; /* the inputs after it that were late, and for which it stood in */
    int32_t buffered; /* inputs that wait for their ticks; negative by how late they are */
} cairn_input_progress;

/* The exact state of a player's body at `tick`: after input seq + repeats. */
typedef struct cairn_own {
    cairn_id body;
    uint64_t epoch, tick;
    cairn_input_progress inputs;
    cairn_pose pose;
    cairn_vec3 velocity;
    uint32_t teleports;     /* differs from the last `own`'s if the body was teleported since */
    cairn_id ground;        /* what it stands on, or CAIRN_NO_ID */
    cairn_pose ground_pose; /* of that body, at the same tick */

    /* The rest of what the mover needs to go on from here: see cairn_character_state. */
    cairn_vec3 ground_velocity, ground_normal;
    cairn_vec3 gravity; /* the world's, with any steady force on the body */
} cairn_own;

void cairn_own_write(cairn_buffer *out, const cairn_own *own);
bool cairn_own_read(const cairn_message *message, cairn_own *own, cairn_error *error);
