#pragma once

#include "replay/replay.hpp"

#include <fstream>

namespace ows::tools {

// Writes a replay's loads, evicts and failures as JSON Lines.
class EventLog final : public ReplayListener {
public:
    EventLog(std::string file, const World &world);

    void on_frame(const ReplayFrame &frame) override;

    // Throws unless everything was written.
    void finish();

private:
    void check_stream() const;

    std::string file_;
    std::ofstream stream_;
    std::vector<std::string> layers_; // As JSON strings.
    std::vector<std::string> spaces_;
};

} // namespace ows::tools
