#include "client/cli/focus_flags.h"

#include "common/text/number.h"

#include <stdlib.h>
#include <string.h>

static const double USUAL_RADIUS = 100; /* metres */
static const double FARTHEST = 1e8;

bool cairn_focus_flags_read(const cairn_focus_flags *flags, cairn_client_focus *focus,
                            cairn_error *error)
{
    const char *centre = flags->centre;
    *focus = (cairn_client_focus)CAIRN_CLIENT_FOCUS_INIT;
    focus->radius = centre && flags->radius == 0 ? USUAL_RADIUS : flags->radius;
    if (!centre) {
        return true;
    }
    if (!strchr(centre, ',')) {
        const bool is_id = strspn(centre, "0123456789") == strlen(centre);
        focus->body = is_id ? strtoull(centre, NULL, 10) : 0;
        focus->body_name = focus->body == 0 ? centre : NULL;
        return true;
    }
    double at[3];
    if (!cairn_parse_doubles(centre, ',', -FARTHEST, FARTHEST, at, 3)) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "--focus must be like 300,0,-40, or a body's name or id, not \"%s\"",
                          centre);
    }
    focus->position = (cairn_client_vector){at[0], at[1], at[2]};
    return true;
}
