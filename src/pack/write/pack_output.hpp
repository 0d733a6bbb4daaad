#pragma once

#include "format/manifest.hpp"
#include "pack/location.hpp"
#include "pack/write/spool.hpp"

namespace ows::pack {

// What goes into one pack file.
struct PackImage {
    const format::Manifest &manifest;
    std::uint64_t content_id;
    const Spool &index;
    const Spool &records;
    std::uint64_t records_offset, records_bytes; // Its part of `records`.
};

// A writer's file or folder. What was there stays whole until write_main replaces it in one step; if that never
// happens, everything that was added is removed again.
class PackOutput {
public:
    // Throws at once if `path` cannot be written.
    PackOutput(const std::string &path, bool sliced);
    PackOutput(const PackOutput &) = delete;
    PackOutput &operator=(const PackOutput &) = delete;
    ~PackOutput();

    [[nodiscard]] const ScratchPlace &scratch_place() const noexcept { return scratch_; }

    // Returns where its records start in the file.
    std::uint64_t write_slice(const SliceId &slice, const PackImage &image);
    void write_main(const PackImage &image);

private:
    void make_folder();
    void remove_outdated_slices(std::uint64_t content_id) const noexcept;
    [[nodiscard]] std::string inside(const std::string &name) const { return folder_ + "/" + name; }

    std::string path_;
    std::string shown_path_; // For messages: relative if it was given so.
    bool sliced_;
    std::string folder_; // That holds the files.
    ScratchPlace scratch_;
    bool folder_ready_ = false;
    std::vector<std::string> added_; // In order of creation.
};

} // namespace ows::pack
