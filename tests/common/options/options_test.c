#include "common/containers/array.h"
#include "common/log/log.h"
#include "common/options/options.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct settings {
    double rate, seconds;
    uint32_t threads;
    uint64_t size;
    bool json;
    const char *file;
    cairn_address server;
    cairn_log_settings log;
} settings;

static const cairn_option OPTIONS[] = {
    {"rate", "HZ", "Steps a second.", CAIRN_FIELD(settings, rate), .min = 1, .max = 1000},
    {"threads", "N", "Workers.", CAIRN_FIELD(settings, threads), .min = 1},
    {"size", "BYTES", "The most.", CAIRN_FIELD(settings, size)},
    {"json", NULL, "For scripts.", CAIRN_FIELD(settings, json)},
    {"file", "FILE", "A file.", CAIRN_FIELD(settings, file)},
    {"server", "HOST:PORT", "Where to connect.", CAIRN_FIELD(settings, server),
     .environment = "DEMO_SERVER"},
    {0},
};
static const cairn_option WATCH_OPTIONS[] = {
    {"seconds", "S", "How long.", CAIRN_FIELD(settings, seconds), .above_min = true},
    {0},
};
static const cairn_option_group GROUPS[] = {
    {"Options", OPTIONS, 0}, {"Logging", CAIRN_LOG_OPTIONS, offsetof(settings, log)}, {0}};
static const cairn_subcommand SUBCOMMANDS[] = {
    {"move", "Move a body.", {"BODY [X]", 1, 2}}, {"watch", "Watch.", {0}, WATCH_OPTIONS}, {0}};
static const cairn_help_section SECTIONS[] = {{"Examples", "demo move a -1\n./demo watch"}, {0}};
static const cairn_program PROGRAM = {"demo", "show how it works", "One.\nTwo.", {0},
                                      GROUPS, SUBCOMMANDS,         SECTIONS};

typedef struct outcome {
    char line[256]; /* the words, which the settings point into */
    bool goes_on;
    settings settings;
    cairn_arguments arguments;
    char out[4096], err[1024];
} outcome;

static void capture(int stream)
{
    const int file = memfd_create("stream", 0);
    dup2(file, stream);
    close(file);
}

static void parse(outcome *result, const char *line)
{
    *result = (outcome){.settings = {.rate = 60,
                                     .size = 2 << 20,
                                     .server = CAIRN_DEFAULT_ADDRESS,
                                     .log = CAIRN_LOG_DEFAULTS}};
    snprintf(result->line, sizeof result->line, "demo %s", line);
    char *argv[32] = {strtok(result->line, " ")};
    int argc = 1;
    while ((argv[argc] = strtok(NULL, " "))) {
        argc++;
    }
    capture(STDOUT_FILENO);
    capture(STDERR_FILENO);
    result->goes_on =
        cairn_options_parse(&PROGRAM, argc, argv, &result->settings, &result->arguments);
    cr_assert_geq(pread(STDOUT_FILENO, result->out, sizeof result->out - 1, 0), 0);
    cr_assert_geq(pread(STDERR_FILENO, result->err, sizeof result->err - 1, 0), 0);
}

#define expect_in(text, part) cr_expect(strstr(text, part), "no \"%s\" in:\n%s", part, text)

Test(options, takes_both_forms_in_any_order)
{
    outcome got;
    parse(&got, "--rate 10 --json move --rate=2.5 crate --threads 3 -1.5 --size=4K --file=a=b "
                "--log-level warn --server [::1]:9");
    cr_assert(got.goes_on, "%s", got.err);
    const settings *s = &got.settings;
    cr_assert(s->rate == 2.5 && s->json && s->threads == 3 && s->size == 4096);
    cr_assert(s->log.level == CAIRN_LOG_WARN && s->server.port == 9);
    cr_assert_str_eq(s->file, "a=b");
    cr_assert(got.arguments.subcommand == &SUBCOMMANDS[0] && got.arguments.operand_count == 2);
    cr_assert_str_eq(got.arguments.operands[1], "-1.5");

    parse(&got, "--seconds 2 watch");
    cr_assert(got.goes_on && got.settings.seconds == 2);
    parse(&got, "move -- --help");
    cr_assert_str_eq(got.arguments.operands[0], "--help");
}

