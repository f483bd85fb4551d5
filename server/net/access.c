#include "server/net/access.h"

bool cairn_access_load(cairn_access *access, const char *control_path, const char *view_path,
                       cairn_error *error)
{
    *access = (cairn_access){0};
    return (!control_path || cairn_token_read(control_path, &access->control, error)) &&
           (!view_path || cairn_token_read(view_path, &access->view, error));
}

bool cairn_access_is_open(const cairn_access *access)
{
    return cairn_access_grant(access, (cairn_text){"", 0}) == CAIRN_RIGHTS_COMMAND;
}

cairn_rights cairn_access_grant(const cairn_access *access, cairn_text offered)
{
    const bool is_control = cairn_token_matches(&access->control, offered.data, offered.size);
    const bool is_view = cairn_token_matches(&access->view, offered.data, offered.size);
    if (is_control) {
        return CAIRN_RIGHTS_COMMAND;
    }
    if (access->view.size > 0 && !is_view) {
        return CAIRN_RIGHTS_NONE;
    }
    return access->trusts_all && access->control.size == 0 ? CAIRN_RIGHTS_COMMAND
                                                           : CAIRN_RIGHTS_VIEW;
}
