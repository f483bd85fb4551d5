#include "client/view/scene/palette.h"

#include "common/containers/array.h"
#include "common/containers/hash.h"

#include <ctype.h>

#define GROUND_COLOR 0xd0cdc6
#define TERRAIN_COLOR 0x9db58a
#define STATIC_COLOR 0xa4a9b1
#define KINEMATIC_COLOR 0x59627a
#define SENSOR_COLOR 0x19d3a2
#define DARK_SLEEP_COLOR 0x3566a8
#define LIGHT_SLEEP_COLOR 0xb9ddff
#define SLEEP_STRENGTH                                                                             \
    0.96f /* the rest is the body's own colour, which still tells bodies apart                     \
           */

enum {
    SHADES = 4 /* of a family, blended between */
};

static const uint32_t families[][SHADES] = {
    {0xf7cb6b, 0xf2a541, 0xe8783c, 0xd6533c}, /* amber */
    {0x35b8a4, 0x1fa197, 0x178a8a, 0x1b7880}, /* teal */
    {0xf58a8a, 0xec6a78, 0xd94f70, 0xb93d68}, /* rose */
    {0xc6d965, 0x9cc653, 0x6fb04e, 0x4b9850}, /* leaf */
    {0xc79be8, 0xac7bdc, 0x935fcb, 0x7a49b0}, /* violet */
};

static float linear_channel(uint32_t byte)
{
    const float value = (float)(byte & 0xff) / 255;
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

cairn_color cairn_color_from_srgb(uint32_t rrggbb)
{
    return (cairn_color){linear_channel(rrggbb >> 16), linear_channel(rrggbb >> 8),
                         linear_channel(rrggbb)};
}

static uint64_t group_of(const cairn_client_definition *definition)
{
    if (!definition->name) {
        return (uint64_t)definition->shape->type + 1;
    }
    size_t letters = 0;
    for (const char *next = definition->name; isalpha((uint8_t)*next) || (uint8_t)*next > 0x7f;
         next++) {
        letters++;
    }
    return cairn_hash_bytes(0, definition->name, letters) | UINT64_C(1) << 63;
}

static uint32_t family_of(cairn_palette *palette, uint64_t group)
{
    cairn_index_map *known = &palette->family_of_group;
    uint32_t turn = cairn_index_map_get(known, group);
    if (turn == CAIRN_NO_INDEX && known->count < CAIRN_PALETTE_MAX_GROUPS) {
        turn = known->count;
        cairn_index_map_put(known, group, turn);
    }
    return (uint32_t)((turn == CAIRN_NO_INDEX ? group : turn) % CAIRN_COUNT_OF(families));
}

static cairn_color family_color(uint32_t family, uint64_t id)
{
    const float place = (float)(cairn_hash_mix(id) >> 48) * 0x1p-16f * (SHADES - 1);
    const uint32_t *shade = &families[family][(int)place];
    return vec3_lerp(cairn_color_from_srgb(shade[0]), cairn_color_from_srgb(shade[1]),
                     place - floorf(place));
}

cairn_color cairn_palette_color(cairn_palette *palette, const cairn_client_body *body, bool ground)
{
    const cairn_client_definition *definition = body->definition;
    if (definition->color != CAIRN_CLIENT_NO_COLOR) {
        return cairn_color_from_srgb((uint32_t)definition->color);
    }
    if (definition->sensor) {
        return cairn_color_from_srgb(SENSOR_COLOR);
    }
    if (ground) {
        const bool terrain = definition->shape->type == CAIRN_CLIENT_SHAPE_MESH;
        return cairn_color_from_srgb(terrain ? TERRAIN_COLOR : GROUND_COLOR);
    }
    if (definition->type != CAIRN_CLIENT_DYNAMIC) {
        const bool fixed = definition->type == CAIRN_CLIENT_STATIC;
        return cairn_color_from_srgb(fixed ? STATIC_COLOR : KINEMATIC_COLOR);
    }
    return family_color(family_of(palette, group_of(definition)), body->id);
}

cairn_color cairn_palette_tinted(cairn_color color, float tint)
{
    if (tint == 0) {
        return color;
    }
    const float luminance = vec3_dot(color, (cairn_vec3){0.2126f, 0.7152f, 0.0722f});
    const cairn_color asleep = vec3_lerp(cairn_color_from_srgb(DARK_SLEEP_COLOR),
                                         cairn_color_from_srgb(LIGHT_SLEEP_COLOR), luminance);
    return vec3_lerp(color, asleep, tint * SLEEP_STRENGTH);
}

void cairn_palette_free(cairn_palette *palette)
{
    cairn_index_map_free(&palette->family_of_group);
}
