#pragma once

#include <cstddef>
#include <functional>

namespace ows::pack {

// Calls task(index, worker) for each index below `count`, on up to `workers` threads, of which the caller's is one.
// When a task throws, no more are started, and the exception is rethrown once the rest have ended.
void parallel_for(std::size_t count, std::size_t workers, const std::function<void(std::size_t, std::size_t)> &task);

} // namespace ows::pack
