/* A world under test. In every JSON text and expected message here, an apostrophe stands for a
 * double quote. */
#pragma once

#include "proto/value/document.h"
#include "proto/value/value.h"
#include "server/world/world.h"

#include <criterion/criterion.h>

#define BALL "'shape': {'type': 'sphere', 'radius': 0.5}"
#define CUBE "'shape': {'type': 'box', 'size': [1, 1, 1]}"
#define GROUND                                                                                     \
    "{'name': 'ground', 'type': 'static', 'position': [0, -1, 0],"                                 \
    " 'shape': {'type': 'box', 'size': [100, 2, 100]}}"
#define WEIGHTLESS "'world': {'gravity': [0, 0, 0]}"

/* Three crates on the ground, crate.0 to crate.2, with the ids 2 to 4. */
#define COLUMN                                                                                     \
    GROUND ", {'name': 'crate', 'position': [0, 0.5, 0], 'mass': 10, " CUBE                        \
           ", 'repeat': {'count': [1, 3, 1], 'step': [0, 1, 0]}}"

typedef struct rig {
    cairn_world *world;
    cairn_caller caller; /* at first client 1, who may command */
    cairn_command_outcome outcome;
    uint32_t slices; /* that the last command took */
    cairn_buffer packed;
    cairn_document result;
} rig;

/* The caller frees it. */
cairn_buffer rig_requote(const char *text);

/* NULL, with `error`, for a bad scene. */
cairn_world *rig_try_load(const char *scene, const cairn_world_config *config, cairn_error *error);

rig rig_open(const char *scene);
rig rig_open_with(const char *scene, const cairn_world_config *config);

/* Takes over the world, which must not be NULL. */
rig rig_adopt(cairn_world *world);

void rig_close(rig *test);

void rig_step(rig *test, int ticks);

/* One call of a command, which may be left unfinished. */
cairn_command_status rig_slice(rig *test, const char *command);

/* Runs a command to its end, and gives its result, which is good until the rig's next command or
 * collection. `rig_try` gives NULL for a refusal, and `rig_do` fails the test. */
const msgpack_object *rig_try(rig *test, const char *format, ...) CAIRN_PRINTF(2, 3);
const msgpack_object *rig_do(rig *test, const char *format, ...) CAIRN_PRINTF(2, 3);

/* Like rig_try, but each string 'undefined' is sent as JavaScript's, extension 0. */
const msgpack_object *rig_try_undefined(rig *test, const char *command);

/* The same for a command that is a tree already, and done in one slice. */
const msgpack_object *rig_try_value(rig *test, const msgpack_object *command);

/* That it is refused with a message that holds `message`, and that nothing changes. */
void rig_expect_refusal(rig *test, const char *command, cairn_error_code code, const char *message);

/* That the message is one line, and holds `part`. */
void rig_expect_message(const cairn_error *error, const char *part);

/* The caller's events since the last collection, as a list. */
const msgpack_object *rig_events(rig *test);

/* The world that its export loads as, and the one that a checkpoint of it restores. */
rig rig_reload(rig *test);
rig rig_restore(const rig *test);

/* A digest of an export: of every definition, state, joint and setting. */
uint64_t rig_digest(rig *test);

/* `path` is keys and indices between dots, as in "position.1". NULL if there is no such value. */
const msgpack_object *rig_at(const msgpack_object *value, const char *path);
double rig_number(const msgpack_object *value, const char *path);

/* A number in the state of a body. */
double rig_get(rig *test, const char *body, const char *path);

/* Compares as JSON on one line. */
void rig_expect_json(const msgpack_object *value, const char *expected);

#define rig_expect_near(value, target, tolerance)                                                  \
    do {                                                                                           \
        const double actual = (value);                                                             \
        cr_assert(fabs(actual - (target)) <= (tolerance), "%s is %g", #value, actual);             \
    } while (0)
