/* Keys typed at the terminal on stdin, while a panel is on show. Echoed, they would shift it. */
#pragma once

#include <stdbool.h>
#include <termios.h>

/* A zeroed one was not taken, and has no keys. */
typedef struct cairn_keyboard {
    bool taken;
    struct termios before;
} cairn_keyboard;

/* Turns off echo and line editing, if stdin is a terminal and this job is in its foreground. */
cairn_keyboard cairn_keyboard_take(void);
void cairn_keyboard_give_back(cairn_keyboard *keyboard);

/* Drops what was typed since the last call, and says whether `key` was among it. Never blocks. */
bool cairn_keyboard_was_pressed(const cairn_keyboard *keyboard, char key);
