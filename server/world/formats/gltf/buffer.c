/* Buffers, from a GLB's chunk, a data URI or another file, and the views of them. */
#include "server/world/formats/gltf/document.h"

#include <ctype.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <string.h>
#include <strings.h>

/* A percent sign that begins no escape stands for itself, as exporters leave it. */
static void decode_percents(cairn_text uri, cairn_buffer *out)
{
    if (!cairn_buffer_reserve(out, uri.size + 1)) {
        cairn_out_of_memory();
    }
    for (size_t i = 0; i < uri.size; i++) {
        const char *at = &uri.data[i];
        const bool is_escape = *at == '%' && i + 2 < uri.size && isxdigit((unsigned char)at[1]) &&
                               isxdigit((unsigned char)at[2]);
        out->data[out->size++] =
            (uint8_t)(is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        i += is_escape ? 2 : 0;
    }
    out->data[out->size] = '\0';
}

static bool decode_data(cairn_buffer *uri, cairn_gltf_buffer *buffer, cairn_error *error)
{
    const char *marker = strstr((const char *)uri->data, ";base64,");
    if (!marker) {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED, "uri: its data must be in base64");
    }
    const size_t start = (size_t)(marker - (const char *)uri->data) + strlen(";base64,");
    while (uri->size > start && uri->data[uri->size - 1] == '=') {
        uri->size--;
    }
    const size_t digits = uri->size - start;
    cairn_buffer_append(uri, "===", -digits % 4);
    if (uri->failed || !cairn_buffer_reserve(&buffer->decoded, digits + 3)) {
        cairn_out_of_memory();
    }
    const int size =
        EVP_DecodeBlock(buffer->decoded.data, uri->data + start, (int)(uri->size - start));
    buffer->bytes = (cairn_bytes){buffer->decoded.data, digits * 3 / 4};
    return (size >= 0 && (size_t)size >= buffer->bytes.size) ||
           cairn_refuse(error, "uri: its data is not base64");
}

/* Whether a path, as written, is relative and never climbs above where it starts. */
static bool stays_within(const char *path)
{
    if (strspn(path, "/\\") > 0 || path[strcspn(path, ":/\\")] == ':') {
        return false;
    }
    for (long depth = 0; *path; path += strspn(path, "/\\")) {
        const size_t size = strcspn(path, "/\\");
        const size_t dots = strspn(path, ".");
        depth += dots != size || size > 2 ? 1 : 1 - (long)size;
        if (depth < 0) {
            return false;
        }
        path += size;
    }
    return true;
}

static bool read_file(const cairn_gltf *gltf, cairn_text path, cairn_bytes *content)
{
    if (strlen(path.data) < path.size || !stays_within(path.data)) {
        return cairn_fail(gltf->error, CAIRN_ERROR_FORBIDDEN,
                          "uri: %s is outside the folder of the glTF file", cairn_quote(path).text);
    }
    if (!gltf->host.read_file) {
        return cairn_fail(gltf->error, CAIRN_ERROR_UNSUPPORTED, "uri: only a file may name %s",
                          cairn_quote(path).text);
    }
    if (!gltf->host.read_file(gltf->host.context, path, content, gltf->error)) {
        cairn_error_prefix(gltf->error, "uri: ");
        return false;
    }
    return true;
}

static bool fetch(cairn_gltf *gltf, cairn_fields in, uint32_t index)
{
    cairn_gltf_buffer *buffer = &gltf->buffers.items[index];
    cairn_text uri = {0};
    if (!cairn_value_to_text(cairn_field(in, "uri"), &uri)) {
        buffer->bytes = gltf->binary_chunk;
        return (index == 0 && buffer->bytes.data) || cairn_refuse(in.error, "uri: missing");
    }
    cairn_buffer plain = {0};
    decode_percents(uri, &plain);
    const cairn_text text = {(const char *)plain.data, plain.size};
    const bool fetched = strncasecmp(text.data, "data:", strlen("data:")) == 0
                             ? decode_data(&plain, buffer, in.error)
                             : read_file(gltf, text, &buffer->bytes);
    cairn_buffer_free(&plain);
    return fetched;
}

static bool read_buffer(cairn_gltf *gltf, uint32_t index, cairn_bytes *bytes)
{
    const cairn_fields in = cairn_gltf_item(gltf, "buffers", index);
    cairn_gltf_buffer *buffer = &gltf->buffers.items[index];
    uint64_t length = 0;
    if (!cairn_fields_require(in, "byteLength") ||
        !cairn_read_whole(in, "byteLength", 1, UINT64_MAX, &length)) {
        return false;
    }
    if (buffer->bytes.size == 0 && !fetch(gltf, in, index)) {
        buffer->bytes = (cairn_bytes){0};
        return false;
    }
    *bytes = (cairn_bytes){buffer->bytes.data, length};
    return length <= buffer->bytes.size ||
           cairn_refuse(in.error, "byteLength: is %" PRIu64 ", but there are only %zu bytes",
                        length, buffer->bytes.size);
}

static bool read_view(cairn_gltf *gltf, cairn_fields in, cairn_bytes *bytes, uint64_t *stride)
{
    uint32_t buffer = 0;
    uint64_t offset = 0;
    uint64_t length = 0;
    if (!cairn_fields_require(in, "buffer byteLength") ||
        !cairn_gltf_read_index(in, "buffer", cairn_gltf_list(gltf, "buffers"), &buffer) ||
        !cairn_read_whole(in, "byteOffset", 0, UINT32_MAX, &offset) ||
        !cairn_read_whole(in, "byteLength", 1, UINT32_MAX, &length) ||
        !cairn_read_whole(in, "byteStride", 0, UINT8_MAX, stride)) {
        return false;
    }
    if (!read_buffer(gltf, buffer, bytes)) {
        return cairn_fault_within(in.error, "buffers[%u]", buffer);
    }
    if (offset + length > bytes->size) {
        return cairn_refuse(in.error, ": runs past the end of its buffer");
    }
    *bytes = (cairn_bytes){bytes->data + offset, length};
    return true;
}

bool cairn_gltf_read_view(cairn_gltf *gltf, uint32_t index, cairn_bytes *bytes, uint64_t *stride)
{
    *stride = 0;
    return read_view(gltf, cairn_gltf_item(gltf, "bufferViews", index), bytes, stride) ||
           cairn_fault_within(gltf->error, "bufferViews[%u]", index);
}
