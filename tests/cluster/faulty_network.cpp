#include "cluster/faulty_network.hpp"

#include <doctest/doctest.h>
#include <libpq-fe.h>

#include <dlfcn.h>
#include <sys/socket.h>

namespace ows::test {
namespace {

template <class Function>
Function *in_libpq(Function *, const char *name) {
    return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

void cut_off(PGconn *session) {
    shutdown(PQsocket(session), SHUT_RDWR);
    while (PQconsumeInput(session) == 1) {
    }
}

bool is_for_frames(const PGconn *session) {
    const char *label = PQparameterStatus(session, "application_name");
    return label != nullptr && std::string_view(label).ends_with(" writes");
}

} // namespace

NetworkFaults &network_faults() {
    static NetworkFaults faults;
    return faults;
}

Sql::Sql(const std::string &url) : session_(PQconnectdb(url.c_str())) {
    REQUIRE_MESSAGE(PQstatus(session_) == CONNECTION_OK, std::string(PQerrorMessage(session_)));
    run("SET client_min_messages = warning");
}

Sql::~Sql() { PQfinish(session_); }

void Sql::run(const std::string &statements) {
    PGresult *result = PQexec(session_, statements.c_str());
    const std::string failure = PQresultErrorMessage(result);
    PQclear(result);
    REQUIRE_MESSAGE(failure.empty(), failure);
}

} // namespace ows::test

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
int PQsendQueryParams(PGconn *session, const char *sql, int count, const Oid *types, const char *const *values,
                      const int *lengths, const int *formats, int result_format) {
    ows::test::NetworkFaults &faults = ows::test::network_faults();
    const bool is_due = faults.statements_until_cut == 0;
    if (faults.statements_until_cut >= 0) --faults.statements_until_cut;
    if (faults.is_down || is_due) {
        ++faults.cuts;
        ows::test::cut_off(session);
    }
    static const auto real = ows::test::in_libpq(PQsendQueryParams, "PQsendQueryParams");
    return real(session, sql, count, types, values, lengths, formats, result_format);
}

PGresult *PQgetResult(PGconn *session) {
    static const auto real = ows::test::in_libpq(PQgetResult, "PQgetResult");
    ows::test::NetworkFaults &faults = ows::test::network_faults();
    PGresult *result = real(session);
    if (faults.loses_next_answer && result != nullptr && ows::test::is_for_frames(session) &&
        std::string_view(PQcmdStatus(result)) == "COMMIT") {
        faults.loses_next_answer = false;
        ++faults.lost_answers;
        ows::test::cut_off(session);
    }
    return result;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
