"""The archives open worlds by URL with their own libcurl, and on Linux trust what the distribution trusts."""

import os
from pathlib import Path

import pytest
from machines import altered
from project import run
from servers import PLAIN_ENVIRONMENT, Nginx
from shipped import MINIMAL, check_minimal_output

BUNDLES = {
    "debian": "/etc/ssl/certs/ca-certificates.crt",
    "fedora": "/etc/pki/tls/certs/ca-bundle.crt",
    "opensuse": "/etc/ssl/ca-bundle.pem",
}


@pytest.fixture
def serve(world, tmp_path):
    servers = []

    def start(**options):
        servers.append(Nginx(tmp_path / f"nginx-{len(servers)}", world.parent, "", **options))
        return servers[-1], f"{servers[-1].url}/{world.name}"

    yield start
    for server in servers:
        server.stop()


def certificate(name, address="IP:127.0.0.1"):
    files = Path(f"{name}.pem").absolute(), Path(f"{name}.key").absolute()
    options = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-subj", f"/CN={name}"]
    options += ["-addext", f"subjectAltName={address}", "-out", files[0], "-keyout", files[1]]
    run("openssl", "req", "-x509", *options, env=PLAIN_ENVIRONMENT)
    return files


def trusting(files):
    """A machine whose only certificates are `files`, by their paths."""
    own = [path for path in [*BUNDLES.values(), "/etc/ssl/cert.pem"] if os.path.lexists(path) and path not in files]
    return altered(Path(f"etc-{len(os.listdir())}").absolute(), "/etc", own, files)


def verify(archive, url, *options, trusted=True, **how):
    process = archive.run(archive.command, "verify", url, *options, status=0 if trusted else 2, **how)
    assert "is sound" in process.stdout if trusted else "certificate is not trusted" in process.stderr


def test_both_libraries_stream_from_a_server(archive, serve, tmp_path):
    own = certificate("own")
    _, url = serve(tls=None if archive.is_windows else own)
    for program in archive.build(tmp_path, MINIMAL):
        check_minimal_output(archive.run(program, url, env={"SSL_CERT_FILE": str(own[0])}).stdout)


@pytest.mark.parametrize("distribution", BUNDLES)
def test_the_distribution_s_certificates_are_found(linux, serve, distribution):
    own, other = certificate("own"), certificate("other")
    server, url = serve(tls=own)
    verify(linux, url, before=trusting({BUNDLES[distribution]: other[0]}), trusted=False)
    verify(linux, url, before=trusting({BUNDLES[distribution]: own[0]}))
    assert {request["protocol"] for request in server.take_log()} == {"HTTP/2.0"}


def test_a_machine_with_no_certificates_trusts_only_a_file_that_is_named(linux, serve):
    own = certificate("own")
    _, url = serve(tls=own)
    verify(linux, url, before=trusting({}), trusted=False)
    verify(linux, url, "--ca-file", own[0], before=trusting({}))


def test_a_trusted_certificate_of_another_host_is_refused(linux, serve):
    other = certificate("other", "DNS:other.invalid")
    verify(linux, serve(tls=other)[1], before=trusting({BUNDLES["debian"]: other[0]}), trusted=False)
