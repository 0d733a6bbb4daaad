#pragma once

#include "common/file.hpp"
#include "replay/frame.hpp"

namespace ows::tools {

// Writes a replay's loads, evicts and failures as JSON Lines.
class EventLog final : public ReplayListener {
public:
    EventLog(std::string file, const Scene &scene);

    void on_frame(const ReplayFrame &frame) override;
    void on_end(const ReplayResult &, const Conclusion &) override { file_.close(); }

private:
    OutputFile file_;
    std::vector<std::string> layers_; // As JSON strings.
    std::vector<std::string> spaces_;
};

} // namespace ows::tools
