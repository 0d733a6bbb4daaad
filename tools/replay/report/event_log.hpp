#pragma once

#include "common/file.hpp"
#include "replay/frame.hpp"

namespace ows::tools {

// Writes the loads, evicts and failures of a run's chunks and assets as JSON Lines. The scene must outlive it.
class EventLog final : public ReplayListener {
public:
    EventLog(std::string file, const Scene &scene);

    void on_frame(const ReplayFrame &frame) override;
    void on_end(const ReplayResult &, const Conclusion &) override { file_.close(); }

private:
    [[nodiscard]] std::string key_fields(const ows_key &key) const;

    OutputFile file_;
    const Scene &scene_;
    std::vector<std::string> layers_; // As JSON strings.
    std::vector<std::string> spaces_;
};

} // namespace ows::tools
