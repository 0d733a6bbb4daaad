#pragma once

#include "common/world.hpp"

#include <random>

namespace ows::tools {

// Moves entities about as play would, the same way on every run.
class Churn {
public:
    explicit Churn(double share) : share_(share) {}

    // Moves the share of the active entities by up to a cell along each sliced axis, and returns how many.
    uint64_t stir(const World &world);

private:
    double share_;
    double owed_ = 0; // The fraction of an entity that is left over, so that a small share still moves some.
    std::mt19937_64 random_{1};
};

} // namespace ows::tools
