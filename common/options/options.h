/* Command lines, from a table that also yields --help and the man page (--help=man).
 *
 *     static const cairn_option OPTIONS[] = {
 *         {"tick-rate", "HZ", "Steps a second.", CAIRN_FIELD(settings, tick_rate), .min = 1,
 *          .max = 1000},
 *         {"no-sleep", NULL, "Keep every body awake.", CAIRN_FIELD(settings, no_sleep)},
 *         {0},
 *     };
 *     static const cairn_option_group GROUPS[] = {
 *         {"Options", OPTIONS, 0}, {"Logging", CAIRN_LOG_OPTIONS, offsetof(settings, log)}, {0}};
 *
 * The caller fills its settings with the defaults, and --help shows them from there. A default
 * outside the option's range, a NULL text and an empty address are not shown, so they can stand for
 * "not given". Flags and operands come in any order, and the last of a repeated flag wins. "--"
 * ends the flags. A negative number is an operand. */
#pragma once

#include "common/error.h"
#include "common/os/address.h"

#include <stddef.h>
#include <stdint.h>

enum {
    CAIRN_EXIT_USAGE = 2,
    CAIRN_MAX_OPERANDS = 16, /* more than any command takes */
    CAIRN_MAX_REPEATS = 32
};

/* The values of a flag that may be repeated. They point into argv. */
typedef struct cairn_option_list {
    const char *items[CAIRN_MAX_REPEATS];
    uint32_t count;
} cairn_option_list;

/* Follows from the type of the field: see CAIRN_FIELD. */
typedef enum cairn_option_kind {
    CAIRN_OPTION_SWITCH,  /* bool: takes no value */
    CAIRN_OPTION_TEXT,    /* const char *: never empty; points into argv or the environment */
    CAIRN_OPTION_COUNT,   /* uint32_t; or an enum, with `choices` */
    CAIRN_OPTION_SIZE,    /* uint64_t: may end in K, M or G, which are powers of 1024 */
    CAIRN_OPTION_REAL,    /* double: always finite */
    CAIRN_OPTION_ADDRESS, /* cairn_address */
    CAIRN_OPTION_URL,     /* cairn_url */
    CAIRN_OPTION_LIST,    /* cairn_option_list: each use of the flag adds to it */
} cairn_option_kind;

/* Tables of options, groups, subcommands and sections all end with {0}. */
typedef struct cairn_option {
    const char *name;       /* without the dashes */
    const char *value_name; /* such as "HZ"; NULL for a switch */
    const char *help;       /* whole sentences */
    size_t offset;
    cairn_option_kind kind;
    bool above_min;             /* `min` itself is refused */
    double min, max;            /* inclusive; a `max` of zero is the most that the type holds */
    const char *const *choices; /* ends with NULL; the field gets the index */
    const char *environment;    /* the variable that is read when the flag is absent */
    const char *default_help;   /* shown instead of the default's value */
    bool (*check)(const char *text, cairn_error *error); /* of each item of a list */
} cairn_option;

/* clang-format off */
#define CAIRN_FIELD(settings_type, member)                                                         \
    .offset = offsetof(settings_type, member),                                                     \
    .kind = _Generic(((settings_type *)0)->member,                                                 \
        bool: CAIRN_OPTION_SWITCH,                                                                 \
        const char *: CAIRN_OPTION_TEXT,                                                           \
        uint32_t: CAIRN_OPTION_COUNT,                                                              \
        uint64_t: CAIRN_OPTION_SIZE,                                                               \
        double: CAIRN_OPTION_REAL,                                                                 \
        cairn_option_list: CAIRN_OPTION_LIST,                                                      \
        cairn_url: CAIRN_OPTION_URL,                                                               \
        cairn_address: CAIRN_OPTION_ADDRESS)
/* clang-format on */

/* Lets programs share a table. */
typedef struct cairn_option_group {
    const char *title;
    const cairn_option *options;
    size_t offset; /* of the struct that `options` describes, within the settings */
} cairn_option_group;

/* The words that are not flags. */
typedef struct cairn_operand_rule {
    const char *usage; /* such as "BODY [X Y Z]"; NULL if there are none */
    uint32_t min, max;
} cairn_operand_rule;

typedef struct cairn_subcommand {
    const char *name;
    const char *help;
    cairn_operand_rule operands;
    const cairn_option *options; /* its own, with offsets into the whole settings; may be NULL */
    const void *action;          /* the caller's, for running it */
} cairn_subcommand;

/* Text at the end of the help, such as examples. Its lines are shown as they are. */
typedef struct cairn_help_section {
    const char *title;
    const char *text;
} cairn_help_section;

typedef struct cairn_program {
    const char *name;
    const char *summary;     /* a phrase, such as "run and serve a world" */
    const char *description; /* wrapped when shown; "\n" ends a paragraph; may be NULL */
    cairn_operand_rule operands;
    const cairn_option_group *groups;    /* may be NULL */
    const cairn_subcommand *subcommands; /* may be NULL; if not, the first operand must name one */
    const cairn_help_section *sections;  /* may be NULL */
} cairn_program;

typedef struct cairn_arguments {
    const cairn_subcommand *subcommand;
    const char *operands[CAIRN_MAX_OPERANDS]; /* without the subcommand; the unused ones are NULL */
    uint32_t operand_count;
    int exit_status; /* for when cairn_options_parse is false */
} cairn_arguments;

/* True if the program should go on. Otherwise it has printed the help, the version, or one line
 * about the wrong usage, and main returns `arguments->exit_status`. */
bool cairn_options_parse(const cairn_program *program, int argc, char *const argv[], void *settings,
                         cairn_arguments *arguments);

/* For wrong usage that a table cannot express. Prints one line and returns CAIRN_EXIT_USAGE. */
int cairn_usage_error(const cairn_program *program, const char *format, ...) CAIRN_PRINTF(2, 3);

/* Prints "NAME: message" to stderr, on one line, and returns EXIT_FAILURE. */
int cairn_program_fail(const cairn_program *program, const cairn_error *error);
