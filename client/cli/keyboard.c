#include "client/cli/keyboard.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

/* A job in the background that reads the terminal, or sets its modes, is stopped. */
static bool is_in_foreground(void)
{
    return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

cairn_keyboard cairn_keyboard_take(void)
{
    cairn_keyboard keyboard = {0};
    if (is_in_foreground() && tcgetattr(STDIN_FILENO, &keyboard.before) == 0) {
        struct termios modes = keyboard.before;
        modes.c_lflag &= ~(tcflag_t)(ECHO | ICANON);
        modes.c_cc[VMIN] = 1;
        modes.c_cc[VTIME] = 0;
        keyboard.taken = tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
    }
    return keyboard;
}

void cairn_keyboard_give_back(cairn_keyboard *keyboard)
{
    if (keyboard->taken && is_in_foreground()) {
        tcsetattr(STDIN_FILENO, TCSANOW, &keyboard->before);
    }
    keyboard->taken = false;
}

bool cairn_keyboard_was_pressed(const cairn_keyboard *keyboard, char key)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (!keyboard->taken || poll(&input, 1, 0) <= 0 || !is_in_foreground()) {
        return false;
    }
    char typed[64];
    const ssize_t count = read(STDIN_FILENO, typed, sizeof typed);
    return count > 0 && memchr(typed, key, (size_t)count);
}
