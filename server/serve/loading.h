/* Where the server's world comes from. */
#pragma once

#include "server/serve/stage.h"

/* Sets the stage's world: from --state if that file exists, and otherwise from the scene. */
bool cairn_load_world(cairn_stage *stage, cairn_error *error);
