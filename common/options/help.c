#include "common/options/help.h"

#include "common/options/value.h"

#include <ctype.h>
#include <string.h>

enum {
    LINE_WIDTH = 80,
    TERM_WIDTH = 28, /* the column where an entry's explanation starts */
    INDENT = 2,
};

typedef struct page {
    cairn_buffer *out;
    const char *defaults;
    bool roff;
} page;

static void put(page *to, const char *text)
{
    cairn_buffer_append_text(to->out, text);
}

static void put_roff(page *to, const char *text)
{
    for (const char *next = text; *next; next++) {
        const bool starts_line = next == text || next[-1] == '\n';
        put(to, starts_line && (*next == '.' || *next == '\'') ? "\\&" : "");
        put(to, *next == '\\'   ? "\\e"
                : *next == '-'  ? "\\-"
                : *next == '\'' ? "\\(aq"
                                : (const char[]){*next, '\0'});
    }
}

/* Fills lines from `margin` on. The current line already reaches `column`. */
static void put_wrapped(page *to, const char *text, int column, int margin)
{
    while (*text) {
        const int length = (int)strcspn(text, " \n");
        if (column > margin && column + 1 + length > LINE_WIDTH) {
            put(to, "\n");
            column = 0;
        }
        const int gap = column > margin ? 1 : margin - column;
        cairn_buffer_printf(to->out, "%*s%.*s", gap, "", length, text);
        column += gap + length;
        text += length;
        if (*text == '\n' && text[strspn(text, " \n")]) {
            put(to, "\n\n");
            column = 0;
        }
        text += strspn(text, " \n");
    }
    put(to, "\n");
}

static void put_heading(page *to, const char *title)
{
    if (!to->roff) {
        cairn_buffer_printf(to->out, "\n%s:\n", title);
        return;
    }
    put(to, ".SH ");
    for (; *title; title++) {
        cairn_buffer_printf(to->out, "%c", toupper((unsigned char)*title));
    }
    put(to, "\n");
}

/* A name, what follows it on a command line (or NULL), and what it does. */
static void put_entry(page *to, const char *dashes, const char *name, const char *value,
                      const char *help)
{
    if (to->roff) {
        put(to, ".TP\n\\fB");
        put_roff(to, dashes);
        put_roff(to, name);
        put(to, value ? "\\fR \\fI" : "");
        put_roff(to, value ? value : "");
        put(to, "\\fR\n");
        put_roff(to, help);
        put(to, "\n");
        return;
    }
    const size_t start = to->out->size;
    cairn_buffer_printf(to->out, "%*s%s%s%s%s", INDENT, "", dashes, name, value ? " " : "",
                        value ? value : "");
    const int column = (int)(to->out->size - start);
    const bool crowded = column + INDENT > TERM_WIDTH;
    put(to, crowded ? "\n" : "");
    put_wrapped(to, help, crowded ? 0 : column, TERM_WIDTH);
}

/* Appends " (range; default value; or $VARIABLE)", with the parts that apply. */
static void append_notes(cairn_buffer *help, const cairn_option *option, const void *field)
{
    cairn_buffer part = {0};
    const char *joint = " (";
    if (cairn_option_append_range(&part, option)) {
        cairn_buffer_printf(help, "%s%s", joint, cairn_buffer_text(&part));
        joint = "; ";
    }
    cairn_buffer_clear(&part);
    if (option->default_help || cairn_option_append_value(&part, option, field)) {
        cairn_buffer_printf(help, "%sdefault: %s", joint,
                            option->default_help ? option->default_help : cairn_buffer_text(&part));
        joint = "; ";
    }
    if (option->environment) {
        cairn_buffer_printf(help, "%sor set %s", joint, option->environment);
        joint = "; ";
    }
    cairn_buffer_append_text(help, joint[0] == ';' ? ")" : "");
    cairn_buffer_free(&part);
}

static void put_options(page *to, const cairn_option *options, size_t offset)
{
    cairn_buffer help = {0};
    for (const cairn_option *option = options; option && option->name; option++) {
        cairn_buffer_clear(&help);
        cairn_buffer_append_text(&help, option->help);
        append_notes(&help, option, to->defaults + offset + option->offset);
        put_entry(to, "--", option->name, option->value_name, cairn_buffer_text(&help));
    }
    cairn_buffer_free(&help);
}

