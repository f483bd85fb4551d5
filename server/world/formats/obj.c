#include "server/world/formats/obj.h"

#include "common/text/number.h"
#include "common/text/text.h"
#include "proto/json/encoding.h"
#include "proto/schema/fields.h"
#include "server/world/formats/polygon.h"

#include <inttypes.h>
#include <string.h>

#define BLANKS " \t\f\v"

enum {
    MAX_QUOTED_WORD = 40 /* bytes of a word that a message repeats */
};

/* The format's statements that say nothing about the polygons' shape. */
static const char *const IGNORED[] = {
    "vt",     "vn",    "vp",    "s",        "mg",        "usemtl",    "mtllib",   "l",    "p",
    "cstype", "deg",   "bmat",  "step",     "curv",      "curv2",     "surf",     "parm", "trim",
    "hole",   "scrv",  "sp",    "end",      "con",       "bevel",     "c_interp", "lod",  "usemap",
    "maplib", "ctech", "stech", "d_interp", "trace_obj", "shadow_obj"};

typedef struct parser {
    cairn_triangle_mesh *mesh;
    cairn_text object; /* the one that is wanted, if any */
    bool in_object, in_group, was_found;
    uint64_t max_triangles;
    char *rest; /* of the line, for strtok_r */
    cairn_index_array polygon;
    cairn_error *error;
} parser;

static bool fail_at_word(parser *in, const char *word, const char *fault)
{
    cairn_buffer quoted = {0};
    cairn_text_append_json(&quoted, word, cairn_utf8_fit(word, strlen(word), MAX_QUOTED_WORD));
    cairn_error_set(in->error, CAIRN_ERROR_BAD_REQUEST, "%s %s",
                    quoted.failed ? "this" : (const char *)quoted.data, fault);
    cairn_buffer_free(&quoted);
    return false;
}

static char *next_word(parser *in)
{
    return strtok_r(NULL, BLANKS, &in->rest);
}

/* A weight or a colour may follow the three coordinates. */
static bool parse_vertex(parser *in)
{
    float coordinates[3];
    size_t count = 0;
    for (const char *word = next_word(in); word; word = next_word(in), count++) {
        double value = 0;
        if (!cairn_parse_double(word + (word[0] == '+'), &value) || fabs(value) > 1e30) {
            return fail_at_word(in, word, "is not a usable number");
        }
        if (count < 3) {
            coordinates[count] = (float)value;
        }
    }
    if (count < 3) {
        return cairn_fail(in->error, CAIRN_ERROR_BAD_REQUEST,
                          "a vertex needs 3 coordinates, not %zu", count);
    }
    if (in->mesh->vertices.count >= 3 * in->max_triangles) {
        return cairn_fail(in->error, CAIRN_ERROR_LIMIT,
                          "more vertices than the limit of %" PRIu64
                          " triangles can use (--max-mesh-triangles)",
                          in->max_triangles);
    }
    cairn_array_push(&in->mesh->vertices,
                     (cairn_vec3){coordinates[0], coordinates[1], coordinates[2]});
    return true;
}

/* A corner is v, v/vt, v//vn or v/vt/vn. A negative v counts back from the last vertex so far. */
static bool parse_corner(parser *in, char *word)
{
    word[strcspn(word, "/")] = '\0';
    const bool backwards = word[0] == '-';
    const uint32_t known = in->mesh->vertices.count;
    uint64_t number = 0;
    if (!cairn_parse_unsigned(word + backwards, &number)) {
        return fail_at_word(in, word, "is not a vertex number");
    }
    if (number == 0 || number > known) {
        return cairn_fail(in->error, CAIRN_ERROR_BAD_REQUEST,
                          "there is no vertex %s%" PRIu64
                          ": they count from 1, and there are %u so far",
                          backwards ? "-" : "", number, known);
    }
    if (in->polygon.count == CAIRN_MAX_POLYGON_CORNERS) {
        return cairn_fail(in->error, CAIRN_ERROR_LIMIT,
                          "a face has more than the limit of %d corners",
                          CAIRN_MAX_POLYGON_CORNERS);
    }
    cairn_array_push(&in->polygon, (uint32_t)(backwards ? known - number : number - 1));
    return true;
}

