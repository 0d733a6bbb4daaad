/* For the libcurl in the Linux archives. libcurl fixes the file of trusted certificates when it is built, and
   distributions keep that file in different places, so this makes it look when it runs. */
#pragma once

#include <stdlib.h>
#include <unistd.h>

static const char *system_certificates(void) {
    static const char *const files[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Ubuntu, Arch, SteamOS, Gentoo, NixOS */
        "/etc/pki/tls/certs/ca-bundle.crt",   /* Fedora, RHEL */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/ssl/ca-bundle.pem", /* openSUSE */
        "/etc/ssl/cert.pem",
    };
    extern char *secure_getenv(const char *name);
    const char *chosen = secure_getenv("SSL_CERT_FILE");
    if (chosen != NULL && *chosen != '\0') return chosen;
    for (size_t i = 0; i < sizeof files / sizeof *files; ++i)
        if (access(files[i], R_OK) == 0) return files[i];
    return NULL; /* No server is trusted. */
}

#define CURL_CA_BUNDLE system_certificates()
