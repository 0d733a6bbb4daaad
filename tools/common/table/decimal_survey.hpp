#pragma once

#include "common/arguments.hpp"
#include "common/table/values.hpp"

#include <functional>
#include <map>
#include <string>

namespace ows::tools {

// The mark that --decimal gives. Without that option it is unknown.
DecimalMark decimal_option(const Arguments &options);

// Finds a table's decimal mark. One mark serves the whole file, and the first number that can be read in only one way
// decides.
class DecimalSurvey {
public:
    // Takes the fields of the columns of numbers, row by row.
    void note(size_t row, size_t column, std::string_view field);

    [[nodiscard]] bool is_settled() const { return settled_ != DecimalMark::unknown; }

    // Refuses a file that leaves the mark open. `delimiter` is 0 for JSON, and `place` names a row.
    [[nodiscard]] DecimalMark mark(char delimiter, const std::function<std::string(size_t row)> &place) const;

private:
    struct Doubt {
        size_t row = 0;
        std::string field;
    };
    struct Column {
        std::optional<Doubt> padded; // Its first number that is not whole and ends in 0.
        bool has_whole = false;
    };

    [[nodiscard]] std::optional<Doubt> grouping_point() const;

    DecimalMark settled_ = DecimalMark::unknown;
    std::optional<Doubt> comma_;
    std::map<size_t, Column> columns_;
};

} // namespace ows::tools
