/* The page of mouse and key controls, and the one line of hints that leads to it. */
#include "client/view/overlay/panels.h"

#define COLUMN_WIDTH 330.0f
#define KEYS_WIDTH 124.0f
#define ROW_HEIGHT 23.0f
#define PAGE_PADDING 26.0f
#define HINTS_HEIGHT 28.0f
#define HINT_GAP 18.0f

enum {
    LABEL_SIZE = 48
};

/* With no `keys`, a heading. Lists end with {0}. */
typedef struct help_row {
    const char *keys;
    const char *meaning;
} help_row;

static const help_row live_rows[] = {
    {NULL, "World"},
    {"Click", "Shoot a ball"},
    {"Drag a body", "Grab it; the wheel reels it in"},
    {"X", "Explode at the pointer"},
    {"Space", "Pause or resume"},
    {"N", "Step one tick"},
    {"R", "Reset"},
    {"Delete", "Remove the selected body"},
    {0},
};

static const help_row recording_rows[] = {
    {NULL, "Recording"},
    {"Space", "Pause or play"},
    {"N", "Step one tick"},
    {"←  →", "Back or on by 5 s"},
    {"↓  ↑", "Halve or double the speed"},
    {"Drag the bar", "Seek"},
    {"R", "Start again"},
    {0},
};

static const help_row player_rows[] = {
    {NULL, "Playing"},
    {"W A S D", "Walk"},
    {"Space", "Jump"},
    {"Mouse", "Look around"},
    {"Wheel", "Zoom"},
    {"Click", "Tell the referee where you aim"},
    {"Esc", "Free the pointer, until a click"},
    {0},
};

static const help_row body_rows[] = {
    {NULL, "Bodies"},
    {"Right-click", "Select and inspect"},
    {"L", "Names: players, all or none"},
    {"K", "Contacts off or on"},
    {"G", "The server's pose off or on"},
    {"Esc", "Close, or deselect"},
    {0},
};

static const help_row camera_rows[] = {
    {NULL, "Camera"},
    {"Right-drag", "Orbit, or look around"},
    {"Shift-drag", "Pan"},
    {"Wheel", "Zoom"},
    {"W A S D Q E", "Move; faster with Shift"},
    {"C", "Orbit or fly"},
    {"V  F", "Frame all, follow the selected"},
    {0},
};

static const help_row display_rows[] = {
    {NULL, "Display"},
    {"I", "Interpolation off or on"},
    {"T", "Which sleepers are blue"},
    {"J", "Joints of a live world off or on"},
    {"Tab", "Show or hide the panels"},
    {"F11", "Full screen"},
    {"F12", "Save a screenshot"},
    {"Ctrl+Q", "Quit"},
    {0},
};

/* The longest column has this many rows, counting the gap between its lists. */
static const size_t page_rows = CAIRN_COUNT_OF(camera_rows) + CAIRN_COUNT_OF(display_rows) - 1;

/* Returns where the next list starts. */
static cairn_point draw_list(cairn_canvas *canvas, const cairn_keymap *keymap, const help_row *rows,
                             cairn_point pen, bool usable)
{
    const cairn_text_style text =
        cairn_type_colored(CAIRN_TYPE_BODY, cairn_rgba_faded(CAIRN_RGBA_TEXT, usable ? 1 : 0.4f));
    for (const help_row *row = rows; row->meaning; row++) {
        if (row->keys) {
            char keys[LABEL_SIZE];
            cairn_keymap_label(keymap, row->keys, keys, sizeof keys);
            const float width = cairn_canvas_text_width(canvas, text, keys) + 14;
            cairn_canvas_box(canvas, (cairn_rect){pen.x, pen.y - 9.5f, width, 19}, 5,
                             cairn_rgba_faded(CAIRN_RGBA_TEXT, 0.13f));
            cairn_canvas_text(canvas, (cairn_point){pen.x + 7, pen.y}, text, keys);
            cairn_canvas_text(canvas, (cairn_point){pen.x + KEYS_WIDTH, pen.y}, text, row->meaning);
        } else {
            const cairn_text_style heading = cairn_type_colored(CAIRN_TYPE_TITLE, CAIRN_RGBA_AWAKE);
            const float width = cairn_canvas_text(canvas, pen, heading, row->meaning);
            cairn_canvas_text(canvas, (cairn_point){pen.x + width + 10, pen.y}, CAIRN_TYPE_LABEL,
                              usable ? "" : "needs the right to command");
        }
        pen.y += ROW_HEIGHT;
    }
    return (cairn_point){pen.x, pen.y + ROW_HEIGHT};
}

