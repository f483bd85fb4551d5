/* TLS in a build without OpenSSL. No context can be made, so no connection begins one. */
#include "common/transport/tls.h"

static bool refuse(cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "this cairn-client.dll was built without OpenSSL, so it has no TLS");
}

bool cairn_tls_client_context(const cairn_url *server, const char *ca_path,
                              cairn_tls_context **context, cairn_error *error)
{
    *context = NULL;
    return (!server->is_tls && !ca_path) || refuse(error);
}

void cairn_tls_context_release(cairn_tls_context *context)
{
    (void)context;
}

bool cairn_tls_wrap(cairn_transport *transport, cairn_tls_context *context, const char *host,
                    cairn_error *error)
{
    (void)transport, (void)context, (void)host;
    return refuse(error);
}

cairn_tls_status cairn_tls_handshake(cairn_transport *transport, cairn_error *error)
{
    (void)transport;
    refuse(error);
    return CAIRN_TLS_FAILED;
}
