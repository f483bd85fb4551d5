/* Turns state messages of either encoding back into changes, and keeps a replica of every pose.
 * It trusts nothing: a damaged state gives an error, in bounded time and memory. */
#pragma once

#include "proto/stream/changes.h"
#include "proto/stream/message.h"
#include "proto/stream/precision.h"

/* What a state says of itself. */
typedef struct cairn_state_header {
    uint64_t seq;
    uint64_t tick;
    uint64_t since;
    bool paused;
    bool full;       /* set on the first part only */
    bool more;       /* another part follows */
    bool is_chunked; /* it is packed in format 2 */
    bool has_hash;
    uint32_t hash;
    /* The rest travels only in some states, and holds until it comes again. */
    uint64_t epoch;
    double dropped_seconds;
    double rate;                /* Hz, of this client's tier; 0 if the server does not say */
    cairn_stream_format format; /* its tick rate is 0 if the server does not say */
} cairn_state_header;

/* Reads a header without decoding any body. Give it the previous header, or a zeroed one. */
bool cairn_state_header_read(const cairn_message *message, cairn_state_header *header,
                             cairn_error *error);

/* The same, but damage to a packed state may go unnoticed, as the rest of its bytes are not read.
 */
bool cairn_state_header_peek(const cairn_message *message, cairn_state_header *header,
                             cairn_error *error);

typedef struct cairn_decoder cairn_decoder;

typedef struct cairn_decoder_limits {
    uint32_t max_bodies;
    size_t max_definition_bytes; /* in one state, with each body's definition written out */
} cairn_decoder_limits;

#define CAIRN_DEFAULT_DECODER_LIMITS ((cairn_decoder_limits){1U << 22, (size_t)1 << 30})

/* NULL if memory ran out. */
cairn_decoder *cairn_decoder_create(cairn_decoder_limits limits);

/* Accepts NULL. */
void cairn_decoder_destroy(cairn_decoder *decoder);

/* A decoder that goes on from where this one stands, such as a bookmark in a recording. NULL
 * between the parts of a state, or if memory ran out. */
cairn_decoder *cairn_decoder_clone(const cairn_decoder *decoder);

/* About how many bytes a clone takes. */
size_t cairn_decoder_size(const cairn_decoder *decoder);

typedef enum cairn_hash_check {
    CAIRN_HASH_ABSENT, /* about one state a second has a hash, and every full one */
    CAIRN_HASH_VERIFIED,
    CAIRN_HASH_MISMATCH, /* the replica is not the server's */
} cairn_hash_check;

typedef struct cairn_decoded_state {
    cairn_state_header header; /* of this part: acknowledge its `seq` */
    /* The whole state once its last part is read, and NULL before. The decoder owns it, until the
     * next read. Removed ids were live, every added body has a row, every row's body is live, poses
     * are finite, and each definition is a well-formed map whose `id` is right. */
    const cairn_changes *changes;
    cairn_hash_check hash;
} cairn_decoded_state;

/* Reads a message of type CAIRN_MESSAGE_STATE. A full state may come at any time, so one decoder
 * can serve across reconnections and seeks. After a failure, only a full state is accepted. */
bool cairn_decoder_read(cairn_decoder *decoder, const cairn_message *message,
                        cairn_decoded_state *state, cairn_error *error);

/* As of the last full state. */
cairn_stream_format cairn_decoder_format(const cairn_decoder *decoder);

/* The replica, in no set order. It keeps no definitions, and no teleport flags. It is whole only
 * after a state's last part. The rows last until the next read. */
uint32_t cairn_decoder_body_count(const cairn_decoder *decoder);
const cairn_row *cairn_decoder_body_at(const cairn_decoder *decoder, uint32_t index);

/* NULL if there is no such body. */
const cairn_row *cairn_decoder_find(const cairn_decoder *decoder, cairn_id id);
