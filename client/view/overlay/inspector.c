/* The panel about the selected body. */
#include "client/cli/figures.h"
#include "client/view/overlay/panels.h"
#include "common/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define WIDTH 290.0f
#define LABEL_WIDTH 74.0f
#define ROW_HEIGHT 20.0f
#define HEAD_HEIGHT 46.0f

enum {
    MAX_ROWS = 12,
    VALUE_SIZE = 128
};

typedef struct table {
    struct {
        const char *label;
        char value[VALUE_SIZE];
    } rows[MAX_ROWS];
    size_t count;
} table;

static void add_row(table *facts, const char *label, const char *format, ...) CAIRN_PRINTF(3, 4);

static void add_row(table *facts, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    facts->rows[facts->count].label = label;
    vsnprintf(facts->rows[facts->count++].value, VALUE_SIZE, format, arguments);
    va_end(arguments);
}

/* Never "-0.00", which would flicker. */
static double tidy(double value)
{
    return fabs(value) < 0.005 ? 0 : value;
}

static void add_vector(table *facts, const char *label, cairn_client_vector v, const char *unit)
{
    add_row(facts, label, "%.2f  %.2f  %.2f %s", tidy(v.x), tidy(v.y), tidy(v.z), unit);
}

static void add_shape(table *facts, const cairn_client_shape *shape)
{
    const cairn_client_vector size = shape->size;
    switch (shape->type) {
    case CAIRN_CLIENT_SHAPE_SPHERE:
        add_row(facts, "Sphere", "radius %.4g m", shape->radius);
        break;
    case CAIRN_CLIENT_SHAPE_BOX:
        add_row(facts, "Box", "%.4g × %.4g × %.4g m", size.x, size.y, size.z);
        break;
    case CAIRN_CLIENT_SHAPE_CAPSULE:
    case CAIRN_CLIENT_SHAPE_CYLINDER:
        add_row(facts, shape->type == CAIRN_CLIENT_SHAPE_CAPSULE ? "Capsule" : "Cylinder",
                "radius %.3g, length %.3g m", shape->radius, shape->length);
        break;
    case CAIRN_CLIENT_SHAPE_HULL:
        add_row(facts, "Hull", "%zu points", shape->vertex_count);
        break;
    case CAIRN_CLIENT_SHAPE_COMPOUND:
        add_row(facts, "Compound", "%zu part%s", shape->child_count,
                shape->child_count == 1 ? "" : "s");
        break;
    case CAIRN_CLIENT_SHAPE_MESH:
        if (shape->heightfield) {
            add_row(facts, "Height field", "%u × %u points", shape->heightfield->columns,
                    shape->heightfield->rows);
        } else {
            add_row(facts, "Mesh", "%s triangles", cairn_figure_count(shape->triangle_count).text);
        }
        break;
    default:
        add_row(facts, "Shape", "unknown to this viewer");
        break;
    }
}

static table facts_of(const cairn_overlay *overlay)
{
    const cairn_client_body *body = overlay->selected;
    const cairn_client_motion *motion = overlay->motion;
    const cairn_body_material *material = overlay->material;
    const cairn_client_definition *definition = body->definition;
    const char *type = definition->type == CAIRN_CLIENT_DYNAMIC  ? "dynamic"
                       : definition->type == CAIRN_CLIENT_STATIC ? "static"
                                                                 : "kinematic";
    const cairn_client_rotation q = body->rotation;
    table facts = {0};
    add_row(&facts, "Body", "%" PRIu64 ", %s%s", body->id, type,
            definition->sensor ? " sensor" : "");
    add_shape(&facts, definition->shape);
    if (material) {
        add_row(&facts, "Mass", "%.6g kg", material->mass);
        add_row(&facts, "Surface", "friction %.3g, restitution %.3g", material->friction,
                material->restitution);
    }
    add_vector(&facts, "Position", body->position, "m");
    add_row(&facts, "Rotation", "%.2f  %.2f  %.2f  %.2f", tidy(q.x), tidy(q.y), tidy(q.z),
            tidy(q.w));
    if (motion && definition->type != CAIRN_CLIENT_STATIC) {
        add_vector(&facts, "Velocity", motion->velocity, "m/s");
        add_vector(&facts, "Spin", motion->angular_velocity, "rad/s");
    }
    return facts;
}

static void draw_head(cairn_canvas *canvas, const cairn_client_body *body, cairn_point at)
{
    const float inner = WIDTH - 2 * CAIRN_PADDING;
    float used = 0;
    if (body->definition->type == CAIRN_CLIENT_DYNAMIC) {
        const cairn_text_style style = cairn_type_colored(
            CAIRN_TYPE_BODY, body->asleep ? CAIRN_RGBA_ASLEEP : CAIRN_RGBA_AWAKE);
        used = cairn_canvas_text(canvas, (cairn_point){at.x + inner, at.y},
                                 cairn_type_placed(style, CAIRN_ALIGN_RIGHT, 0),
                                 body->asleep ? "asleep" : "awake");
    }
    const char *name = body->definition->name;
    cairn_canvas_text(canvas, at,
                      cairn_type_placed(CAIRN_TYPE_TITLE, CAIRN_ALIGN_LEFT, inner - used - 10),
                      name ? name : "Unnamed body");
}

void cairn_draw_inspector(cairn_canvas *canvas, const cairn_overlay *overlay)
{
    const table facts = facts_of(overlay);
    const cairn_rect panel = {canvas->size.x - CAIRN_MARGIN - WIDTH, CAIRN_MARGIN, WIDTH,
                              HEAD_HEIGHT + ROW_HEIGHT * (float)facts.count + 26};
    cairn_canvas_box(canvas, panel, CAIRN_CORNER, CAIRN_RGBA_PANEL);
    cairn_point pen = {panel.x + CAIRN_PADDING, panel.y + 21};
    draw_head(canvas, overlay->selected, pen);

    const cairn_text_style value = cairn_type_placed(CAIRN_TYPE_BODY, CAIRN_ALIGN_LEFT,
                                                     WIDTH - CAIRN_PADDING - LABEL_WIDTH - 8);
    pen.y = panel.y + HEAD_HEIGHT + 2;
    for (size_t i = 0; i < facts.count; i++) {
        cairn_canvas_text(canvas, pen, CAIRN_TYPE_LABEL, facts.rows[i].label);
        cairn_canvas_text(canvas, (cairn_point){pen.x + LABEL_WIDTH, pen.y}, value,
                          facts.rows[i].value);
        pen.y += ROW_HEIGHT;
    }
    cairn_canvas_text(canvas, (cairn_point){pen.x, pen.y + 5},
                      cairn_type_colored(CAIRN_TYPE_LABEL,
                                         overlay->following ? CAIRN_RGBA_GOOD : CAIRN_RGBA_MUTED),
                      overlay->following ? "Following. F lets go, Esc closes."
                                         : "F follows it, Esc closes.");
}
