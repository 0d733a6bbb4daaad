// Reads packs through Godot's FileAccess, so that res:// works inside an exported game.
#pragma once

#include <owstream/owstream.h>

namespace owsgd {

// Its functions run on the library's workers.
[[nodiscard]] ows_file_reader godot_file_reader() noexcept;

} // namespace owsgd
