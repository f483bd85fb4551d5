/* The smallest viewer: poll, sample, draw. It draws the world from the side, in characters.
 *
 *     cairn-example-viewer [HOST:PORT [FRAMES]]
 */
#include <cairn/client.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <threads.h>
#endif

enum {
    COLUMNS = 72,
    ROWS = 20,
    COLUMNS_PER_METRE = 2, /* a character is about twice as tall as it is wide */
    FRAMES_PER_SECOND = 30
};

static void draw(const cairn_client_frame *frame, const cairn_client_info *info)
{
    char screen[ROWS][COLUMNS];
    memset(screen, ' ', sizeof screen);
    for (size_t i = 0; i < frame->body_count; i++) {
        const cairn_client_body *body = &frame->bodies[i];
        const double column = floor(COLUMNS / 2.0 + body->position.x * COLUMNS_PER_METRE);
        const double row = floor(ROWS - body->position.y);
        if (column >= 0 && column < COLUMNS && row >= 0 && row < ROWS) {
            screen[(int)row][(int)column] = body->asleep ? '.' : '#';
        }
    }
    if (isatty(STDOUT_FILENO)) {
        fputs("\033[H\033[J", stdout);
    }
    for (int row = 0; row < ROWS; row++) {
        printf("%.*s\n", COLUMNS, screen[row]);
    }
    printf("%s, time %.2f s, %zu awake, %zu asleep, delay %.0f ms\n",
           cairn_client_state_name(info->state), frame->time, frame->awake_count,
           frame->asleep_count, info->delay * 1000);
    fflush(stdout);
}

/* A real renderer would swap its buffers here. */
static void wait_for_display(void)
{
#ifdef _WIN32
    Sleep(1000 / FRAMES_PER_SECOND);
#else
    thrd_sleep(&(struct timespec){.tv_nsec = 1000000000 / FRAMES_PER_SECOND}, NULL);
#endif
}

int main(int argc, char **argv)
{
    cairn_client_options options = CAIRN_CLIENT_OPTIONS_INIT;
    options.server = argc > 1 ? argv[1] : NULL;
    options.token = getenv("CAIRN_TOKEN");
    const long frames = argc > 2 ? strtol(argv[2], NULL, 10) : -1;

    cairn_client *client = cairn_client_connect(&options);
    if (!client || cairn_client_wait_ready(client, 10) != CAIRN_CLIENT_OK) {
        fprintf(stderr, "%s\n", client ? cairn_client_get_info(client)->reason : "out of memory");
        cairn_client_destroy(client);
        return EXIT_FAILURE;
    }
    for (long drawn = 0; drawn != frames; drawn++) {
        cairn_client_poll(client);
        const cairn_client_frame *frame = cairn_client_sample(client);
        draw(frame, cairn_client_get_info(client));
        wait_for_display();
    }
    cairn_client_destroy(client);
    return EXIT_SUCCESS;
}