static void put_own_options(page *to, const cairn_subcommand *subcommand)
{
    if (subcommand->options && subcommand->options->name) {
        cairn_buffer title = {0};
        cairn_buffer_printf(&title, "Options of %s", subcommand->name);
        put_heading(to, cairn_buffer_text(&title));
        cairn_buffer_free(&title);
        put_options(to, subcommand->options, 0);
    }
}

static void put_subcommands(page *to, const cairn_subcommand *subcommands)
{
    put_heading(to, "Commands");
    for (const cairn_subcommand *each = subcommands; each->name; each++) {
        put_entry(to, "", each->name, each->operands.usage, each->help);
    }
    for (const cairn_subcommand *each = subcommands; each->name; each++) {
        put_own_options(to, each);
    }
}

/* Groups that follow each other under one title, or under none, share a heading. */
static void put_groups(page *to, const cairn_option_group *groups)
{
    const char *title = "";
    for (const cairn_option_group *group = groups; group && group->options; group++) {
        if (group->title && strcmp(group->title, title) != 0) {
            title = group->title;
            put_heading(to, title);
        }
        put_options(to, group->options, group->offset);
    }
    put_heading(to, "Help");
    put_entry(to, "-h, --", "help", NULL, "Print the help.");
    put_entry(to, "--", "version", NULL, "Print the version.");
}

static void put_section(page *to, const cairn_help_section *section)
{
    put_heading(to, section->title);
    if (to->roff) {
        put(to, ".nf\n");
        put_roff(to, section->text);
        put(to, "\n.fi\n");
        return;
    }
    for (const char *line = section->text; *line;) {
        const int length = (int)strcspn(line, "\n");
        cairn_buffer_printf(to->out, "%*s%.*s\n", length > 0 ? INDENT : 0, "", length, line);
        line += length + (line[length] == '\n');
    }
}

static void put_reference(page *to, const cairn_program *program)
{
    if (program->subcommands) {
        put_subcommands(to, program->subcommands);
    }
    put_groups(to, program->groups);
    for (const cairn_help_section *each = program->sections; each && each->title; each++) {
        put_section(to, each);
    }
}

static const char *operands_of(const cairn_program *program)
{
    return program->subcommands ? "COMMAND ..." : program->operands.usage;
}

void cairn_help_append_text(cairn_buffer *out, const cairn_program *program,
                            const cairn_subcommand *subcommand, const void *defaults)
{
    page to = {out, defaults, false};
    const char *operands = subcommand ? subcommand->operands.usage : operands_of(program);
    cairn_buffer_printf(out, "Usage: %s%s%s [OPTIONS]%s%s\n\n", program->name,
                        subcommand ? " " : "", subcommand ? subcommand->name : "",
                        operands ? " " : "", operands ? operands : "");
    if (subcommand) {
        put_wrapped(&to, subcommand->help, 0, 0);
        put_own_options(&to, subcommand);
        put_groups(&to, program->groups);
        return;
    }
    cairn_buffer_printf(out, "%c%s.\n", toupper((unsigned char)program->summary[0]),
                        program->summary + 1);
    if (program->description) {
        put(&to, "\n");
        put_wrapped(&to, program->description, 0, 0);
    }
    put_reference(&to, program);
}

void cairn_help_append_man_page(cairn_buffer *out, const cairn_program *program,
                                const void *defaults)
{
    page to = {out, defaults, true};
    cairn_buffer_printf(out, ".TH %s 1 \"\" \"Cairn %s\" \"Cairn Manual\"\n.SH NAME\n%s \\- ",
                        program->name, CAIRN_VERSION, program->name);
    put_roff(&to, program->summary);
    cairn_buffer_printf(out, "\n.SH SYNOPSIS\n.B %s\n[OPTIONS] ", program->name);
    put_roff(&to, operands_of(program) ? operands_of(program) : "");
    put(&to, "\n");
    if (program->description) {
        put_heading(&to, "Description");
        put_roff(&to, program->description);
        put(&to, "\n");
    }
    put_reference(&to, program);
    put_heading(&to, "Exit status");
    put(&to, "0 on success, 1 on a failure, and 2 on wrong usage.\n");
}
