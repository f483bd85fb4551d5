#include "tests/support/certificate.h"

#include "tests/support/process.h"
#include "tests/support/wait.h"

#include <stdio.h>

static void run(const char *const argv[])
{
    cairn_test_process done = cairn_test_run(argv);
    if (done.status != 0) {
        cairn_test_abort("openssl failed: %s", done.err);
    }
    cairn_test_process_free(&done);
}

cairn_test_certificate cairn_test_certify(cairn_scratch *scratch, const char *name,
                                          const char *names, int days)
{
    char text[128];
    cairn_test_certificate made;
    snprintf(text, sizeof text, "%s.pem", name);
    made.path = cairn_scratch_path(scratch, text);
    snprintf(text, sizeof text, "%s.key", name);
    made.key_path = cairn_scratch_path(scratch, text);
    snprintf(text, sizeof text, "subjectAltName=%s\n", names);
    const char *extensions = cairn_scratch_text(scratch, "extensions", text);
    snprintf(text, sizeof text, "%d", days);
    run(CAIRN_ARGV("openssl", "genpkey", "-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:P-256",
                   "-out", made.key_path));
    run(CAIRN_ARGV("openssl", "x509", "-new", "-subj", "/O=Cairn test", "-key", made.key_path,
                   "-days", text, "-extfile", extensions, "-out", made.path));
    return made;
}

cairn_tls_context *cairn_test_trust(const char *ca_path)
{
    cairn_tls_context *context = NULL;
    cairn_error error;
    if (!cairn_tls_client_context(&(cairn_url){.is_tls = true}, ca_path, &context, &error)) {
        cairn_test_abort("%s", error.message);
    }
    return context;
}