void cairn_draw_help(cairn_canvas *canvas, const cairn_overlay *overlay)
{
    const cairn_point size = {2 * (COLUMN_WIDTH + PAGE_PADDING),
                              (float)page_rows * ROW_HEIGHT + 2 * PAGE_PADDING};
    const cairn_rect page = {(canvas->size.x - size.x) / 2, (canvas->size.y - size.y) / 2, size.x,
                             size.y};
    cairn_canvas_box(canvas, page, CAIRN_CORNER, CAIRN_RGBA_PANEL | 0xf6);

    const bool recording = overlay->info->state == CAIRN_CLIENT_PLAYING;
    const cairn_point left = {page.x + PAGE_PADDING, page.y + PAGE_PADDING + ROW_HEIGHT / 2};
    const cairn_point right = {left.x + COLUMN_WIDTH + 20, left.y};
    const help_row *rows = overlay->play ? player_rows : recording ? recording_rows : live_rows;
    const cairn_point below_world = draw_list(canvas, overlay->keymap, rows, left,
                                              rows != live_rows || overlay->info->can_command);
    draw_list(canvas, overlay->keymap, body_rows, below_world, true);
    draw_list(canvas, overlay->keymap, display_rows,
              overlay->play ? right : draw_list(canvas, overlay->keymap, camera_rows, right, true),
              true);
}

void cairn_draw_hints(cairn_canvas *canvas, const cairn_overlay *overlay)
{
    char help_key[LABEL_SIZE];
    cairn_keymap_label(overlay->keymap, "H ", help_key, sizeof help_key);
    const help_row all_hints[] = {{"Click ", "shoot"},      {"Drag ", "grab"},
                                  {"Right-drag ", "orbit"}, {"Right-click ", "inspect"},
                                  {help_key, "help"},       {0}};
    char walk_keys[LABEL_SIZE];
    cairn_keymap_label(overlay->keymap, "W A S D ", walk_keys, sizeof walk_keys);
    const help_row player_hints[] = {{walk_keys, "walk"},
                                     {"Space ", "jump"},
                                     overlay->pointer_locked
                                         ? (help_row){"Esc ", "free the pointer"}
                                         : (help_row){"Click ", "look with the mouse"},
                                     {help_key, "help"},
                                     {0}};
    const help_row *hints = overlay->play                ? player_hints
                            : overlay->info->can_command ? all_hints
                                                         : all_hints + 2;
    const cairn_text_style meaning = cairn_type_colored(CAIRN_TYPE_BODY, CAIRN_RGBA_MUTED);
    float width = HINT_GAP;
    for (const help_row *hint = hints; hint->keys; hint++) {
        width += cairn_canvas_text_width(canvas, CAIRN_TYPE_BODY, hint->keys) +
                 cairn_canvas_text_width(canvas, meaning, hint->meaning) + HINT_GAP;
    }
    const cairn_rect bar = {(canvas->size.x - width) / 2,
                            canvas->size.y - CAIRN_MARGIN - HINTS_HEIGHT, width, HINTS_HEIGHT};
    cairn_canvas_box(canvas, bar, HINTS_HEIGHT / 2, CAIRN_RGBA_PANEL);
    cairn_point pen = {bar.x + HINT_GAP, bar.y + HINTS_HEIGHT / 2};
    for (const help_row *hint = hints; hint->keys; hint++) {
        pen.x += cairn_canvas_text(canvas, pen, CAIRN_TYPE_BODY, hint->keys);
        pen.x += cairn_canvas_text(canvas, pen, meaning, hint->meaning) + HINT_GAP;
    }
}
