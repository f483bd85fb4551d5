/* Parsed definitions. The replica, the states that wait and the display share each by a count. */
#pragma once

#include "client/lib/budget.h"
#include "client/lib/collision/collider.h"

#include <cairn/client.h>

/* Copies the bytes. Gives one reference, or NULL if they are bad or would take over `room` bytes.
 */
cairn_client_definition *cairn_definition_parse(cairn_bytes encoded, const cairn_budget *budget,
                                                size_t room, cairn_error *error);

cairn_client_definition *cairn_definition_retain(cairn_client_definition *definition);

/* Takes NULL. */
void cairn_definition_release(const cairn_client_definition *definition);

/* Made at the first call, and kept with the definition. NULL if memory ran out. */
const cairn_client_collider *cairn_definition_collider(const cairn_client_definition *definition);

/* The point that the body turns about, in its own frame: its centre of mass. */
cairn_vec3 cairn_definition_center(const cairn_client_definition *definition);

/* The bytes of memory that it takes, without its collider. */
size_t cairn_definition_size(const cairn_client_definition *definition);

bool cairn_definition_is(const cairn_client_definition *definition, cairn_bytes encoded);

/* The type's name on the wire, or NULL. */
const char *cairn_client_body_type_name(cairn_client_body_type type);