static bool parse_face(parser *in)
{
    in->polygon.count = 0;
    for (char *word = next_word(in); word; word = next_word(in)) {
        if (!parse_corner(in, word)) {
            return false;
        }
    }
    if (in->polygon.count < 3) {
        return cairn_fail(in->error, CAIRN_ERROR_BAD_REQUEST, "a face needs 3 corners, not %u",
                          in->polygon.count);
    }
    if (in->object.size > 0 && !in->in_object && !in->in_group) {
        return true;
    }
    if (in->mesh->corners.count / 3 + (in->polygon.count - 2) > in->max_triangles) {
        return cairn_fail(in->error, CAIRN_ERROR_LIMIT,
                          "more than the limit of %" PRIu64 " triangles (--max-mesh-triangles)",
                          in->max_triangles);
    }
    cairn_polygon_triangulate(in->mesh->vertices.items, &in->polygon, &in->mesh->corners);
    return true;
}

/* A name may hold spaces, as Blender writes it, though `g` may also list several. */
static bool names_object(parser *in, bool may_list)
{
    const char *start = in->rest ? in->rest + strspn(in->rest, BLANKS) : "";
    const size_t size = in->object.size;
    bool matches = size > 0 && strncmp(start, in->object.data, size) == 0 &&
                   start[size + strspn(start + size, BLANKS)] == '\0';
    for (const char *word = next_word(in); may_list && word; word = next_word(in)) {
        matches |= cairn_text_equals(in->object, word);
    }
    in->was_found |= matches;
    return matches;
}

static bool parse_statement(parser *in, char *line)
{
    line[strcspn(line, "#")] = '\0';
    const char *keyword = strtok_r(line, BLANKS, &in->rest);
    if (!keyword) {
        return true;
    }
    if (strcmp(keyword, "v") == 0) {
        return parse_vertex(in);
    }
    if (strcmp(keyword, "f") == 0) {
        return parse_face(in);
    }
    if (strcmp(keyword, "o") == 0) {
        in->in_object = names_object(in, false);
        in->in_group = false;
        return true;
    }
    if (strcmp(keyword, "g") == 0) {
        in->in_group = names_object(in, true);
        return true;
    }
    for (size_t i = 0; i < CAIRN_COUNT_OF(IGNORED); i++) {
        if (strcmp(keyword, IGNORED[i]) == 0) {
            return true;
        }
    }
    return fail_at_word(in, keyword, "is not a Wavefront OBJ statement");
}

/* Ends the statement at `start` with a NUL, and returns where the next begins. A backslash joins
 * two lines, except in a comment, where it is more likely the end of a Windows path. */
static char *cut_statement(char *start, size_t *lines)
{
    char *end = start + strcspn(start, "#\n");
    while (*end == '\n' && end > start && end[-1] == '\\') {
        end[-1] = end[0] = ' ';
        end += strcspn(end, "#\n");
        ++*lines;
    }
    end += strcspn(end, "\n");
    ++*lines;
    const bool is_last = *end == '\0';
    *end = '\0';
    return is_last ? end : end + 1;
}

static bool parse_text(parser *in, cairn_buffer *text)
{
    if (memchr(text->data, '\0', text->size)) {
        return cairn_fail(in->error, CAIRN_ERROR_BAD_REQUEST,
                          "this is binary data, not a Wavefront OBJ file");
    }
    size_t line = 1;
    for (char *next = (char *)text->data; *next;) {
        char *statement = next;
        const size_t first_line = line;
        next = cut_statement(statement, &line);
        if (!parse_statement(in, statement)) {
            cairn_error_prefix(in->error, "line %zu: ", first_line);
            return false;
        }
    }
    if (in->object.size > 0) {
        cairn_triangle_mesh_compact(in->mesh, 0, 0);
        return in->mesh->corners.count > 0 ||
               cairn_fail(in->error, CAIRN_ERROR_NOT_FOUND, "it has no %s %s",
                          in->was_found ? "faces in" : "object named",
                          cairn_quote(in->object).text);
    }
    return in->mesh->corners.count > 0 ||
           cairn_fail(in->error, CAIRN_ERROR_BAD_REQUEST, "the file has no faces");
}

bool cairn_obj_parse(cairn_triangle_mesh *mesh, cairn_bytes file, cairn_text object,
                     uint64_t max_triangles, cairn_error *error)
{
    parser in = {.mesh = mesh, .object = object, .max_triangles = max_triangles, .error = error};
    cairn_buffer text = {0};
    const bool parsed = cairn_text_file_decode(&text, file, error) && parse_text(&in, &text);
    cairn_buffer_free(&text);
    cairn_array_free(&in.polygon);
    return parsed;
}
