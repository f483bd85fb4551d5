#include "client/cli/keyboard.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

static bool echoes(void)
{
    struct termios modes;
    return tcgetattr(STDIN_FILENO, &modes) == 0 && modes.c_lflag & ECHO;
}

/* Runs on a terminal of its own. Returns the number of the first step that went wrong, or 0. */
static int await_key(void)
{
    cairn_keyboard keyboard = cairn_keyboard_take();
    if (echoes() || cairn_keyboard_was_pressed(&keyboard, 'q') ||
        write(STDOUT_FILENO, "?", 1) != 1) {
        return 1;
    }
    poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 60000);
    if (!cairn_keyboard_was_pressed(&keyboard, 'q')) {
        return 2;
    }
    cairn_keyboard_give_back(&keyboard);
    return echoes() ? 0 : 3;
}

Test(keyboard, a_key_needs_no_line_end_and_echo_comes_back)
{
    int terminal = -1;
    const pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    if (child == 0) {
        _exit(await_key());
    }
    cr_assert_gt(child, 0);
    char prompt = 0;
    cr_assert_eq(read(terminal, &prompt, 1), 1);
    cr_assert_eq(write(terminal, "q", 1), 1);
    int status = -1;
    waitpid(child, &status, 0);
    cr_assert_eq(status, 0, "step %d", WEXITSTATUS(status));
    close(terminal);
}

Test(keyboard, a_pipe_is_left_unread)
{
    int ends[2];
    cr_assert_eq(pipe2(ends, O_NONBLOCK), 0);
    cr_assert_eq(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    cr_assert_eq(write(ends[1], "q", 1), 1);
    const cairn_keyboard keyboard = cairn_keyboard_take();
    cr_assert_not(cairn_keyboard_was_pressed(&keyboard, 'q'));
    char left = 0;
    cr_assert_eq(read(STDIN_FILENO, &left, 1), 1);
}
