#include "common/options/options.h"

#include "common/options/help.h"
#include "common/options/value.h"
#include "common/os/systemd.h"
#include "common/text/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define wrong(error, ...) cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, __VA_ARGS__)

/* The words are read twice. The first pass stores nothing, so that the help can show the defaults,
 * and finds the subcommand, whose flags may come before it. */
typedef struct parser {
    const cairn_program *program;
    char *const *words;
    int count, next;
    char *settings;
    bool storing;
    const cairn_subcommand *subcommand;
    cairn_arguments arguments;
    bool named_subcommand;
    cairn_error error;
} parser;

typedef struct flag {
    const cairn_option *option; /* NULL if there is no such flag */
    size_t offset;              /* of its field, within the settings */
} flag;

static flag find_in(const cairn_option *options, size_t offset, const char *name, size_t length)
{
    for (const cairn_option *option = options; option && option->name; option++) {
        if (strncmp(option->name, name, length) == 0 && option->name[length] == '\0') {
            return (flag){option, offset + option->offset};
        }
    }
    return (flag){0};
}

static flag find_flag(const parser *p, const char *name, size_t length)
{
    flag found = find_in(p->subcommand ? p->subcommand->options : NULL, 0, name, length);
    const cairn_option_group *group = p->program->groups;
    for (; !found.option && group && group->options; group++) {
        found = find_in(group->options, group->offset, name, length);
    }
    const cairn_subcommand *each = p->subcommand ? NULL : p->program->subcommands;
    for (; !found.option && each && each->name; each++) {
        found = find_in(each->options, 0, name, length);
    }
    return found;
}

static bool store(parser *p, flag found, const char *text, const char *dashes, const char *source)
{
    if (p->storing &&
        !cairn_option_store(found.option, text, p->settings + found.offset, &p->error)) {
        cairn_error_prefix(&p->error, "%s%s ", dashes, source);
        return false;
    }
    return true;
}

static bool take_flag(parser *p, const char *word)
{
    const int length = (int)strcspn(word, "=");
    const flag found = word[1] == '-' ? find_flag(p, word + 2, (size_t)length - 2) : (flag){0};
    if (!found.option) {
        return wrong(&p->error, "unknown option %.*s%s%s", length, word,
                     p->subcommand ? " for " : "", p->subcommand ? p->subcommand->name : "");
    }
    const char *name = found.option->name;
    const char *value = word[length] == '=' ? word + length + 1 : NULL;
    if (found.option->kind == CAIRN_OPTION_SWITCH) {
        if (value) {
            return wrong(&p->error, "--%s takes no value", name);
        }
    } else if (!value) {
        if (p->next == p->count || strncmp(p->words[p->next], "--", 2) == 0) {
            return wrong(&p->error, "--%s needs a value: %s", name, found.option->value_name);
        }
        value = p->words[p->next++];
    }
    return store(p, found, value, "--", name);
}

static const cairn_operand_rule *operand_rule(const parser *p)
{
    return p->subcommand ? &p->subcommand->operands : &p->program->operands;
}

static bool take_operand(parser *p, const char *word)
{
    if (p->program->subcommands && !p->named_subcommand) {
        for (const cairn_subcommand *each = p->program->subcommands; each->name; each++) {
            if (strcmp(each->name, word) == 0) {
                p->subcommand = each;
                p->named_subcommand = true;
                return true;
            }
        }
        return wrong(&p->error, "unknown command \"%s\"", word);
    }
    cairn_arguments *arguments = &p->arguments;
    if (arguments->operand_count == operand_rule(p)->max ||
        arguments->operand_count == CAIRN_MAX_OPERANDS) {
        return wrong(&p->error, "unexpected argument \"%s\"", word);
    }
    arguments->operands[arguments->operand_count++] = word;
    return true;
}

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && !strchr("0123456789.", word[1]);
}

