#pragma once

#include "replay/paths/path.hpp"
#include "replay/script/script.hpp"

namespace ows::tools {

// An observer of a file of observers.
struct GivenObserver {
    std::string name;    // May be empty.
    std::string follows; // A track's observer or its file. Empty for each track that no other follows.
    ObserverSetup setup;
    std::string place;
};

// Puts what the file says of the world into `script`, over what is there, and returns its observers.
std::vector<GivenObserver> read_observers_file(const std::string &file, const World &world, Script &script);

} // namespace ows::tools
