/* Signs a token. It needs no server. */
#include "client/ctl/call.h"
#include "common/os/clock.h"
#include "proto/token/claims.h"

static const char *usage_fault(const cairn_ctl_settings *settings)
{
    const cairn_ctl_token_settings *token = &settings->token;
    if (!token->key_file || token->role == CAIRN_ROLE_COUNT || settings->seconds == 0) {
        return "token needs --key-file, --role and --seconds";
    }
    if (token->role == CAIRN_ROLE_PLAY) {
        return settings->target.player ? NULL : "--role play needs --player";
    }
    return token->ops          ? "--ops is only for --role play"
           : token->radius > 0 ? "--radius is only for --role play"
                               : NULL;
}

bool cairn_ctl_run_token(cairn_ctl_call *call)
{
    const cairn_ctl_token_settings *settings = &call->settings.token;
    const char *fault = usage_fault(&call->settings);
    if (fault) {
        call->misused = true;
        return cairn_fail(&call->error, CAIRN_ERROR_BAD_REQUEST, "%s", fault);
    }
    cairn_token key;
    if (!cairn_token_read(settings->key_file, &key, &call->error) ||
        !cairn_jwt_check_key(&key, settings->key_file, &call->error)) {
        return false;
    }
    const cairn_token_request request = {settings->role,
                                         call->settings.target.player,
                                         settings->ops,
                                         cairn_unix_seconds() + call->settings.seconds,
                                         .layers = settings->layers,
                                         .radius = settings->radius,
                                         .world = call->settings.target.world};
    cairn_buffer token = {0};
    call->misused = !cairn_claims_sign(&token, &key, &request, &call->error);
    if (!call->misused) {
        cairn_buffer_printf(&call->out, call->settings.json ? "{\"token\": \"%s\"}\n" : "%s\n",
                            cairn_buffer_text(&token));
    }
    cairn_buffer_free(&token);
    return !call->misused;
}