Test(options, wrong_usage_gets_one_line_and_status_2)
{
    const char *const cases[][2] = {
        {"", "a command is missing"},
        {"jump\nup", "unknown command \"jump\\nup\""},
        {"move", "move needs BODY [X]"},
        {"move a 1 2", "unexpected argument \"2\""},
        {"watch --rat=1", "unknown option --rat"},
        {"watch -x", "unknown option -x"},
        {"--seconds 1 move a", "unknown option --seconds for move"},
        {"watch --rate", "--rate needs a value: HZ"},
        {"watch --file --json", "--file needs a value: FILE"},
        {"watch --file=", "--file must not be empty"},
        {"watch --json=no", "--json takes no value"},
        {"watch --rate nan", "--rate must be a number, from 1 to 1000, not \"nan\""},
        {"watch --rate 1001", "from 1 to 1000"},
        {"watch --seconds 0", "above 0"},
        {"watch --threads 1.5", "must be a whole number, at least 1"},
        {"watch --threads 4294967297", "--threads must be"},
        {"watch --size -1", "--size must be a whole number, or one with K"},
        {"watch --log-level loud", "must be debug, info, warn or error, not \"loud\""},
        {"watch --server a", "--server \"a\" is not HOST:PORT"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        outcome got;
        parse(&got, cases[i][0]);
        cr_assert(!got.goes_on && got.arguments.exit_status == 2 && !got.out[0], "%s", cases[i][0]);
        expect_in(got.err, cases[i][1]);
        cr_expect_eq(strcspn(got.err, "\n"), strlen(got.err) - 1);
    }
}

Test(options, a_flag_overrides_its_variable)
{
    outcome got;
    setenv("DEMO_SERVER", "variable:1", 1);
    parse(&got, "watch");
    cr_assert_str_eq(got.settings.server.host, "variable");
    setenv("DEMO_SERVER", "broken", 1);
    parse(&got, "watch");
    expect_in(got.err, "DEMO_SERVER \"broken\" is not HOST:PORT");
    parse(&got, "watch --server flag:1");
    cr_assert(got.goes_on);
    cr_assert_str_eq(got.settings.server.host, "flag");
}

Test(options, help_shows_ranges_and_defaults_whatever_else_was_given)
{
    outcome got;
    parse(&got, "--rate 5 --nonsense --help");
    cr_assert(!got.goes_on && got.arguments.exit_status == 0 && !got.err[0]);
    expect_in(got.out, "Usage: demo [OPTIONS] COMMAND ...\n\nShow how it works.\n\nOne.\n\nTwo.\n");
    expect_in(got.out, "Steps a second. (from 1 to 1000; default: 60)\n");
    expect_in(got.out, "Workers. (at least 1)\n");
    expect_in(got.out, "The most. (default: 2M)\n");
    expect_in(got.out, "default: info)\n");
    for (char *line = strtok(got.out, "\n"); line; line = strtok(NULL, "\n")) {
        cr_expect_leq(strlen(line), 80);
    }
    parse(&got, "move -h");
    expect_in(got.out, "Usage: demo move [OPTIONS] BODY [X]\n");
    cr_assert_null(strstr(got.out, "--seconds"));
    parse(&got, "--version");
    cr_assert_str_eq(got.out, "demo " CAIRN_VERSION "\n");
}

Test(options, man_page_is_escaped_roff)
{
    outcome got;
    parse(&got, "--help=man");
    expect_in(got.out, ".SH NAME\ndemo \\- show how it works\n");
    expect_in(got.out, ".TP\n\\fB\\-\\-log\\-level\\fR \\fILEVEL\\fR\n");
    expect_in(got.out, "\n\\&./demo watch\n");
}
