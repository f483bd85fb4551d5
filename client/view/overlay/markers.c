/* What marks places in the scene: names, contacts and the crosshair. */
#include "client/view/overlay/panels.h"
#include "client/view/scene/convert.h"

#include <stdio.h>
#include <stdlib.h>

#define LABEL_HEIGHT 18.0f
#define LABEL_PADDING 7.0f
#define LABEL_MAX_WIDTH 160.0f
#define NORMAL_LENGTH 0.06f /* of its distance from the eye */
#define CONTACT_INK 0xff4d4dffU

enum {
    MAX_LABELS = 96,      /* more could not be read */
    MAX_CANDIDATES = 1024 /* of the nearest are tried */
};

typedef struct label {
    const char *text;
    cairn_point point;
    float distance;
} label;

typedef struct placed_labels {
    cairn_rect rects[MAX_LABELS];
    size_t count;
} placed_labels;

static bool overlap(cairn_rect a, cairn_rect b)
{
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

/* Above `point`, unless it would cover an earlier one. */
static void place_label(cairn_canvas *canvas, placed_labels *placed, cairn_point point,
                        cairn_text_style style, const char *text)
{
    style = cairn_type_placed(style, CAIRN_ALIGN_CENTRE, LABEL_MAX_WIDTH);
    const float width = cairn_min(cairn_canvas_text_width(canvas, style, text), LABEL_MAX_WIDTH) +
                        2 * LABEL_PADDING;
    const cairn_rect rect = {point.x - width / 2, point.y - LABEL_HEIGHT - 4, width, LABEL_HEIGHT};
    for (size_t i = 0; i < placed->count; i++) {
        if (overlap(rect, placed->rects[i])) {
            return;
        }
    }
    if (placed->count < MAX_LABELS) {
        placed->rects[placed->count++] = rect;
        cairn_canvas_box(canvas, rect, LABEL_HEIGHT / 2, cairn_rgba_faded(CAIRN_RGBA_PANEL, 0.8f));
        cairn_canvas_text(canvas, (cairn_point){point.x, rect.y + LABEL_HEIGHT / 2}, style, text);
    }
}

static bool project(const cairn_viewpoint *viewpoint, cairn_vec3 offset, cairn_point *point)
{
    const cairn_rect window = {0, 0, viewpoint->window.x, viewpoint->window.y};
    return cairn_viewpoint_project(viewpoint, offset, point) && cairn_rect_contains(window, *point);
}

/* A character has its name over its head, and any other body at its origin. */
static bool find_label(const cairn_overlay *overlay, const cairn_client_body *body, label *found)
{
    const cairn_client_definition *definition = body->definition;
    const bool is_own = overlay->play && body->id == overlay->play->body;
    const char *player = definition->character ? definition->owner : NULL;
    const char *name = overlay->labels == CAIRN_LABELS_ALL ? definition->name : NULL;
    if (is_own || (!player && !name)) {
        return false;
    }
    cairn_vec3 offset = position_sub(position_from_client(body->position), overlay->viewpoint->eye);
    offset.y += definition->character ? (float)definition->shape->reach : 0;
    *found = (label){player ? player : name, .distance = vec3_length(offset)};
    return project(overlay->viewpoint, offset, &found->point);
}

static int compare_distances(const void *a, const void *b)
{
    const float difference = ((const label *)a)->distance - ((const label *)b)->distance;
    return (difference > 0) - (difference < 0);
}

static void draw_names(cairn_canvas *canvas, const cairn_overlay *overlay, placed_labels *placed)
{
    CAIRN_ARRAY(label) labels = {0};
    for (size_t i = 0; i < overlay->frame->body_count; i++) {
        label found;
        if (find_label(overlay, &overlay->frame->bodies[i], &found)) {
            cairn_array_push(&labels, found);
        }
    }
    if (labels.count > 1) {
        qsort(labels.items, labels.count, sizeof *labels.items, compare_distances);
    }
    for (uint32_t i = 0; i < labels.count && i < MAX_CANDIDATES; i++) {
        place_label(canvas, placed, labels.items[i].point, CAIRN_TYPE_BODY, labels.items[i].text);
    }
    cairn_array_free(&labels);
}

static void draw_contact(cairn_canvas *canvas, const cairn_viewpoint *viewpoint,
                         const cairn_shown_contact *contact, placed_labels *placed)
{
    const cairn_vec3 offset = position_sub(contact->point, viewpoint->eye);
    const cairn_vec3 along =
        vec3_add_scaled(offset, contact->normal, NORMAL_LENGTH * vec3_length(offset));
    cairn_point foot;
    cairn_point tip;
    if (!project(viewpoint, offset, &foot) || !project(viewpoint, along, &tip)) {
        return;
    }
    cairn_canvas_line(canvas, foot, tip, 2, CONTACT_INK);
    cairn_canvas_dot(canvas, foot, 4.5f, CAIRN_RGBA_PANEL);
    cairn_canvas_dot(canvas, foot, 3, CONTACT_INK);
    char text[32];
    snprintf(text, sizeof text, contact->force < 1000 ? "%.3g N" : "%.0f N", contact->force);
    place_label(canvas, placed, tip, cairn_type_colored(CAIRN_TYPE_LABEL, CAIRN_RGBA_TEXT), text);
}

void cairn_draw_markers(cairn_canvas *canvas, const cairn_overlay *overlay)
{
    placed_labels placed = {0};
    if (overlay->labels != CAIRN_LABELS_NONE) {
        draw_names(canvas, overlay, &placed);
    }
    for (size_t i = 0; i < overlay->contact_count; i++) {
        draw_contact(canvas, overlay->viewpoint, &overlay->contacts[i], &placed);
    }
    if (overlay->pointer_locked) {
        const cairn_point middle = {canvas->size.x / 2, canvas->size.y / 2};
        cairn_canvas_dot(canvas, middle, 3.5f, CAIRN_RGBA_PANEL);
        cairn_canvas_dot(canvas, middle, 2, CAIRN_RGBA_TEXT);
    }
}
