#include "cli/save_report.hpp"

#include "common/text.hpp"

namespace ows::tools {
namespace {

std::string json_save_damage(const SaveDamage &damage) {
    constexpr std::array kinds{"chunk", "entity", "record", "other"};
    std::string text = fmt::format(R"({{"kind":"{}")", kinds[std::min<size_t>(damage.kind, OWS_DAMAGED_OTHER)]);
    if (!damage.layer.empty())
        text += fmt::format(R"(,"space":{},"layer":{},"cell":{},"lod":{})", json_string(damage.space),
                            json_string(damage.layer), json_numbers(damage.cell), damage.lod);
    if (damage.kind == OWS_DAMAGED_ENTITY) text += fmt::format(R"(,"id":{})", damage.entity);
    if (damage.kind == OWS_DAMAGED_RECORD) text += R"(,"name":)" + json_string(damage.record);
    return text + R"(,"message":)" + json_string(damage.message) + "}";
}

} // namespace

std::string json_save_members(const SaveOutcome &outcome) {
    const ows_save_report &report = outcome.report;
    return fmt::format(R"("world":{},"format":{},"frame":{},"written":{},"file_bytes":{},"free_bytes":{},)"
                       R"("chunks":{},"entities":{},"records":{},"damaged":{})",
                       json_string(report.world), report.format, report.frame,
                       report.written_s > 0 ? json_string(date_text(report.written_s)) : "null", report.file_bytes,
                       report.free_bytes, report.chunks, report.entities, report.records,
                       json_array(outcome.damage, json_save_damage));
}

std::string save_content_text(const ows_save_report &report) {
    return fmt::format("{}, {} and {}", counted(report.chunks, "chunk"), entities_text(report.entities),
                       counted(report.records, "record"));
}

std::string entities_text(uint64_t count) { return grouped(count) + (count == 1 ? " entity" : " entities"); }

std::string date_text(int64_t time_s) {
    const std::chrono::sys_seconds time{std::chrono::seconds(time_s)};
    const auto day = std::chrono::floor<std::chrono::days>(time);
    const std::chrono::year_month_day date(day);
    const std::chrono::hh_mm_ss clock(time - day);
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                       clock.minutes().count(), clock.seconds().count());
}

void print_save_damage(const SaveOutcome &outcome, Console &console) {
    for (const SaveDamage &damage : outcome.damage) console.line("{}", damage.message);
}

} // namespace ows::tools
