#include "server/net/certificate.h"

#include "common/os/memory.h"

#include <pthread.h>
#include <stdlib.h>

struct cairn_certificate {
    const char *path, *key_path;
    pthread_mutex_t lock;
    cairn_tls_context *context;
};

cairn_certificate *cairn_certificate_load(const char *path, const char *key_path, cairn_log *log,
                                          cairn_error *error)
{
    cairn_tls_context *context = cairn_tls_server_context(path, key_path, error);
    if (!context) {
        return NULL;
    }
    if (cairn_tls_context_has_expired(context)) {
        cairn_log_warn(log, "the certificate in %s has expired, so clients will refuse it", path);
    }
    cairn_certificate *certificate = cairn_allocate(1, sizeof *certificate);
    *certificate = (cairn_certificate){path, key_path, .context = context};
    pthread_mutex_init(&certificate->lock, NULL);
    return certificate;
}

bool cairn_certificate_renew(cairn_certificate *certificate, cairn_error *error)
{
    cairn_tls_context *fresh =
        cairn_tls_server_context(certificate->path, certificate->key_path, error);
    if (!fresh) {
        return false;
    }
    if (cairn_tls_context_has_expired(fresh)) {
        cairn_tls_context_release(fresh);
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "the certificate in %s has expired",
                          certificate->path);
    }
    pthread_mutex_lock(&certificate->lock);
    cairn_tls_context *old = certificate->context;
    certificate->context = fresh;
    pthread_mutex_unlock(&certificate->lock);
    cairn_tls_context_release(old);
    return true;
}

bool cairn_certificate_wrap(cairn_certificate *certificate, cairn_transport *transport,
                            cairn_error *error)
{
    pthread_mutex_lock(&certificate->lock);
    const bool is_wrapped = cairn_tls_wrap(transport, certificate->context, NULL, error);
    pthread_mutex_unlock(&certificate->lock);
    return is_wrapped;
}

void cairn_certificate_destroy(cairn_certificate *certificate)
{
    if (certificate) {
        cairn_tls_context_release(certificate->context);
        pthread_mutex_destroy(&certificate->lock);
        free(certificate);
    }
}
