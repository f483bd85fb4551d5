/* How a character walks: the keys of a body's `character`. */
#pragma once

#include "common/error.h"

#include <stddef.h>

typedef struct cairn_character_settings {
    float speed;        /* m/s, measured horizontally */
    float acceleration; /* m/s², to start and to stop */
    float air_control;  /* the share of that which it has in the air */
    float jump_speed;   /* m/s */
    float step_height;  /* m */
    float max_slope;    /* radians */
    float push_force;   /* N. The engine applies it: the mover moves nothing but the character */
} cairn_character_settings;

#define CAIRN_DEFAULT_CHARACTER ((cairn_character_settings){5, 50, 0.3f, 5, 0.4f, 0.87f, 1000})

/* A member of the settings, which may be from zero to `most`. */
typedef struct cairn_character_key {
    const char *name;
    size_t offset;
    float most;
    const char *unit; /* empty, or with a space before it */
} cairn_character_key;

enum {
    CAIRN_CHARACTER_KEY_COUNT = sizeof(cairn_character_settings) / sizeof(float)
};

extern const cairn_character_key CAIRN_CHARACTER_KEYS[CAIRN_CHARACTER_KEY_COUNT];

static inline float *cairn_character_setting(cairn_character_settings *settings, size_t key)
{
    return (float *)((char *)settings + CAIRN_CHARACTER_KEYS[key].offset);
}

/* The message starts with the offending key, as in "character.speed: must be ...". */
bool cairn_character_settings_check(cairn_character_settings settings, cairn_error *error);

/* The least upward part of a unit normal that the character can stand on. */
float cairn_walkable_cosine(const cairn_character_settings *settings);
