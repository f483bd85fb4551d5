/* The `version` of scene files. */
#pragma once

enum {
    CAIRN_SCENE_VERSION = 1 /* the newest that is read, and the one that is written */
};