static bool take_words(parser *p)
{
    p->arguments = (cairn_arguments){0};
    p->named_subcommand = false;
    bool flags_ended = false;
    for (p->next = 1; p->next < p->count;) {
        const char *word = p->words[p->next++];
        if (!flags_ended && strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (!(!flags_ended && is_flag(word) ? take_flag(p, word) : take_operand(p, word))) {
            return false;
        }
    }
    if (p->program->subcommands && !p->subcommand) {
        return wrong(&p->error, "a command is missing");
    }
    return p->arguments.operand_count >= operand_rule(p)->min ||
           wrong(&p->error, "%s%sneeds %s", p->subcommand ? p->subcommand->name : "",
                 p->subcommand ? " " : "", operand_rule(p)->usage);
}

/* Whether "--name" or "--name=..." stands among the flags. */
static bool has_flag(const parser *p, const char *dashes, const char *name)
{
    const size_t skip = strlen(dashes);
    const size_t length = strlen(name);
    for (int i = 1; i < p->count && strcmp(p->words[i], "--") != 0; i++) {
        const char *word = p->words[i];
        if (strncmp(word, dashes, skip) == 0 && strncmp(word + skip, name, length) == 0 &&
            (word[skip + length] == '\0' || word[skip + length] == '=')) {
            return true;
        }
    }
    return false;
}

static bool take_variables(parser *p, const cairn_option *options, size_t offset)
{
    for (const cairn_option *option = options; option && option->name; option++) {
        const char *text = option->environment ? getenv(option->environment) : NULL;
        if (text && *text && !has_flag(p, "--", option->name) &&
            !store(p, (flag){option, offset + option->offset}, text, "", option->environment)) {
            return false;
        }
    }
    return true;
}

static bool take_environment(parser *p)
{
    for (const cairn_option_group *group = p->program->groups; group && group->options; group++) {
        if (!take_variables(p, group->options, group->offset)) {
            return false;
        }
    }
    return !p->subcommand || take_variables(p, p->subcommand->options, 0);
}

/* False if neither was asked for. */
static bool print_help_or_version(const parser *p)
{
    cairn_buffer text = {0};
    if (has_flag(p, "--", "help=man")) {
        cairn_help_append_man_page(&text, p->program, p->settings);
    } else if (has_flag(p, "--", "help") || has_flag(p, "-", "h")) {
        cairn_help_append_text(&text, p->program, p->subcommand, p->settings);
    } else if (has_flag(p, "--", "version")) {
        cairn_buffer_printf(&text, "%s %s\n", p->program->name, CAIRN_VERSION);
    } else {
        return false;
    }
    fputs(cairn_buffer_text(&text), stdout);
    cairn_buffer_free(&text);
    return true;
}

bool cairn_options_parse(const cairn_program *program, int argc, char *const argv[], void *settings,
                         cairn_arguments *arguments)
{
    parser p = {.program = program, .words = argv, .count = argc, .settings = settings};
    take_words(&p); /* the second pass reports any error */
    if (print_help_or_version(&p)) {
        const bool printed = fflush(stdout) == 0 && !ferror(stdout);
        *arguments = (cairn_arguments){.exit_status = printed ? EXIT_SUCCESS : EXIT_FAILURE};
        return false;
    }
    p.storing = true;
    const bool parsed = take_words(&p) && take_environment(&p);
    *arguments = p.arguments;
    arguments->subcommand = p.subcommand;
    arguments->exit_status = parsed ? 0 : cairn_usage_error(program, "%s", p.error.message);
    return parsed;
}

static void print_error(const cairn_program *program, const char *message, bool point_to_help)
{
    cairn_buffer line = {0};
    cairn_text_append_printable(&line, message, strlen(message));
    if (point_to_help) {
        cairn_buffer_append_text(&line, " (see --help)");
    }
    const char *priority = cairn_systemd_is_journal(STDERR_FILENO) ? "<3>" : ""; /* LOG_ERR */
    fprintf(stderr, "%s%s: %s\n", priority, program->name,
            line.failed ? "out of memory" : cairn_buffer_text(&line));
    cairn_buffer_free(&line);
}

int cairn_usage_error(const cairn_program *program, const char *format, ...)
{
    char message[CAIRN_ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_error(program, message, true);
    return CAIRN_EXIT_USAGE;
}

int cairn_program_fail(const cairn_program *program, const cairn_error *error)
{
    print_error(program, error->message, false);
    return EXIT_FAILURE;
}
