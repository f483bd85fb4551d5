/* The state of the connection: in a word, and on a card while there is no live world to show. */
#include "client/view/overlay/panels.h"

#include <stdio.h>

#define CARD_WIDTH 440.0f
#define LINE_HEIGHT 18.0f
#define VEIL_INK 0x1c2c4c48U
#define STALL_SECONDS 0.3 /* of silence: a shorter hold would only make the word flicker */

enum {
    MAX_LINES = 4, /* of the reason; the log has all of it */
    LINE_SIZE = 256
};

cairn_connection_label cairn_connection_label_of(const cairn_client_info *info,
                                                 const cairn_client_frame *frame)
{
    switch (info->state) {
    case CAIRN_CLIENT_CONNECTED:
        if (!frame->ready) {
            return (cairn_connection_label){"Loading the world", CAIRN_RGBA_AWAKE};
        }
        if (frame->held && info->silence > STALL_SECONDS) {
            return (cairn_connection_label){"Stalled", CAIRN_RGBA_BAD};
        }
        if (info->player && *info->player) {
            return (cairn_connection_label){"Playing", CAIRN_RGBA_GOOD};
        }
        return info->can_command ? (cairn_connection_label){"Live", CAIRN_RGBA_GOOD}
                                 : (cairn_connection_label){"View only", CAIRN_RGBA_ASLEEP};
    case CAIRN_CLIENT_PLAYING:
        return (cairn_connection_label){"Recording", CAIRN_RGBA_ASLEEP};
    case CAIRN_CLIENT_REFUSED:
        return (cairn_connection_label){"Refused", CAIRN_RGBA_BAD};
    case CAIRN_CLIENT_FAILED:
        return (cairn_connection_label){"Failed", CAIRN_RGBA_BAD};
    default:
        return (cairn_connection_label){frame->ready ? "Reconnecting" : "Connecting",
                                        CAIRN_RGBA_AWAKE};
    }
}

static void write_advice(const cairn_client_info *info, char advice[LINE_SIZE])
{
    advice[0] = '\0';
    if (info->state == CAIRN_CLIENT_RECONNECTING && info->retry_in > 0) {
        snprintf(advice, LINE_SIZE, "Trying again in %.0f s", ceil(info->retry_in));
    } else if (info->state == CAIRN_CLIENT_RECONNECTING) {
        snprintf(advice, LINE_SIZE, "Trying again now");
    } else if (info->state == CAIRN_CLIENT_REFUSED && info->code == CAIRN_CLIENT_FORBIDDEN) {
        snprintf(advice, LINE_SIZE, "Give a token with --token-file or CAIRN_TOKEN");
    }
}

static size_t wrap(cairn_canvas *canvas, cairn_text_style style, const char *text,
                   char lines[MAX_LINES][LINE_SIZE])
{
    size_t count = 0;
    for (; *text && count < MAX_LINES; count++) {
        const size_t size = cairn_canvas_line_length(canvas, style, text);
        /* The last line takes all the rest, so that it ends in an ellipsis if it must. */
        snprintf(lines[count], LINE_SIZE, "%.*s", count + 1 < MAX_LINES ? (int)size : LINE_SIZE - 1,
                 text);
        text += size;
    }
    return count;
}

void cairn_draw_connection(cairn_canvas *canvas, const cairn_overlay *overlay)
{
    const cairn_client_info *info = overlay->info;
    if (overlay->frame->ready &&
        (info->state == CAIRN_CLIENT_CONNECTED || info->state == CAIRN_CLIENT_PLAYING)) {
        return;
    }
    const float inner = CARD_WIDTH - 4 * CAIRN_PADDING;
    const cairn_text_style body = cairn_type_placed(CAIRN_TYPE_BODY, CAIRN_ALIGN_LEFT, inner);
    char lines[MAX_LINES][LINE_SIZE];
    char advice[LINE_SIZE];
    const size_t count = wrap(canvas, body, *info->reason ? info->reason : info->source, lines);
    write_advice(info, advice);

    const float height = 76 + LINE_HEIGHT * (float)count + (*advice ? 26.f : 0);
    const cairn_rect card = {(canvas->size.x - CARD_WIDTH) / 2, (canvas->size.y - height) / 2,
                             CARD_WIDTH, height};
    cairn_canvas_box(canvas, (cairn_rect){0, 0, canvas->size.x, canvas->size.y}, 0, VEIL_INK);
    cairn_canvas_box(canvas, card, CAIRN_CORNER, CAIRN_RGBA_PANEL);

    const cairn_connection_label label = cairn_connection_label_of(info, overlay->frame);
    cairn_point pen = {card.x + 2 * CAIRN_PADDING, card.y + 32};
    cairn_text_style title = CAIRN_TYPE_TITLE;
    title.size = 17;
    cairn_canvas_dot(canvas, (cairn_point){pen.x + 6, pen.y}, 6, label.color);
    cairn_canvas_text(canvas, (cairn_point){pen.x + 22, pen.y}, title, label.title);
    pen.y += 32;
    for (size_t i = 0; i < count; i++) {
        cairn_canvas_text(canvas, pen, body, lines[i]);
        pen.y += LINE_HEIGHT;
    }
    cairn_canvas_text(canvas, (cairn_point){pen.x, pen.y + 8},
                      cairn_type_colored(body, CAIRN_RGBA_MUTED), advice);
}
