#include "server/world/definition/parse_context.h"

#include <inttypes.h>
#include <string.h>

bool cairn_budget_spend(cairn_work_budget *budget, cairn_work work, const char *key,
                        cairn_error *error)
{
    if (work > budget->limit - budget->spent) {
        return cairn_fail(error, CAIRN_ERROR_LIMIT,
                          "%s: takes more work than one command may, which is %" PRIu64
                          " units (--max-command-work)",
                          key, budget->limit);
    }
    budget->spent += work;
    return true;
}

bool cairn_limit_check(const char *key, uint64_t amount, const char *what, uint64_t limit,
                       const char *flag, cairn_error *error)
{
    return amount <= limit ||
           cairn_fail(error, CAIRN_ERROR_LIMIT,
                      "%s: makes %" PRIu64 " %s, over the limit of %" PRIu64 " (--%s)", key, amount,
                      what, limit, flag);
}

const char *cairn_limit_behind(const cairn_error *error)
{
    if (error->code != CAIRN_ERROR_LIMIT) {
        return NULL;
    }
    const char *ending = strrchr(error->message, '(');
    for (const cairn_option *flag = CAIRN_WORLD_LIMIT_OPTIONS; ending && flag->name; flag++) {
        if (strstr(ending, flag->name)) {
            return flag->name;
        }
    }
    return "fixed";
}
