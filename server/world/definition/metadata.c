#include "server/world/definition/metadata.h"

#include "common/containers/hash_seed.h"
#include "proto/stream/message.h"
#include "server/world/definition/user_data.h"

#include <ctype.h>
#include <string.h>

enum {
    COLOR_SIZE = sizeof "#rrggbb" - 1,
    BARE_DEFINITION_SIZE = 64, /* bytes: the keys, the id, the type and the colour */
};

static const void *append_bytes(char **next, const void *bytes, size_t size)
{
    char *start = *next;
    if (size > 0) {
        memcpy(start, bytes, size);
    }
    *next += size;
    return start;
}

cairn_metadata *cairn_metadata_create(const cairn_metadata *model)
{
    cairn_metadata *metadata =
        cairn_allocate(1, sizeof *metadata + model->name.size + model->owner.size +
                              model->color.size + model->data.size);
    char *next = (char *)(metadata + 1);
    *metadata = *model;
    metadata->references = 1;
    metadata->shape = cairn_shared_shape_retain(model->shape);
    metadata->name.data = append_bytes(&next, model->name.data, model->name.size);
    metadata->owner.data = append_bytes(&next, model->owner.data, model->owner.size);
    metadata->color.data = append_bytes(&next, model->color.data, model->color.size);
    metadata->data.data = append_bytes(&next, model->data.data, model->data.size);
    return metadata;
}

cairn_metadata *cairn_metadata_retain(cairn_metadata *metadata)
{
    metadata->references++;
    return metadata;
}

void cairn_metadata_release(cairn_metadata *metadata)
{
    if (metadata && --metadata->references == 0) {
        cairn_shared_shape_release(metadata->shape);
        free(metadata);
    }
}

uint64_t cairn_metadata_size(const cairn_metadata *metadata)
{
    return BARE_DEFINITION_SIZE + metadata->shape->streamed.size + metadata->name.size +
           metadata->owner.size + metadata->data.size;
}

bool cairn_metadata_is_owned_by(const cairn_metadata *metadata, cairn_text player)
{
    return player.size > 0 && metadata->owner.size == player.size &&
           memcmp(metadata->owner.data, player.data, player.size) == 0;
}

void cairn_metadata_write_layers(cairn_map_builder *map, const cairn_metadata *metadata)
{
    if (metadata->layers != CAIRN_DEFAULT_LAYERS) {
        cairn_write_uint(cairn_map_key(map, "layers"), metadata->layers);
    }
}

bool cairn_read_player_name(cairn_fields in, const char *key, cairn_text *name)
{
    if (!cairn_read_name(in, key, name)) {
        return false;
    }
    if (cairn_field(in, key) && !cairn_player_name_check(*name, in.error)) {
        cairn_error_prefix(in.error, "%s: ", key);
        return false;
    }
    return true;
}

static bool read_color(cairn_fields in, cairn_text *color)
{
    const msgpack_object *value = cairn_field(in, "color");
    if (!value) {
        return true;
    }
    bool valid =
        cairn_value_to_text(value, color) && color->size == COLOR_SIZE && color->data[0] == '#';
    for (size_t i = 1; valid && i < COLOR_SIZE; i++) {
        valid = isxdigit((unsigned char)color->data[i]);
    }
    return valid || cairn_refuse(in.error, "color: must be like \"#rrggbb\", not %s",
                                 color->data ? cairn_quote(*color).text : cairn_value_kind(value));
}

static bool read_shape(cairn_fields in, const cairn_parse_context *context,
                       cairn_shared_shape **shape)
{
    const cairn_fields given = cairn_fields_at(in, "shape");
    *shape = given.map ? cairn_shared_shape_read(given, context) : NULL;
    return !given.map || *shape || cairn_fault_within(in.error, "shape");
}

cairn_metadata *cairn_metadata_read(cairn_fields in, const cairn_parse_context *context)
{
    cairn_metadata model = {.owner = context->default_owner};
    cairn_buffer data = {0};
    uint64_t layers = CAIRN_DEFAULT_LAYERS;
    const bool read = cairn_read_name(in, "name", &model.name) && read_color(in, &model.color) &&
                      cairn_read_player_name(in, "owner", &model.owner) &&
                      cairn_read_whole(in, "layers", 0, UINT32_MAX, &layers) &&
                      cairn_read_bool(in, "transient", &model.transient) &&
                      cairn_user_data_read(in, context, &data) &&
                      read_shape(in, context, &model.shape);
    model.layers = (uint32_t)layers;
    model.data = cairn_buffer_bytes(&data);
    model.transient = model.transient && !context->assets; /* a scene has no client to leave */
    cairn_metadata *metadata = read ? cairn_metadata_create(&model) : NULL;
    cairn_shared_shape_release(model.shape);
    cairn_buffer_free(&data);
    return metadata;
}

cairn_text cairn_identity_name(cairn_identity identity, cairn_name *storage)
{
    const cairn_text base = identity.metadata->name;
    char *end = storage->text + base.size;
    memcpy(storage->text, base.data, base.size);
    if (base.size > 0 && identity.number != CAIRN_UNNUMBERED) {
        *end++ = '.';
        uint32_t power = 1;
        while (identity.number / power >= 10) {
            power *= 10;
        }
        for (; power > 0; power /= 10) {
            *end++ = (char)('0' + identity.number / power % 10);
        }
    }
    *end = '\0';
    return (cairn_text){storage->text, (size_t)(end - storage->text)};
}

uint64_t cairn_name_key(cairn_text name)
{
    return name.size > 0 ? cairn_hash_bytes(cairn_hash_seed(), name.data, name.size) | 1 : 0;
}

uint64_t cairn_identity_key(cairn_identity identity)
{
    cairn_name storage;
    return cairn_name_key(cairn_identity_name(identity, &storage));
}
