#include "common/log/log.h"
#include "common/text/text.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#define TIME "2??[0-9]-[01]?-[0-3]?T??:??:??.???Z"

typedef struct piped_log {
    cairn_log *log;
    int ends[2];
    cairn_buffer text;
} piped_log;

static piped_log open_log(cairn_log_settings settings)
{
    piped_log piped = {0};
    cr_assert_eq(pipe(piped.ends), 0);
    fcntl(piped.ends[0], F_SETFL, O_NONBLOCK);
    settings.descriptor = piped.ends[1];
    cairn_error error;
    piped.log = cairn_log_create(settings, &error);
    cr_assert_not_null(piped.log);
    return piped;
}

/* All that has come so far. */
static const char *read_log(piped_log *piped)
{
    char chunk[4096];
    for (ssize_t size; (size = read(piped->ends[0], chunk, sizeof chunk)) > 0;) {
        cairn_buffer_printf(&piped->text, "%.*s", (int)size, chunk);
    }
    return cairn_buffer_text(&piped->text);
}

static void close_expecting(piped_log *piped, const char *pattern)
{
    cairn_log_destroy(piped->log);
    const char *text = read_log(piped);
    cr_expect_eq(fnmatch(pattern, text, FNM_NOESCAPE), 0, "%.2000s", text);
    cairn_buffer_free(&piped->text);
}

static void fill_until_lines_drop(cairn_log *log)
{
    for (int i = 0; i < 4 * CAIRN_LOG_QUEUE_SIZE / 500; i++) {
        cairn_log_info(log, "%500d", i);
    }
    cr_assert_gt(cairn_log_dropped_lines(log), 0);
}

Test(log, writes_one_line_for_each_message_at_its_level)
{
    piped_log piped = open_log(CAIRN_LOG_DEFAULTS);
    cairn_log_debug(piped.log, "hidden");
    cairn_log_warn(piped.log, "body %s", "a\nb");
    cairn_log_error(NULL, "discarded");
    close_expecting(&piped, TIME " warn  body a\\nb\n");
}

Test(log, writes_json_and_drains_at_its_end)
{
    piped_log piped = open_log((cairn_log_settings){.format = CAIRN_LOG_JSON, .never_block = true});
    cairn_log_debug(piped.log, "\"a\"\n");
    close_expecting(&piped, "{\"time\": \"" TIME
                            "\", \"level\": \"debug\", \"message\": \"\\\"a\\\"\\n\"}\n");
}

Test(log, cuts_a_long_message_between_characters)
{
    piped_log piped = open_log(CAIRN_LOG_DEFAULTS);
    cairn_log_info(piped.log, "%*s", CAIRN_LOG_MESSAGE_SIZE + 1, "xé");
    close_expecting(&piped, "* x...\n");
}

Test(log, limiter_allows_a_burst_then_counts_what_it_left_out)
{
    piped_log piped = open_log(CAIRN_LOG_DEFAULTS);
    cairn_log_limiter limiter = {0};
    for (int i = 1; i <= CAIRN_LOG_BURST + 4; i++) {
        cairn_log_limited(piped.log, &limiter, 100, CAIRN_LOG_WARN, "line %d", i);
    }
    cairn_log_limited(piped.log, &limiter, 100.9, CAIRN_LOG_WARN, "early");
    cairn_log_limited(piped.log, &limiter, 101, CAIRN_LOG_WARN, "due");
    cairn_log_limited(piped.log, &limiter, 101.5, CAIRN_LOG_WARN, "early");
    close_expecting(&piped, "* line 10\n" TIME " warn  due (5 like this were left out)\n");
}

Test(log, drops_lines_at_a_blocked_pipe_and_tells_of_them_later)
{
    piped_log piped = open_log((cairn_log_settings){.never_block = true});
    fill_until_lines_drop(piped.log);
    while (!strstr(read_log(&piped), "again")) {
        cairn_log_info(piped.log, "again");
        usleep(1000);
    }
    close_expecting(&piped, "* log lines were dropped: nothing read them\n* again\n");
}

Test(log, ends_even_if_nothing_ever_reads_it)
{
    piped_log piped = open_log((cairn_log_settings){.never_block = true});
    fill_until_lines_drop(piped.log);
    close_expecting(&piped, TIME " info *");
}

Test(log, survives_a_reader_that_has_gone)
{
    piped_log piped = open_log((cairn_log_settings){.never_block = true});
    close(piped.ends[0]);
    cairn_log_info(piped.log, "to nobody");
    close_expecting(&piped, "");
}
