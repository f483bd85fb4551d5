#include "client/cli/target.h"

const cairn_option CAIRN_TARGET_OPTIONS[] = {
    {"server", "HOST:PORT", "The server or relay to connect to. For TLS, write tls://HOST:PORT.",
     CAIRN_FIELD(cairn_target, server), .environment = "CAIRN_SERVER"},
    {"ca-file", "FILE", "Trust the certificates in this PEM file, rather than the system's.",
     CAIRN_FIELD(cairn_target, ca_file)},
    {"token-file", "FILE",
     "Read the access token from this file. Without it, the token is taken from CAIRN_TOKEN.",
     CAIRN_FIELD(cairn_target, token_file)},
    {"world", "NAME", "The world to join, rather than the default one.",
     CAIRN_FIELD(cairn_target, world)},
    {"player", "NAME", "The player's name, where no token gives one.",
     CAIRN_FIELD(cairn_target, player)},
    {0},
};

bool cairn_target_token(const cairn_target *target, cairn_token *token, cairn_error *error)
{
    return cairn_token_for_client(target->token_file, token, error);
}
