#pragma once

#include "replay/paths/path_table.hpp"

namespace ows::tools {

struct SampleOrigin {
    size_t row;  // In the table.
    double step; // The distance from the sample before; 0 for a teleport.
};

// The seconds of each of the table's rows. They are NaN for a row that is not among `rows`, or has no time and needs
// none.
std::vector<double> read_times(const PathTable &table, std::vector<size_t> rows, DecimalMark mark,
                               const PathOptions &options, Feedback &feedback);

// Gives the samples their times and the path its duration, or says why it is unplayable.
// `origins` has the shape of the path's tracks.
void set_times(Path &path, const std::vector<std::vector<SampleOrigin>> &origins, const PathTable &table,
               DecimalMark mark, const PathOptions &options, Feedback &feedback);

} // namespace ows::tools
