#include "client/view/render/programs.h"

#include "client/view/render/shaders.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_FILES = 3 /* of one stage, after the prelude */
};

typedef struct program_sources {
    const char *define;
    const char *vertex[MAX_FILES];
    const char *fragment[MAX_FILES];
} program_sources;

#define BODY_SOURCES(define)                                                                       \
    {                                                                                              \
        define, {cairn_glsl_body_vert},                                                            \
        {                                                                                          \
            cairn_glsl_atmosphere_glsl, cairn_glsl_material_glsl, cairn_glsl_body_frag             \
        }                                                                                          \
    }

#define POST_SOURCES(define)                                                                       \
    {                                                                                              \
        define, {cairn_glsl_screen_vert},                                                          \
        {                                                                                          \
            cairn_glsl_antialias_glsl, cairn_glsl_composite_frag                                   \
        }                                                                                          \
    }

static const program_sources sources_of_shader[] = {
    [CAIRN_SHADER_CASTER] = {"CASCADE", {cairn_glsl_body_vert}, {cairn_glsl_depth_frag}},
    [CAIRN_SHADER_OPAQUE] = BODY_SOURCES("OPAQUE"),
    [CAIRN_SHADER_GRIDDED] = BODY_SOURCES("GRIDDED"),
    [CAIRN_SHADER_TRANSPARENT] = BODY_SOURCES("TRANSPARENT"),
    [CAIRN_SHADER_SKY] = {"SKY",
                          {cairn_glsl_screen_vert},
                          {cairn_glsl_atmosphere_glsl, cairn_glsl_sky_frag}},
    [CAIRN_SHADER_SKY_AND_FLOOR] = {"FLOOR",
                                    {cairn_glsl_screen_vert},
                                    {cairn_glsl_atmosphere_glsl, cairn_glsl_sky_frag}},
    [CAIRN_SHADER_OCCLUSION] = {"OCCLUSION", {cairn_glsl_screen_vert}, {cairn_glsl_occlusion_frag}},
    [CAIRN_SHADER_COMPOSITE] = POST_SOURCES("COMPOSITE"),
    [CAIRN_SHADER_ANTIALIAS] = POST_SOURCES("ANTIALIAS"),
    [CAIRN_SHADER_ANTIALIAS_COMPOSITE] = POST_SOURCES("ANTIALIAS_COMPOSITE"),
    [CAIRN_SHADER_OVERLAY] = {"OVERLAY", {cairn_glsl_overlay_vert}, {cairn_glsl_overlay_frag}},
};

static const char *const material_names[CAIRN_MATERIAL_COUNT] = {"BOX", "BALL", "CYLINDER",
                                                                 "FACETS"};

static const char *const sampler_names[CAIRN_UNIT_COUNT] = {"shadows", "colors", "depths",
                                                            "occlusion", "atlas"};

static void note_failure(cairn_error *failure, const char *name, char *log)
{
    log[strcspn(log, "\n")] = '\0';
    cairn_error_set(failure, CAIRN_ERROR_UNSUPPORTED,
                    "the graphics driver refused the %s shader: %s", name, log);
}

/* False if it does not compile, and then `log` has the reason. */
static bool attach(GLuint program, GLenum shader_type, const char *defines,
                   const char *const files[MAX_FILES], char log[CAIRN_ERROR_MESSAGE_SIZE])
{
    const char *sources[2 + MAX_FILES] = {defines, cairn_glsl_frame_glsl};
    GLsizei count = 2;
    for (size_t i = 0; i < MAX_FILES && files[i]; i++) {
        sources[count++] = files[i];
    }
    const GLuint shader = glCreateShader(shader_type);
    glShaderSource(shader, count, sources, NULL);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, CAIRN_ERROR_MESSAGE_SIZE, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled;
}

static GLuint build(cairn_shader_variant variant, cairn_error *failure)
{
    const program_sources *parts = &sources_of_shader[variant.shader];
    char defines[128];
    snprintf(defines, sizeof defines,
             "#version 330 core\n#define %s\n#define %s\n#define SHADOW_TAPS %d\n", parts->define,
             material_names[variant.material], variant.shadow_taps);
    const GLuint program = glCreateProgram();
    char log[CAIRN_ERROR_MESSAGE_SIZE] = "";
    GLint linked = GL_FALSE;
    if (attach(program, GL_VERTEX_SHADER, defines, parts->vertex, log) &&
        attach(program, GL_FRAGMENT_SHADER, defines, parts->fragment, log)) {
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        glGetProgramInfoLog(program, sizeof log, NULL, log);
    }
    if (!linked) {
        note_failure(failure, parts->define, log);
        return program;
    }
    glUseProgram(program);
    for (GLint unit = 0; unit < CAIRN_UNIT_COUNT; unit++) {
        glUniform1i(glGetUniformLocation(program, sampler_names[unit]), unit);
    }
    return program;
}

GLuint cairn_programs_use(cairn_programs *programs, cairn_shader_variant variant)
{
    const uint64_t key = (variant.shader + 1U) << 16 | variant.material << 8 | variant.shadow_taps;
    GLuint program = cairn_index_map_get(&programs->program_of_variant, key);
    if (program == CAIRN_NO_INDEX) {
        program = build(variant, &programs->failure);
        cairn_index_map_put(&programs->program_of_variant, key, program);
        cairn_array_push(&programs->programs, program);
    }
    glUseProgram(program);
    return program;
}

void cairn_programs_free(cairn_programs *programs)
{
    for (uint32_t i = 0; i < programs->programs.count; i++) {
        glDeleteProgram(programs->programs.items[i]);
    }
    cairn_array_free(&programs->programs);
    cairn_index_map_free(&programs->program_of_variant);
}
