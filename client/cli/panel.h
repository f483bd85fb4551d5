/* A few lines that are redrawn in place on a terminal. It changes no mode of the terminal, so
 * there is nothing to restore, however the program ends. */
#pragma once

#include "common/containers/buffer.h"

/* A zeroed one has nothing on the screen. */
typedef struct cairn_panel {
    uint32_t rows; /* that the last drawing took */
} cairn_panel;

typedef struct cairn_terminal_size {
    uint32_t columns, rows;
} cairn_terminal_size;

/* Whether the descriptor is a terminal that can move its cursor. */
bool cairn_terminal_is_live(int descriptor);

/* 80 by 24 if it does not say. */
cairn_terminal_size cairn_terminal_size_of(int descriptor);

/* Appends what replaces the last drawing with `lines`, each of which ends in a newline. What does
 * not fit the terminal is cut, since wrapping would spoil the next drawing. No lines erase it. */
void cairn_panel_draw(cairn_panel *panel, cairn_terminal_size size, cairn_bytes lines,
                      cairn_buffer *out);

enum {
    CAIRN_TREND_LENGTH = 40
};

/* A figure's latest values. A zeroed one is empty. */
typedef struct cairn_trend {
    double values[CAIRN_TREND_LENGTH]; /* the oldest first */
    uint32_t count;
} cairn_trend;

void cairn_trend_add(cairn_trend *trend, double value);

/* Appends a bar for each value, on a scale from zero to the greatest. */
void cairn_trend_draw(const cairn_trend *trend, bool unicode, cairn_buffer *out);

/* Whether the user's locale is a UTF-8 one. */
bool cairn_terminal_has_unicode(void);
