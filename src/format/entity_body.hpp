#pragma once

// All of a saved entity but its id and its position, as docs/save-format.md describes it.

#include "format/bytes.hpp"
#include "format/entity_cell.hpp"

namespace ows::entities {

void append_body(const View &entity, format::Bytes &out);

// False if it is malformed.
[[nodiscard]] bool check_body(format::ByteView body) noexcept;

// As View::is_data_only, for a body that has passed the check.
[[nodiscard]] bool is_data_only(format::ByteView body) noexcept;

// For a body that has passed the check. The result points into it and into `names`.
[[nodiscard]] View decode_body(format::ByteView body, std::vector<std::string_view> &names);

} // namespace ows::entities
